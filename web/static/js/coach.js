// Shows the coach's answer under the replay. The next move of the replay clears it.

document.addEventListener("click", async (event) => {
  const link = event.target.closest("#coach a");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const asked = link.href;
  link.setAttribute("aria-busy", "true");
  try {
    const response = await fetch(asked);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const answer = page.getElementById("coach-answer");
    // The error's own page says what went wrong.
    if (!answer) return location.assign(asked);
    if (document.querySelector("#coach a")?.href !== asked) return;
    document.getElementById("coach-answer")?.remove();
    document.getElementById("coach").append(answer);
    answer.scrollIntoView({ block: "nearest" });
  } catch {
    document.getElementById("connection-lost").hidden = false;
  } finally {
    link.removeAttribute("aria-busy");
  }
});
