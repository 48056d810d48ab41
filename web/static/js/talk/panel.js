// A room's talk panel: its drawer, and the frames that go to its chat and its voice.

import { startChat } from "./chat.js";
import { talkLine } from "./line.js";
import { note, panel, part, word } from "./page.js";
import { showPeople, watchMutes } from "./people.js";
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
  const chat = startChat(talkLine.send, startDrawer(() => chat.draw()));
  const voice = startVoice(talkLine.send, chat.preview);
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
    unseated() {
      voice.disconnected();
      voice.leave();
      panel.hidden = true;
    },
    closed({ isLost }) {
      voice.disconnected();
      if (isLost) note(part("talk-problem"), word("offline"));
    },
  };
  watchMutes(() => {
    chat.draw();
    voice.update();
  });
  talkLine.listen((frame) => handlers[frame.type]?.(frame));
}

if (panel) start();
