// What the parts of the talk panel share: its elements, its words and the browser's memory.

export const panel = document.getElementById("talk");
export const part = (id) => document.getElementById(id);

const words = JSON.parse(panel?.dataset.words ?? "{}");
const KEPT_ANNOUNCEMENTS = 5;

/** A text in the page's language, with its `{blanks}` filled in. */
export function word(key, values = {}) {
  return words[key].replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

/** Have a screen reader say it, when it has finished what it is saying. */
export function announce(text) {
  const region = part("talk-announcements");
  region.append(Object.assign(document.createElement("p"), { textContent: text }));
  if (region.children.length > KEPT_ANNOUNCEMENTS) region.firstChild.remove();
}

/** Put a text in a note and announce it, or hide the note. */
export function note(element, text) {
  if (text && text !== element.textContent) announce(text);
  element.textContent = text ?? "";
  element.hidden = !text;
}

// Not `randomUUID`, which pages without HTTPS do not have.
export function randomId() {
  const bytes = crypto.getRandomValues(new Uint8Array(12));
  return [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** A value in `localStorage` or `sessionStorage`. Where those are refused, it lasts as the page. */
export function kept(storage, key, initial) {
  let value = initial;
  return {
    get() {
      try {
        return JSON.parse(window[storage].getItem(key)) ?? value;
      } catch {
        return value;
      }
    },
    set(changed) {
      try {
        window[storage].setItem(key, JSON.stringify(changed));
      } catch {
        value = changed;
      }
    },
  };
}
