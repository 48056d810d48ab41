// Sends the forms of the live region without leaving the page. What they change comes as a frame.

import { closePopover } from "../popovers.js";
import { showRefusal } from "./notices.js";
import { askFirst, offerMoves, stopAsking } from "./stage.js";

const TIMEOUT_MS = 10_000;

export function postFormsInPlace({ onMove, onRematch, onPosted }) {
  const live = document.getElementById("live");
  const posting = new WeakSet();

  // On the document, so that a form's own listeners have had their say.
  document.addEventListener("submit", async (event) => {
    const { target: form, submitter } = event;
    if (event.defaultPrevented || !live.contains(form)) return;
    if (form.getAttribute("method") !== "post" || form.hasAttribute("data-navigate")) return;
    event.preventDefault();
    if (submitter?.dataset.question) return askFirst(submitter);
    const fields = new URLSearchParams(new FormData(form, submitter));
    // Not `form.action`, which the buttons named "action" hide.
    const url = submitter?.getAttribute("formaction") ?? form.getAttribute("action");

    if (submitter?.name === "action") {
      document.getElementById("asking")?.setAttribute("hidden", "");
      submitter.classList.add("is-chosen");
      offerMoves(false);
      onMove(url, fields);
    } else if (submitter?.id === "rematch") {
      onRematch(url, fields);
    } else if (!(submitter && posting.has(submitter))) {
      if (submitter) posting.add(submitter);
      if (form.hasAttribute("popover")) closePopover();
      if (await post(url, fields)) onPosted();
      posting.delete(submitter);
    }
  });

  live.addEventListener("click", (event) => {
    if (event.target.closest("#think-again")) {
      event.preventDefault();
      stopAsking();
    }
  });

  // A disabled button gets no click, but the pointer is still heard.
  live.addEventListener("pointerup", ({ target }) => {
    const duty = document.getElementById("duty");
    const isOnTurn = live.querySelector('[name="action"]:enabled:not(#go-ahead)');
    if (duty && isOnTurn && target.closest("button.slot:disabled")) showRefusal(duty.textContent);
  });
}

/** Whether the form was taken. If not, the reason is shown. */
export async function post(url, body) {
  try {
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const response = await fetch(url, { method: "POST", body, redirect: "manual", signal });
    if (response.ok || response.type === "opaqueredirect") return true;
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    showRefusal(page.querySelector("main .notice-bad:not([hidden]), .mishap .soft").textContent);
  } catch {
    showRefusal(document.getElementById("line").dataset.unsent);
  }
  return false;
}
