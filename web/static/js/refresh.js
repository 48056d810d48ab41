// Keeps an element up to date by polling the fragment that its data-refresh names.
// Polling stops when a fragment comes without that attribute.

import { patch, poll } from "./patch.js";

const LONGEST_WAIT_MS = 30_000;
const mouse = matchMedia("(hover: hover)");
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

async function keepFresh(element) {
  let failures = 0;
  while (element.dataset.refresh) {
    await sleep(Math.min(element.dataset.refreshMs * 2 ** failures, LONGEST_WAIT_MS));
    if (document.hidden) continue;
    failures = await poll(element.dataset.refresh, failures, (wanted) => {
      holdLists(element, wanted);
      patch(element, wanted);
    });
  }
}

/** Links must not slide away from under the pointer or the keyboard's focus. */
function holdLists(element, wanted) {
  for (const list of element.querySelectorAll("[data-hold]")) {
    const aimedAt = list.querySelector(":focus-visible") || (mouse.matches && list.matches(":hover"));
    if (!aimedAt) continue;
    wanted.querySelector(`#${list.id}`)?.replaceWith(list.cloneNode(true));
    wanted.dataset.refresh = element.dataset.refresh;
    wanted.dataset.refreshMs = element.dataset.refreshMs;
  }
}

document.querySelectorAll("[data-refresh]").forEach(keepFresh);
