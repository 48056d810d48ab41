// The organiser's list. A name is ticked or a walkover given with no reload, and typing narrows the list.

import { ignoreStrayTaps } from "../live/stray-taps.js";
import { parseFragment, patch } from "../patch.js";

const desk = document.getElementById("desk");
const search = document.getElementById("find");
const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().trim();
const narrowing = new CSSStyleSheet();
const sending = new Set();
document.adoptedStyleSheets = [...document.adoptedStyleSheets, narrowing];
ignoreStrayTaps(desk, { isNew: true });

// By a rule and not by attributes, which each refresh would undo.
search?.addEventListener("input", () => {
  const rows = [...desk.querySelectorAll("[data-names]")];
  const others = rows.filter((row) => !folded(row.dataset.names).includes(folded(search.value)));
  narrowing.replaceSync(others.map((row) => `#${row.id} { display: none; }`).join(""));
});

desk.addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  if (!("inPlace" in form.dataset)) return;
  event.preventDefault();
  if (sending.has(form)) return;
  sending.add(form);
  const body = new URLSearchParams(new FormData(form, submitter));
  const text = await fetch(form.action, { method: "POST", body }).then((response) => response.text(), () => null);
  sending.delete(form);
  document.getElementById("connection-lost").hidden = text !== null;
  if (text === null) return;
  const answer = parseFragment(`<div>${text}</div>`);
  if (!answer.querySelector("#desk")) return location.reload();
  for (const id of ["desk", "desk-problem"]) patch(document.getElementById(id), answer.querySelector(`#${id}`));
});
