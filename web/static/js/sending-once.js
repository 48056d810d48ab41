// Keeps a second click from sending a form again.

export function sendOnce(selector, resendAfterMs) {
  const sentAt = new WeakMap();
  document.addEventListener("submit", (event) => {
    if (!event.target.matches(selector)) return;
    const last = sentAt.get(event.target) ?? -Infinity;
    if (event.timeStamp - last < resendAfterMs) event.preventDefault();
    else sentAt.set(event.target, event.timeStamp);
  });
}
