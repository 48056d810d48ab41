// Keeps the viewer's notices up to date on a page that stays open.

import { fetchFragment, patch } from "./patch.js";

const EVERY_MS = 20_000;
const AT_MOST_EVERY_MS = 3000;
let askedAt = performance.now();

async function refresh() {
  if (document.hidden || performance.now() - askedAt < AT_MOST_EVERY_MS) return;
  askedAt = performance.now();
  try {
    const wanted = await fetchFragment(`/notices?${new URLSearchParams({ on: location.pathname })}`);
    patch(document.getElementById("notices"), wanted);
  } catch {
    // The next try will do. A page that depends on the server says for itself that it is away.
  }
}

setInterval(refresh, EVERY_MS);
document.addEventListener("visibilitychange", refresh);
