// The replay's controls. The server draws every move; this fetches them and swaps them in.

import { fetchFragment, patch } from "./patch.js";
import { swapTable } from "./table-swap.js";

const MOVE_MS = 700;
const MS_PER_LETTER = 14;

const byId = (id) => document.getElementById(id);
const [replay, slider, autoplay, speed] = ["replay", "slider", "autoplay", "speed"].map(byId);

// Every stop of the match in order, as [hand, action]; `step` indexes it.
const stops = JSON.parse(replay.dataset.actions).flatMap((actions, hand) =>
  Array.from({ length: actions + 1 }, (_, action) => [hand, action]),
);
const stepOf = (hand, action) => stops.findIndex(([h, a]) => h === hand && a === action);

let step = Number(slider.value);
let view = replay.dataset.view;
let shown = { step, view };
let loading = false;
let timer;

const isPlaying = () => autoplay.getAttribute("aria-pressed") === "true";

function go(toStep, toView = view) {
  step = Math.max(0, Math.min(stops.length - 1, toStep));
  view = toView;
  slider.value = step;
  if (!loading) catchUp();
}

/** One request at a time, always for the latest wish, so held keys and drags never queue up. */
async function catchUp() {
  loading = true;
  clearTimeout(timer);
  try {
    while (shown.step !== step || shown.view !== view) await load({ step, view });
    byId("connection-lost").hidden = true;
  } catch {
    byId("connection-lost").hidden = false;
    ({ step, view } = shown);
    slider.value = step;
    setPlaying(false);
  }
  loading = false;
  scheduleNext();
}

async function load(wanted) {
  const [hand, action] = stops[wanted.step];
  const query = new URLSearchParams({ hand, action, view: wanted.view });
  const fragment = await fetchFragment(`${replay.dataset.fragment}?${query}`);
  const neighbour = Math.abs(wanted.step - shown.step) === 1;
  const duration = neighbour ? 340 / Math.max(1, isPlaying() ? speed.value : 1) : 0;
  swapTable(replay.querySelector(".table"), fragment.querySelector(".table"), { duration });
  for (const part of fragment.querySelectorAll("[data-part]")) patch(byId(part.id), part);
  slider.setAttribute("aria-valuetext", fragment.querySelector("#slider").ariaValueText);
  revealCurrentMove();
  shown = wanted;
  rememberInAddress(query);
}

function rememberInAddress(query) {
  try {
    history.replaceState(null, "", `?${query}`);
  } catch {
    // Safari refuses more than 100 of these in 10 seconds; the next one will do.
  }
}

function revealCurrentMove() {
  const list = byId("moves");
  const move = list.querySelector("[aria-current]");
  const below = move.offsetTop + move.offsetHeight > list.scrollTop + list.clientHeight;
  if (below || move.offsetTop < list.scrollTop) {
    list.scrollTop = move.offsetTop - list.clientHeight / 3;
  }
}

function setPlaying(playing) {
  autoplay.setAttribute("aria-pressed", playing);
  clearTimeout(timer);
}

function scheduleNext() {
  clearTimeout(timer);
  if (step === stops.length - 1) setPlaying(false);
  if (!isPlaying()) return;
  const reading = byId("story").textContent.trim().length * MS_PER_LETTER;
  timer = setTimeout(() => go(step + 1), (MOVE_MS + reading) / speed.value);
}

function togglePlaying() {
  setPlaying(!isPlaying());
  if (isPlaying()) go(step === stops.length - 1 ? 0 : step + 1);
}

function stepTo(toStep) {
  setPlaying(false);
  go(toStep);
}

function nextHand() {
  const start = stepOf(stops[step][0] + 1, 0);
  stepTo(start < 0 ? stops.length - 1 : start);
}

function nextView() {
  const views = [...byId("views").querySelectorAll("a")].map((link) => link.dataset.view);
  go(step, views[(views.indexOf(view) + 1) % views.length]);
}

// By the id of the link that does the same without JavaScript.
const commands = {
  back: () => stepTo(step - 1),
  forward: () => stepTo(step + 1),
  "hand-back": () => stepTo(stepOf(stops[Math.max(0, step - 1)][0], 0)),
  "hand-forward": nextHand,
};

const keys = {
  ArrowLeft: commands.back,
  ArrowRight: commands.forward,
  "Shift+ArrowLeft": commands["hand-back"],
  "Shift+ArrowRight": commands["hand-forward"],
  Home: () => stepTo(0),
  End: () => stepTo(stops.length - 1),
  " ": togglePlaying,
  v: nextView,
};

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.closest("select, textarea, input:not([type=range])")) return;
  if (event.key === " " && event.target.closest("button, summary")) return;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const command = keys[event.shiftKey ? `Shift+${key}` : key];
  if (!command) return;
  event.preventDefault();
  command();
});

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-move]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const query = new URL(link.getAttribute("href"), location.href).searchParams;
  if (link.id in commands) commands[link.id]();
  else if (link.dataset.view) go(step, link.dataset.view);
  else {
    stepTo(stepOf(Number(query.get("hand")), Number(query.get("action"))));
    replay.querySelector(".stage").scrollIntoView({ block: "nearest" });
  }
});

slider.addEventListener("input", () => stepTo(Number(slider.value)));
autoplay.addEventListener("click", togglePlaying);
speed.addEventListener("change", scheduleNext);
for (const control of replay.querySelectorAll("[data-needs-script]")) control.hidden = false;
revealCurrentMove();
