// Conveniences for a league's pages, which all work without them.

const COPIED_MS = 2000;
// A second click would make a second league, or drop the answer that signs a newcomer in.
const RESEND_AFTER_MS = 5000;
const sentAt = new WeakMap();

document.addEventListener("submit", (event) => {
  const last = sentAt.get(event.target) ?? -Infinity;
  if (event.timeStamp - last < RESEND_AFTER_MS) event.preventDefault();
  else sentAt.set(event.target, event.timeStamp);
});

document.addEventListener("click", async ({ target }) => {
  if (target.matches(".shared-link input")) target.select();
  if (!target.dataset.copies) return;
  const field = document.getElementById(target.dataset.copies);
  field.select();
  try {
    await navigator.clipboard.writeText(field.value);
  } catch {
    // A site on plain HTTP has no clipboard API.
    if (!document.execCommand("copy")) return;
  }
  const label = target.textContent;
  if (label === target.dataset.copied) return;
  target.textContent = target.dataset.copied;
  setTimeout(() => (target.textContent = label), COPIED_MS);
});
