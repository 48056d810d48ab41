// Words for the player: refusals on the screen, and the course of the match for a screen reader.

const REFUSAL_MS = 4500;
const KEPT_ANNOUNCEMENTS = 12;
let timer;

export function showRefusal(text, ms = REFUSAL_MS) {
  const notice = document.getElementById("refusal");
  notice.textContent = text;
  notice.hidden = false;
  clearTimeout(timer);
  timer = setTimeout(() => (notice.hidden = true), ms);
}

/** Gives way to any refusal on the screen, which may be saying that a move was not taken. */
export function showConnectionRefusal(text, ms) {
  if (document.getElementById("refusal").hidden) showRefusal(text, ms);
}

export function announce(text) {
  const log = document.getElementById("announcer");
  log.append(Object.assign(document.createElement("p"), { textContent: text }));
  if (log.children.length > KEPT_ANNOUNCEMENTS) log.firstElementChild.remove();
}
