// The socket that brings frames. It names the last one it got, so that none is missed or doubled.

const SILENCE_MS = 15_000;
const FIRST_RETRY_MS = 400;
const LONGEST_RETRY_MS = 8000;
const SIGNED_OUT = 4401;
const MARK = /<#(\w+)>/g;

/** `onMessage` gets whatever is not frames. `onClose` is told whether the socket was lost. */
export function connect(path, { match, index }, { onFrames, onState, onRefusal, onMessage, onClose }) {
  let socket;
  // One that is being replaced stays until then, or its person would seem to leave the room.
  let replaced;
  let timer;
  let failures = 0;
  // A frame brings only those that have changed.
  const parts = {};

  function open() {
    release();
    replaced = detach(false);
    const url = new URL(path, location.href);
    url.protocol = url.protocol.replace("http", "ws");
    url.search = new URLSearchParams({ match, index });
    socket = new WebSocket(url);
    socket.onmessage = ({ data }) => receive(JSON.parse(data));
    socket.onclose = ({ code }) => (code === SIGNED_OUT ? location.reload() : retry());
    timer = setTimeout(retry, SILENCE_MS);
  }

  function receive({ frames, error, retry_ms: wait = SILENCE_MS, ...other }) {
    clearTimeout(timer);
    release();
    if (error) {
      drop();
      onRefusal(error, wait);
      timer = setTimeout(open, wait);
      return;
    }
    timer = setTimeout(retry, SILENCE_MS);
    if (!frames) return onMessage?.(other);
    failures = 0;
    onState(true);
    if (frames.length === 0) return;
    ({ match, index } = frames.at(-1));
    frames.forEach(fillIn);
    onFrames(frames);
  }

  function fillIn(frame) {
    Object.assign(parts, frame.parts);
    const filled = (text) => text.replace(MARK, (_, name) => filled(parts[name]));
    frame.html = filled(frame.html);
  }

  function retry() {
    drop();
    // One failure that mends at once is not worth a notice.
    if (failures > 0 || !navigator.onLine) onState(false);
    const wait = Math.min(FIRST_RETRY_MS * 2 ** failures, LONGEST_RETRY_MS);
    failures += 1;
    timer = setTimeout(open, wait * (0.5 + Math.random() / 2));
  }

  function detach(isLost) {
    clearTimeout(timer);
    const old = socket;
    socket = null;
    if (!old) return null;
    old.onmessage = old.onclose = null;
    onClose?.(isLost);
    return old;
  }

  function drop() {
    release();
    close(detach(true));
  }

  function release() {
    close(replaced);
    replaced = null;
  }

  /** Whether it could be sent, which is not to say that it arrived. */
  function send(message) {
    const isOpen = socket?.readyState === WebSocket.OPEN;
    if (isOpen) socket.send(JSON.stringify(message));
    return isOpen;
  }

  addEventListener("offline", retry);
  addEventListener("online", open);
  addEventListener("pagehide", drop);
  addEventListener("pageshow", ({ persisted }) => persisted && open());
  document.addEventListener("visibilitychange", () => !document.hidden && !socket && open());
  open();
  return { renew: open, send };
}

function close(socket) {
  // Closing a socket that is still connecting is reported as an error.
  if (socket?.readyState === WebSocket.CONNECTING) socket.onopen = () => socket.close();
  else socket?.close();
}
