// Popovers for Safari 16, which has none and is the last that some iPhones get. See base.css.

const isNative = "showPopover" in HTMLElement.prototype;

export function openPopover() {
  return document.querySelector(isNative ? ":popover-open" : "[popover][open]");
}

export function closePopover() {
  if (isNative) openPopover()?.hidePopover();
  else openPopover()?.removeAttribute("open");
}

if (!isNative) {
  // Not `click`, which iOS keeps back from a tap on something that does nothing.
  document.addEventListener("pointerdown", ({ target }) => {
    if (!target.closest("[popover], [popovertarget]")) closePopover();
  });
  document.addEventListener("click", ({ target }) => {
    const button = target.closest("[popovertarget]");
    if (!button) return;
    const [wanted, shown] = [document.getElementById(button.getAttribute("popovertarget")), openPopover()];
    closePopover();
    if (wanted !== shown) wanted.setAttribute("open", "");
  });
  document.addEventListener("keydown", ({ key }) => key === "Escape" && closePopover());
}
