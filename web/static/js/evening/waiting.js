// A player's page on the evening. Being on it is being ready, and it leaves for the table by itself.

import { connect } from "../live/connection.js";
import { ignoreStrayTaps } from "../live/stray-taps.js";
import { parseFragment, patch } from "../patch.js";

const SAY_AGAIN_MS = 30_000;
const RETRY_MS = 3000;
const place = document.getElementById("place");
const title = document.title;
let said = { fixture: undefined, at: -Infinity };
let screenLock = null;

const sign = (act) => new URLSearchParams({ act, fixture: place.dataset.called });

async function act() {
  const { table, called, calling } = place.dataset;
  document.title = calling ? `● ${calling} · ${title}` : title;
  if (document.hidden) return;
  if (table) {
    clearInterval(timer);
    location.replace(table);
    return;
  }
  const wait = "ready" in place.dataset ? SAY_AGAIN_MS : RETRY_MS;
  if (called && (called !== said.fixture || performance.now() - said.at > wait)) {
    if (called !== said.fixture) navigator.vibrate?.(300);
    said = { fixture: called, at: performance.now() };
    fetch(location.pathname, { method: "POST", body: sign("ready"), redirect: "manual" }).catch(() => {});
  }
  if (!("waits" in place.dataset)) screenLock?.release();
  else if (screenLock?.released !== false) screenLock = await navigator.wakeLock?.request("screen").catch(() => null);
}

// Nothing is dealt to a phone in a pocket, where its turns would run out.
function stepAway() {
  if (place.dataset.called) navigator.sendBeacon(location.pathname, sign("away"));
  said.at = -Infinity;
}

const timer = setInterval(act, 1000);
const connection = connect(`${location.pathname}/live`, { match: "", index: 0 }, {
  onFrames(frames) {
    patch(place, parseFragment(frames.at(-1).html));
    act();
  },
  onState: (isUp) => (document.getElementById("connection-lost").hidden = isUp),
  onRefusal: () => (document.getElementById("connection-lost").hidden = false),
});

// A socket may have died while the phone slept, with no word of it.
document.addEventListener("visibilitychange", () => (document.hidden ? stepAway() : connection.renew()));
addEventListener("pagehide", stepAway);
ignoreStrayTaps(place, { isNew: true });
act();
