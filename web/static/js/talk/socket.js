// The connection to a room's talk, which comes back by itself.

const NOT_SEATED = 4403;
// The server sends something at least every 15 seconds.
const SILENCE_MS = 40_000;
const FIRST_RETRY_MS = 500;
const LAST_RETRY_MS = 8000;

/** `onClose` is told whether the seat is gone, in which case only `open` tries again. */
export function talkSocket(path, { onFrame, onClose }) {
  const url = new URL(path, location.href.replace(/^http/, "ws"));
  let socket = null;
  let timer;
  let failures = 0;

  function open() {
    if (socket) return;
    socket = new WebSocket(url);
    socket.onclose = (event) => drop(event.code);
    socket.onmessage = (event) => {
      failures = 0;
      expectNews();
      onFrame(JSON.parse(event.data));
    };
    expectNews();
  }

  function expectNews() {
    clearTimeout(timer);
    timer = setTimeout(drop, SILENCE_MS);
  }

  function drop(code) {
    if (!socket) return;
    clearTimeout(timer);
    // A dead connection can take minutes to report that it has closed.
    socket.onclose = socket.onmessage = null;
    socket.close();
    socket = null;
    onClose(code === NOT_SEATED);
    if (code === NOT_SEATED) return;
    const wait = Math.min(FIRST_RETRY_MS * 2 ** failures++, LAST_RETRY_MS);
    timer = setTimeout(open, wait * (0.5 + Math.random()));
  }

  addEventListener("offline", () => drop());
  addEventListener("online", open);
  addEventListener("pagehide", () => drop());
  addEventListener("pageshow", (event) => event.persisted && open());
  // The seat may have been taken in another tab.
  document.addEventListener("visibilitychange", () => document.hidden || open());

  return {
    open,
    send(frame) {
      if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify(frame));
    },
  };
}
