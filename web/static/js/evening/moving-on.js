// A result gives way to the evening's page once it has been on the screen long enough to read.

const READING_SECONDS = 15;
let left = READING_SECONDS;

setInterval(() => {
  const link = document.querySelector("#to-evening[data-by-itself]");
  if (!link || document.hidden) return;
  link.dataset.seconds = left = Math.max(left - 1, 0);
  if (left === 0) {
    delete link.dataset.byItself;
    location.replace(link.href);
  }
}, 1000);

// Whoever touches the page, or has just woken it, is still reading.
for (const event of ["pointerdown", "keydown", "visibilitychange"]) {
  document.addEventListener(event, () => (left = READING_SECONDS));
}
