// A room before its match. The page swaps the lobby in and out, so every listener is delegated.

const COPIED_MS = 2000;
const DOUBLE_CLICK_MS = 2000;
let sentAt = -Infinity;
let focusedSeat = null;

document.addEventListener("submit", (event) => {
  focusedSeat = event.submitter?.closest(".lobby-seat") ?? null;
  if (!event.target.matches("#new-room, #lobby-seats[data-navigate]")) return;
  // Sent twice before a first cookie arrives, these forms would make two guests.
  if (event.timeStamp - sentAt < DOUBLE_CLICK_MS) event.preventDefault();
  else sentAt = event.timeStamp;
});

// The button that was pressed goes when its seat changes hands, and the keyboard's place with it.
new MutationObserver(() => {
  if (focusedSeat?.isConnected && document.activeElement.matches("body, #stage")) {
    focusedSeat.focus({ preventScroll: true });
    focusedSeat = null;
  }
}).observe(document.body, { childList: true, subtree: true });

document.addEventListener("click", async (event) => {
  if (event.target.id === "lobby-link") event.target.select();
  const button = event.target.closest(".lobby-copy");
  if (!button || !(await copy(button.dataset.copy))) return;
  const label = button.textContent;
  if (label === button.dataset.done) return;
  button.textContent = button.dataset.done;
  setTimeout(() => (button.textContent = label), COPIED_MS);
});

async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // A page without HTTPS, such as a server on a home network, has only the old way.
    const fill = (event) => {
      event.clipboardData.setData("text/plain", text);
      event.preventDefault();
    };
    const focused = document.activeElement;
    document.addEventListener("copy", fill);
    document.getElementById("lobby-link").select();
    const copied = document.execCommand("copy");
    document.removeEventListener("copy", fill);
    if (copied) focused.focus();
    return copied;
  }
}
