// Keeps an element up to date by polling the fragment that its data-refresh names.
// Polling stops when a fragment comes without that attribute. A fragment that is a link with
// data-moved sends the reader there.

import { parseFragment, patch } from "./patch.js";
import { swapTable } from "./table-swap.js";

const LONGEST_WAIT_MS = 30_000;
const mouse = matchMedia("(hover: hover)");
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

async function keepFresh(element) {
  let failures = 0;
  while (element.dataset.refresh) {
    await sleep(Math.min(element.dataset.refreshMs * 2 ** failures, LONGEST_WAIT_MS));
    if (document.hidden) continue;
    try {
      const response = await fetch(element.dataset.refresh);
      if (!response.ok) throw new Error(response.statusText);
      show(element, parseFragment(await response.text()));
      failures = 0;
    } catch {
      failures += 1;
    }
    document.getElementById("connection-lost").hidden = failures < 2;
  }
}

function show(element, wanted) {
  if ("moved" in wanted.dataset) {
    delete element.dataset.refresh;
    location.replace(wanted.getAttribute("href"));
    return;
  }
  const [table, next] = [element, wanted].map((part) => part.querySelector(".table"));
  if (!table || !next) {
    holdLists(element, wanted);
    patch(element, wanted);
  } else if (!table.isEqualNode(next)) {
    swapTable(table, next);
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
