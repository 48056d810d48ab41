// Counts down on the page of a full server, and then sends its form again if it has one.

const countdown = document.getElementById("countdown");
const form = document.getElementById("again");
const due = performance.now() + countdown.dataset.seconds * 1000;

countdown.hidden = false;
const timer = setInterval(() => {
  const left = Math.max(Math.ceil((due - performance.now()) / 1000), 0);
  countdown.querySelector("b").textContent = left;
  // A match must not be dealt to somebody who is looking at another tab.
  if (left === 0 && !document.hidden) form?.requestSubmit();
}, 250);

// Whoever comes back here from their table must not be dealt another.
function stop() {
  clearInterval(timer);
  countdown.hidden = true;
}
form?.addEventListener("submit", stop);
if (form && performance.getEntriesByType("navigation")[0]?.type === "back_forward") stop();
