// Keeps a search for a ranked match alive, and leaves for the table when there is one.
// It carries on in a hidden tab: the server seats only those whose page is still asking.

import { parseFragment, patch } from "./patch.js";

const EVERY_MS = 1000;
const search = document.getElementById("search");
let failures = 0;

async function ask() {
  try {
    const response = await fetch("/ranked/status");
    if (!response.ok) throw new Error(response.statusText);
    const wanted = parseFragment(await response.text());
    if (wanted.dataset.next) return location.replace(wanted.dataset.next);
    patch(search, wanted);
    failures = 0;
  } catch {
    failures += 1;
  }
  document.getElementById("connection-lost").hidden = failures < 2;
  setTimeout(ask, EVERY_MS);
}

addEventListener("pagehide", () => navigator.sendBeacon("/ranked/away"));
ask();
