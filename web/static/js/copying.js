// A button with data-copied copies what its data-copies names, or else what stands before it.

const COPIED_MS = 2000;

document.addEventListener("click", async ({ target }) => {
  if (target.closest("input[readonly]")) target.select();
  const button = target.closest("[data-copied]");
  if (!button) return;
  const { copies, copied } = button.dataset;
  if (!(await copy(copies ? document.getElementById(copies) : button.previousElementSibling))) return;
  const label = button.textContent;
  if (label === copied) return;
  button.textContent = copied;
  setTimeout(() => (button.textContent = label), COPIED_MS);
});

async function copy(source) {
  const text = source.value ?? source.textContent;
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return copySelected(source, text);
  }
}

/** A site on plain HTTP has no clipboard API. If this fails too, the text stays selected. */
function copySelected(source, text) {
  const focused = document.activeElement;
  if (source.select) source.select();
  else getSelection().selectAllChildren(source);
  const fill = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill);
  const isCopied = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  if (isCopied) focused.focus();
  return isCopied;
}
