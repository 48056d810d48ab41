// A control that has just appeared or moved ignores taps, which were meant for what was there.
// Keys are not held up, since they name their move.

const DEAF_MS = 500;
const SAME_PLACE_PX = 8;
// A card that is waiting for its turn is already in sight, so it is not new when the turn comes.
const CONTROLS = "a[href], summary, button:enabled, button.slot";

/** With `isNew`, all of it has just appeared: it may be the answer to a double tap's first half. */
export function ignoreStrayTaps(root, { isNew = false } = {}) {
  let known = isNew ? new Map() : survey(root);

  function guardFresh() {
    const now = document.timeline.currentTime;
    const found = survey(root);
    for (const [name, spot] of found) {
      const was = known.get(name);
      spot.since = was && isSamePlace(was.box, spot.box) ? was.since : now;
      const left = spot.since + DEAF_MS - now;
      if (left <= 0 || (spot.control === was?.control && spot.since === was.since)) continue;
      // Cards overlap, and a tap that passed through one would play its neighbour.
      const deaf = spot.control.closest(".hand") ?? spot.control;
      deaf.animate({ pointerEvents: ["none", "none"] }, left);
    }
    known = found;
  }

  new MutationObserver(guardFresh).observe(root, {
    subtree: true,
    childList: true,
    attributeFilter: ["hidden", "disabled", "open"],
  });
  root.addEventListener("toggle", guardFresh, { capture: true });
  for (const event of ["resize", "input"]) addEventListener(event, () => (known = survey(root)));
  if (isNew) guardFresh();
}

function survey(root) {
  const spots = new Map();
  for (const control of root.querySelectorAll(CONTROLS)) {
    const { left, top, width, height } = control.getBoundingClientRect();
    const box = [left + scrollX, top + scrollY, width, height];
    if (width) spots.set(control.id || control.outerHTML, { control, box, since: -Infinity });
  }
  return spots;
}

function isSamePlace(one, other) {
  return one.every((measure, at) => Math.abs(measure - other[at]) <= SAME_PLACE_PX);
}
