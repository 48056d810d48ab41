// Keeps a second click from sending a form again.

export function sendOnce(selector, resendAfterMs) {
  const sentAt = new WeakMap();
  document.addEventListener("submit", (event) => {
    // Not `matches`, which a field of that name would hide.
    if (!event.target.closest(selector)) return;
    const last = sentAt.get(event.target) ?? -Infinity;
    if (event.timeStamp - last < resendAfterMs) event.preventDefault();
    else sentAt.set(event.target, event.timeStamp);
  });
}
