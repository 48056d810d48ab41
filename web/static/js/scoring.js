// "Won" gives a side the target, and moves on to the score that is left to type.

import { ignoreStrayTaps } from "./live/stray-taps.js";

// Each save opens the next table, where a second tap could confirm a report unread.
ignoreStrayTaps(document.querySelector("main"), { isNew: true });

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-won]");
  if (!button) return;
  const own = button.nextElementSibling;
  const others = [...button.form.querySelectorAll(".score-side input")].filter((input) => input !== own);
  own.value = button.dataset.won;
  for (const input of others) if (input.value === own.value) input.value = "";
  button.form.elements.stopped.checked = false;
  others.find((input) => !input.value)?.focus();
});
