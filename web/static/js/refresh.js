// Keeps an element up to date by polling the fragment that its data-refresh names.
// Polling stops when a fragment comes without that attribute; one with data-reload reloads the page.

import { parseFragment, patch } from "./patch.js";
import { swapTable } from "./table-swap.js";

const LONGEST_WAIT_MS = 30_000;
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
  if ("reload" in wanted.dataset) {
    delete element.dataset.refresh;
    location.reload();
    return;
  }
  const [table, next] = [element, wanted].map((part) => part.querySelector(".table"));
  if (!table || !next) {
    patch(element, wanted);
  } else if (!table.isEqualNode(next)) {
    swapTable(table, next);
  }
}

document.querySelectorAll("[data-refresh]").forEach(keepFresh);
