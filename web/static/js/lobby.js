// A room before its match. The page swaps the lobby in and out, so every listener is delegated.

import "./copying.js";
import { sendOnce } from "./sending-once.js";

// Sent twice before a first cookie arrives, these forms would make two guests.
sendOnce("#new-room, #lobby-seats[data-navigate], #room-ask, #room-next", 2000);

// So that everybody in the room sees the terms that the host sees.
document.addEventListener("change", ({ target }) => {
  target.closest("#lobby-terms")?.requestSubmit();
});

let focusedSeat = null;

document.addEventListener("submit", (event) => {
  focusedSeat = event.submitter?.closest(".lobby-seat") ?? null;
});

// The button that was pressed goes when its seat changes hands, and the keyboard's place with it.
new MutationObserver(() => {
  if (focusedSeat?.isConnected && document.activeElement.matches("body, #stage")) {
    focusedSeat.focus({ preventScroll: true });
    focusedSeat = null;
  }
}).observe(document.body, { childList: true, subtree: true });
