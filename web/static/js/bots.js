// Conveniences for the bot pages, which all work without them.

const COPIED_MS = 2000;

// Reloading the answer to a form would send the form again, and issue another credential.
const address = document.querySelector("[data-address]")?.dataset.address;
if (address && location.pathname !== address) history.replaceState(null, "", address);

document.addEventListener("click", async ({ target }) => {
  const button = target.closest(".command button");
  if (!button || !(await copy(button.previousElementSibling))) return;
  const label = button.textContent;
  if (label === button.dataset.copied) return;
  button.textContent = button.dataset.copied;
  setTimeout(() => (button.textContent = label), COPIED_MS);
});

async function copy(element) {
  try {
    await navigator.clipboard.writeText(element.textContent);
    return true;
  } catch {
    // A site on plain HTTP has no clipboard API.
    getSelection().selectAllChildren(element);
    return document.execCommand("copy");
  }
}
