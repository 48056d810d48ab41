// Keeps the projector's page up to date, and turns its slides. They go on turning, and the clock
// goes on running, while the server is away.

import { parseFragment, patch } from "./patch.js";

const PATIENCE_MS = 10_000;
const screen = document.getElementById("projector");
const slides = document.getElementById("slides");
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

let shown = Number(slides.dataset.shown);
let turning;

function show() {
  shown = (shown + slides.children.length) % slides.children.length;
  [...slides.children].forEach((slide, index) => (slide.hidden = index !== shown));
}

function turn(by) {
  shown += by;
  show();
  clearTimeout(turning);
  turning = setTimeout(turn, screen.dataset.turnMs, 1);
}

async function update() {
  const url = new URL(screen.dataset.live, location);
  url.searchParams.set("seen", slides.dataset.version);
  const response = await fetch(url, { signal: AbortSignal.timeout(PATIENCE_MS) });
  // The league is gone, or is no longer this viewer's to see.
  if (response.status === 404) slides.replaceChildren(document.createElement("section"));
  if (!response.ok) throw new Error(response.statusText);
  const wanted = parseFragment(await response.text());
  patch(document.getElementById("rail"), wanted.querySelector("#rail"));
  const changed = wanted.querySelector("#slides");
  if (!changed) return;
  const isNewRound = changed.dataset.round !== slides.dataset.round;
  patch(slides, changed);
  if (isNewRound) turn(-shown);
  else show();
}

addEventListener("keydown", ({ key }) => {
  const by = { ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 }[key];
  if (by) turn(by);
});

const fill = document.getElementById("fill-screen");
fill.hidden = !document.fullscreenEnabled;
fill.addEventListener("click", () => document.documentElement.requestFullscreen());

// A browser lets the lock go whenever the page is hidden.
const stayAwake = () => navigator.wakeLock?.request().catch(() => {});
document.addEventListener("visibilitychange", stayAwake);
stayAwake();

turn(0);
for (let failures = 0; ; ) {
  await sleep(screen.dataset.refreshMs);
  if (document.hidden) continue;
  failures = await update().then(() => 0, () => failures + 1);
  document.getElementById("connection-lost").hidden = failures < 2;
}
