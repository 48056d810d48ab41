// Arrows move among the legal moves, and each move has the key that its aria-keyshortcuts names.

import { openPopover } from "../popovers.js";
import { stopAsking } from "./stage.js";

const STEPS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };

export function playByKeyboard({ skip }) {
  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    const stage = document.querySelector(".table-stage");
    if (!stage || event.ctrlKey || event.metaKey || event.altKey) return;
    // Keys belong to the table only while the focus does, so typing in the chat plays nothing.
    const isAtTable = target === document.body || target.closest("#stage, #table-bar");
    if (!isAtTable || openPopover()) return;

    const moves = [...stage.querySelectorAll('[name="action"]:enabled')];
    if (key === "Escape") {
      stopAsking();
      document.getElementById("result")?.removeAttribute("open");
    } else if (key === " " && !target.closest("button, a, summary")) {
      event.preventDefault();
      skip();
    } else if (key in STEPS && moves.length > 0) {
      event.preventDefault();
      const from = moves.indexOf(target);
      const to = from < 0 ? Math.min(STEPS[key], 0) : from + STEPS[key];
      moves.at(to % moves.length).focus();
    } else if (!event.repeat) {
      moves.find((move) => move.ariaKeyShortcuts === key.toLowerCase())?.click();
    }
  });
}
