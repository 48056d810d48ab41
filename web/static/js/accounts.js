// Conveniences for the account pages, which all work without them.

// A second click would drop the first answer, with the cookie or the token that it carries.
const RESEND_AFTER_MS = 10_000;
const sentAt = new WeakMap();

document.querySelector("main").addEventListener("submit", (event) => {
  const last = sentAt.get(event.target) ?? -Infinity;
  if (event.timeStamp - last < RESEND_AFTER_MS) event.preventDefault();
  else sentAt.set(event.target, event.timeStamp);
});

for (const button of document.querySelectorAll("[data-copies]")) {
  const field = document.getElementById(button.dataset.copies);
  button.hidden = false;
  field.addEventListener("focus", () => field.select());
  button.addEventListener("click", async () => {
    field.select();
    try {
      await navigator.clipboard.writeText(field.value);
    } catch {
      // A site on plain HTTP has no clipboard API.
      if (!document.execCommand("copy")) return;
    }
    button.textContent = button.dataset.copied;
  });
}
