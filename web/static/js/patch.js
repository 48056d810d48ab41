// Brings part of a page up to date in place, so that focus, selection and scrolling survive.

/** The first element of an HTML fragment. */
export function parseFragment(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content.firstElementChild;
}

export async function fetchFragment(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(response.statusText);
  return parseFragment(await response.text());
}

/** One round of polling. Returns the failures in a row, of which the page tells from the second. */
export async function poll(url, failures, use) {
  const count = await fetchFragment(url).then(use).then(() => 0, () => failures + 1);
  document.getElementById("connection-lost").hidden = count < 2;
  return count;
}

/** Make `current` look like `wanted`. Children are matched by id, or else by position. */
export function patch(current, wanted) {
  const focused = document.activeElement;
  patchNode(current, wanted);
  // Moving an element among its siblings drops its focus.
  if (focused !== document.activeElement && focused?.isConnected) {
    focused.focus({ preventScroll: true });
  }
}

function patchNode(current, wanted) {
  if (current.isEqualNode(wanted)) return;
  if (current.nodeType !== Node.ELEMENT_NODE) {
    current.nodeValue = wanted.nodeValue;
    return;
  }
  for (const name of current.getAttributeNames()) {
    if (!wanted.hasAttribute(name)) current.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (current.getAttribute(name) !== value) current.setAttribute(name, value);
  }
  patchChildren(current, wanted);
}

function patchChildren(parent, wanted) {
  const named = new Map([...parent.children].filter((c) => c.id).map((c) => [c.id, c]));
  let next = parent.firstChild;
  for (const child of [...wanted.childNodes]) {
    const candidate = child.id ? named.get(child.id) : next?.id ? null : next;
    const kept = candidate?.nodeName === child.nodeName ? candidate : null;
    if (kept && kept === next) next = next.nextSibling;
    else parent.insertBefore(kept ?? child, next);
    if (kept) patchNode(kept, child);
  }
  while (next) {
    const spare = next;
    next = next.nextSibling;
    spare.remove();
  }
}
