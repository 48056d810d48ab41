// The socket that brings frames. It names the last one it got, so that none is missed or doubled.

const SILENCE_MS = 15_000;
const FIRST_RETRY_MS = 400;
const LONGEST_RETRY_MS = 8000;
const SIGNED_OUT = 4401;

export function connect(path, { match, index }, { onFrames, onState, onRefusal }) {
  let socket;
  let timer;
  let failures = 0;

  function open() {
    drop();
    const url = new URL(path, location.href);
    url.protocol = url.protocol.replace("http", "ws");
    url.search = new URLSearchParams({ match, index });
    socket = new WebSocket(url);
    socket.onmessage = ({ data }) => receive(JSON.parse(data));
    socket.onclose = ({ code }) => (code === SIGNED_OUT ? location.reload() : retry());
    timer = setTimeout(retry, SILENCE_MS);
  }

  function receive({ frames, error, retry_ms: wait = SILENCE_MS }) {
    clearTimeout(timer);
    if (error) {
      drop();
      onRefusal(error, wait);
      timer = setTimeout(open, wait);
      return;
    }
    timer = setTimeout(retry, SILENCE_MS);
    failures = 0;
    onState(true);
    if (frames.length === 0) return;
    ({ match, index } = frames.at(-1));
    onFrames(frames);
  }

  function retry() {
    drop();
    // One failure that mends at once is not worth a notice.
    if (failures > 0 || !navigator.onLine) onState(false);
    const wait = Math.min(FIRST_RETRY_MS * 2 ** failures, LONGEST_RETRY_MS);
    failures += 1;
    timer = setTimeout(open, wait * (0.5 + Math.random() / 2));
  }

  function drop() {
    clearTimeout(timer);
    if (!socket) return;
    socket.onmessage = socket.onclose = null;
    const old = socket;
    // Closing a socket that is still connecting is reported as an error.
    if (old.readyState === WebSocket.CONNECTING) old.onopen = () => old.close();
    else old.close();
    socket = null;
  }

  addEventListener("offline", retry);
  addEventListener("online", open);
  addEventListener("pagehide", drop);
  addEventListener("pageshow", ({ persisted }) => persisted && open());
  document.addEventListener("visibilitychange", () => !document.hidden && !socket && open());
  open();
  return { renew: open };
}
