// Shows frames no faster than a person can follow them, and no slower than the match allows.

const SPEEDS = { slow: 1.6, normal: 1, fast: 0.5 };
// Past this many waiting frames the pauses shrink, and past the second the oldest are dropped.
const COMFORTABLE_BACKLOG = 8;
const LONGEST_BACKLOG = 24;
const HURRIED_MS = 150;
// How much of their own turn a timed player may spend on watching what led up to it.
const CLOCK_SHARE = 0.05;

export const speedFactor = () => SPEEDS[document.documentElement.dataset.speed] ?? 1;

export function pace({ show, onBacklog, onIdle }) {
  const waiting = [];
  let current = { hold_ms: 0 };
  let shownAt = 0;
  let timer;

  function add(frames) {
    for (const frame of frames) {
      if (frame.clock) frame.deadline = performance.now() + frame.clock.left_ms;
      waiting.push(frame);
    }
    waiting.splice(0, waiting.length - LONGEST_BACKLOG);
    step();
  }

  /** How long `current` stays, counted from when it was shown. */
  function hold() {
    if (document.hidden) return 0;
    const crowding = Math.min(COMFORTABLE_BACKLOG / waiting.length, 1) ** 2;
    const wanted = holdOf(current) * crowding;
    const last = waiting.at(-1);
    if (!last?.my_turn || !last.clock) return wanted;
    const dueAt = last.deadline - last.clock.turn_ms * (1 - CLOCK_SHARE);
    const total = [current, ...waiting.slice(0, -1)].reduce((sum, frame) => sum + holdOf(frame), 0);
    return Math.min(wanted, (holdOf(current) / (total || 1)) * (dueAt - shownAt));
  }

  function holdOf(frame) {
    return (frame.hold_ms ?? 0) * speedFactor();
  }

  function step() {
    clearTimeout(timer);
    for (;;) {
      const next = waiting[0];
      const left = shownAt + hold() - performance.now();
      // The same moment drawn again, or the answer to one's own move, has nothing to wait for.
      if (left > 0 && !(next && isRedrawn(next)) && !(next && current.my_turn)) {
        timer = setTimeout(step, left);
        if (next) onBacklog();
        return;
      }
      if (!next) return onIdle();
      if (isRedrawn(next)) next.hold_ms = current.hold_ms;
      else shownAt = performance.now();
      current = waiting.shift();
      const isLast = waiting.length === 0;
      show(current, { isLast, isHurried: document.hidden || (!isLast && hold() < HURRIED_MS) });
    }
  }

  function isRedrawn(frame) {
    return frame.match === current.match && frame.index === current.index && !frame.say;
  }

  function skip() {
    current.hold_ms = 0;
    if (waiting.length > 0) step();
  }

  document.addEventListener("visibilitychange", step);
  return { add, skip, isIdle: () => waiting.length === 0 };
}
