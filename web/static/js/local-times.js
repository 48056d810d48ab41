// Puts times in the reader's own zone, and runs countdowns, also in what is fetched later.

const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
const { lang } = document.documentElement;
const locale = navigator.languages.find((name) => name.startsWith(lang)) ?? lang;
const parts = { weekday: "short", day: "numeric", month: "short", hour: "numeric", minute: "2-digit", timeZoneName: "short" };
const soon = new Intl.DateTimeFormat(locale, parts);
const distant = new Intl.DateTimeFormat(locale, { ...parts, year: "numeric" });
const HALF_A_YEAR_MS = 183 * 86_400_000;

// The server says how long is left, so a device whose clock is wrong still counts right.
const deadlines = new WeakMap();

function show(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

function update() {
  for (const time of document.querySelectorAll("time[data-local]")) {
    const moment = new Date(time.dateTime);
    show(time, (Math.abs(moment - Date.now()) < HALF_A_YEAR_MS ? soon : distant).format(moment));
  }
  for (const timer of document.querySelectorAll("[data-seconds-left]")) {
    const told = timer.dataset.secondsLeft;
    if (deadlines.get(timer)?.told !== told) deadlines.set(timer, { told, at: performance.now() + told * 1000 });
    const left = Math.max(Math.ceil((deadlines.get(timer).at - performance.now()) / 1000), 0);
    show(timer, `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`);
  }
}

for (const element of document.querySelectorAll("[data-own-zone]")) {
  if (element.matches("input")) element.value = zone;
  else element.textContent = zone.replaceAll("_", " ");
}
for (const note of document.querySelectorAll("[data-with-own-zone]")) note.hidden = false;
for (const select of document.querySelectorAll("[data-suggest-zone]")) {
  if ([...select.options].some((option) => option.value === zone)) select.value = zone;
}

update();
new MutationObserver(update).observe(document.querySelector("main"), { subtree: true, childList: true, characterData: true });
setInterval(() => document.querySelector("[data-seconds-left]") && update(), 500);
