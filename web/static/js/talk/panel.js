// A room's talk panel: its drawer, and the frames that go to its chat and its voice.

import { startChat } from "./chat.js";
import { note, panel, part, word } from "./page.js";
import { showPeople, watchMutes } from "./people.js";
import { talkSocket } from "./socket.js";
import { startVoice } from "./voice.js";

function startDrawer(onChange) {
  const [toggle, drawer] = [part("talk-toggle"), part("talk-drawer")];
  function setOpen(open) {
    panel.classList.toggle("is-open", open);
    toggle.setAttribute("aria-expanded", open);
    (open ? drawer : toggle).focus({ preventScroll: true });
  }
  toggle.addEventListener("click", () => setOpen(!panel.classList.contains("is-open")));
  part("talk-close").addEventListener("click", () => setOpen(false));
  part("talk-preview").addEventListener("click", () => setOpen(true));
  panel.addEventListener("keydown", (event) => event.key === "Escape" && setOpen(false));
  // The style sheet decides when the drawer is a column that is always open.
  new ResizeObserver(onChange).observe(drawer);
  return { isShowing: () => drawer.offsetHeight > 0 };
}

function start() {
  const socket = talkSocket(panel.dataset.url, {
    onFrame: (frame) => handlers[frame.type]?.(frame),
    onClose(seatIsGone) {
      voice.disconnected();
      if (seatIsGone) {
        voice.leave();
        panel.hidden = true;
      } else {
        note(part("talk-problem"), word("offline"));
      }
    },
  });
  const chat = startChat(socket.send, startDrawer(() => chat.draw()));
  const voice = startVoice(socket.send, chat.preview);
  const handlers = {
    people(frame) {
      showPeople(frame);
      chat.draw();
      voice.update();
    },
    history({ lines }) {
      panel.hidden = false;
      note(part("talk-problem"), null);
      chat.history(lines);
      voice.connected();
    },
    lines: ({ lines }) => chat.add(lines),
    voice: voice.granted,
    signal: voice.signalled,
    refused: (frame) => voice.refused(frame) || chat.refused(frame),
  };
  watchMutes(() => {
    chat.draw();
    voice.update();
  });
  if ("seated" in panel.dataset) socket.open();
}

if (panel) start();
