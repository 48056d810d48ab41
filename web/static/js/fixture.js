// Keeps a fixture's page up to date, and goes to the table once the reader's match is dealt.
// Each fetch also tells the server that a reader who is ready is still there, so it goes on in a hidden tab.

import { patch, poll } from "./patch.js";

const READY_MS = 1000;
const WATCHING_MS = 3000;
const fixture = document.getElementById("fixture");
const isReady = () => "ready" in fixture.dataset;
let screenLock = null;

// A phone that went to sleep would stop being ready.
async function keepAwake() {
  if (!isReady()) await screenLock?.release();
  else if (screenLock?.released !== false) screenLock = await navigator.wakeLock?.request("screen").catch(() => null);
}

let failures = 0;
while (fixture.dataset.live) {
  keepAwake();
  await new Promise((resolve) => setTimeout(resolve, isReady() ? READY_MS : WATCHING_MS));
  if (document.hidden && !isReady()) continue;
  const hadTable = fixture.dataset.table;
  failures = await poll(fixture.dataset.live, failures, (wanted) => patch(fixture, wanted));
  if (fixture.dataset.table && !hadTable) {
    location.replace(fixture.dataset.table);
    break;
  }
}
