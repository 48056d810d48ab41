// A room's chat: its lines, writing one, and what is still unread.

import { patch } from "../patch.js";
import { announce, kept, note, panel, part, randomId, word } from "./page.js";
import { isMuted, table } from "./people.js";

const KEPT_LINES = 200;
const PREVIEW_MS = 6000;
const NEAR_END_PX = 48;
const COUNT_FROM_SHARE = 0.8;

export function startChat(send, drawer) {
  const log = part("talk-log");
  const input = part("talk-text");
  const trayButtons = [...part("talk-form").querySelectorAll("[aria-controls]")];
  const phrases = new Map(
    [...part("talk-phrases").children].map((each) => [each.dataset.phrase, each.textContent]),
  );
  const readUntil = kept("sessionStorage", `talk-read:${panel.dataset.table}`, 0);
  // Kept until they come back from the server, which stores a line once however often it is sent.
  const unsent = kept("sessionStorage", `talk-unsent:${panel.dataset.table}`, []);
  let lines = null;
  let followsEnd = true;
  let previewTimer;

  const textOf = (line) => line.text ?? phrases.get(line.phrase) ?? "";
  const speakerOf = (line) => table.people.find((person) => person.id === line.player_id);
  const nameOf = (line) => speakerOf(line)?.name ?? line.name;
  const isForMe = (line) => line.player_id !== table.me && !isMuted(line.player_id);

  function lineElement(line) {
    const item = document.createElement("li");
    const [name, text] = [document.createElement("b"), document.createElement("bdi")];
    item.id = `line-${line.id}`;
    item.classList.toggle("is-mine", line.player_id === table.me);
    item.classList.toggle("is-unsent", !line.at_ms);
    name.textContent = line.player_id === table.me ? word("you") : nameOf(line);
    text.textContent = textOf(line);
    item.append(name, " ", text);
    return item;
  }

  function draw() {
    const heard = (lines ?? []).filter((line) => !isMuted(line.player_id));
    const waiting = unsent.get().map((line) => ({ ...line, player_id: table.me }));
    const wanted = part("talk-lines").cloneNode();
    wanted.append(...[...heard, ...waiting].map(lineElement));
    patch(part("talk-lines"), wanted);
    keepAtEnd();

    if (drawer.isShowing()) {
      part("talk-preview").hidden = true;
      if (lines?.length) readUntil.set(lines.at(-1).at_ms);
    }
    const since = readUntil.get();
    const count = heard.filter((line) => isForMe(line) && line.at_ms > since).length;
    const mark = part("talk-unread");
    mark.hidden = count === 0;
    mark.textContent = count > 9 ? "9+" : count;
    mark.setAttribute("aria-label", word("unread", { count }));
  }

  function keepAtEnd() {
    if (followsEnd) log.scrollTop = log.scrollHeight;
  }

  function take(all, fresh) {
    lines = all.slice(-KEPT_LINES);
    unsent.set(unsent.get().filter(({ id }) => !all.some((line) => line.id === id)));
    const news = fresh.filter(isForMe);
    for (const line of news) announce(`${nameOf(line)}: ${textOf(line)}`);
    if (news.length) preview(...lineElement(news.at(-1)).childNodes);
    draw();
  }

  function preview(...content) {
    const element = part("talk-preview");
    element.replaceChildren(...content);
    element.hidden = drawer.isShowing();
    clearTimeout(previewTimer);
    previewTimer = setTimeout(() => (element.hidden = true), PREVIEW_MS);
  }

  function write(frame) {
    const line = { ...frame, id: randomId() };
    unsent.set([...unsent.get(), line]);
    send(line);
    followsEnd = true;
    showTray(null);
    draw();
  }

  function showTray(chosen) {
    for (const button of trayButtons) {
      const tray = part(button.getAttribute("aria-controls"));
      if (button !== chosen && tray.contains(document.activeElement)) button.focus();
      button.setAttribute("aria-expanded", button === chosen);
      tray.hidden = button !== chosen;
    }
  }

  function showLength() {
    const counter = part("talk-length");
    counter.hidden = input.value.length < input.maxLength * COUNT_FROM_SHARE;
    counter.textContent = `${input.value.length}/${input.maxLength}`;
  }

  part("talk-form").addEventListener("submit", (event) => {
    event.preventDefault();
    const text = input.value.toWellFormed?.() ?? input.value;
    if (text.trim()) write({ type: "say", text });
    input.value = "";
    showLength();
  });
  for (const button of trayButtons) {
    button.addEventListener("click", () => {
      showTray(button.getAttribute("aria-expanded") === "true" ? null : button);
    });
  }
  part("talk-phrases").addEventListener("click", (event) => {
    const { phrase } = event.target.dataset;
    if (phrase) write({ type: "phrase", phrase });
  });
  part("talk-emojis").addEventListener("click", (event) => {
    const emoji = event.target.closest("button")?.textContent;
    if (!emoji || input.value.length + emoji.length > input.maxLength) return;
    input.setRangeText(emoji, input.selectionStart, input.selectionEnd, "end");
    // On a touch screen the keyboard would come up over the emojis.
    if (matchMedia("(pointer: fine)").matches) input.focus();
    showLength();
  });
  input.addEventListener("input", showLength);
  log.addEventListener("scroll", () => {
    followsEnd = log.scrollHeight - log.scrollTop - log.clientHeight < NEAR_END_PX;
  });
  new ResizeObserver(keepAtEnd).observe(log);

  return {
    draw,
    preview,
    /** The first frame of lines on each connection. */
    history(all) {
      const known = new Set((lines ?? all).map((line) => line.id));
      take(all, all.filter((line) => !known.has(line.id)));
      unsent.get().forEach(send);
    },
    add(fresh) {
      if (fresh.some((line) => line.player_id === table.me)) note(part("talk-problem"), null);
      take([...lines, ...fresh], fresh);
    },
    refused({ id, message }) {
      const line = unsent.get().find((each) => each.id === id);
      unsent.set(unsent.get().filter((each) => each.id !== id));
      if (line?.text) input.value = `${input.value} ${line.text}`.trim();
      note(part("talk-problem"), message);
      showLength();
      draw();
    },
  };
}
