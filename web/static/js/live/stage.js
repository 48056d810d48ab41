// Puts a frame on the page, and keeps its move buttons and the keyboard's focus in order.

import { parseFragment, patch } from "../patch.js";
import { swapTable } from "../table-swap.js";

const CARD_KEYS = "1234567890";
const live = document.getElementById("live");
const byId = (id) => document.getElementById(id);
let drawnTable = live.querySelector(".table")?.outerHTML;
let legal = legalIn(live);

function legalIn(root) {
  return new Set([...root.querySelectorAll('[name="action"]:enabled')].map((button) => button.id));
}

export function draw(html, duration) {
  const wanted = parseFragment(html);
  const hadFocus = live.contains(document.activeElement);
  const hadResult = byId("result") !== null;
  legal = legalIn(wanted);
  for (const part of live.querySelectorAll("details[id], [popover]")) {
    wanted.querySelector(`#${part.id}`)?.toggleAttribute("open", part.hasAttribute("open"));
  }

  const [table, next] = [live, wanted].map((root) => root.querySelector(".table"));
  const isSwapped = table && next;
  if (isSwapped) {
    // The table is not patched but swapped, which is what moves its cards.
    next.replaceWith(table.cloneNode(true));
  }
  patch(live, wanted);
  if (isSwapped && next.outerHTML !== drawnTable) {
    drawnTable = next.outerHTML;
    swapTable(live.querySelector(".table"), next, { duration });
  } else if (!isSwapped) {
    drawnTable = undefined;
    if (next) scrollTo(0, 0);
  }

  const isFree = document.activeElement === document.body;
  if (byId("result") && !hadResult && (hadFocus || isFree)) byId("result").focus();
  else if (hadFocus) keepFocus();
}

/** Enable the legal moves of the frame on show, or none. */
export function offerMoves(isOffered) {
  const hadFocus = live.contains(document.activeElement);
  let numbered = 0;
  for (const button of live.querySelectorAll('[name="action"]')) {
    button.disabled = !(isOffered && legal.has(button.id));
    if (isOffered) button.classList.remove("is-chosen");
    if (button.matches(".slot:enabled") && numbered < CARD_KEYS.length) {
      button.ariaKeyShortcuts = CARD_KEYS[numbered++];
    }
  }
  if (hadFocus) keepFocus();
}

/** Show a move's question. Meanwhile only that move is offered, and any cante. */
export function askFirst(move) {
  const yes = byId("go-ahead");
  byId("asking-text").textContent = move.dataset.question;
  byId("asking").hidden = false;
  byId("asking").focus();
  for (const button of live.querySelectorAll('[name="action"]:not(.is-declaration)')) button.disabled = true;
  move.classList.add("is-chosen");
  Object.assign(yes, { value: move.value, textContent: move.dataset.yes, disabled: false });
  yes.ariaKeyShortcuts = move.ariaKeyShortcuts;
}

/** The move whose question is on show, if there is one. */
export function askedMove() {
  return byId("asking")?.hidden === false ? live.querySelector('[name="action"].is-chosen') : null;
}

export function stopAsking() {
  const move = askedMove();
  if (!move) return;
  byId("asking").hidden = true;
  offerMoves(true);
  move.focus();
}

/** Focus that was on something now gone or disabled waits on the stage, a key away from the cards. */
function keepFocus() {
  const focused = document.activeElement;
  if (focused === document.body || focused.disabled) {
    (byId("result") ?? byId("stage")).focus({ preventScroll: true });
  }
}
