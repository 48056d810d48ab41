// Keeps a search for a ranked match alive, and leaves for the table when there is one.
// It carries on in a hidden tab: the server seats only those whose page is still asking.

import { patch, poll } from "./patch.js";

const EVERY_MS = 1000;
const search = document.getElementById("search");
let failures = 0;

async function ask() {
  let next;
  failures = await poll("/ranked/status", failures, (wanted) => {
    ({ next } = wanted.dataset);
    if (!next) patch(search, wanted);
  });
  if (next) location.replace(next);
  else setTimeout(ask, EVERY_MS);
}

addEventListener("pagehide", () => navigator.sendBeacon("/ranked/away"));
ask();
