// Applies a setting the moment that it is chosen, and has the server keep it in the cookie.

const root = document.documentElement;
const SPRITE = /\/cards\/\w+\.svg#/;

function redrawCards() {
  const wanted = `/cards/${root.dataset.deck}.svg#`;
  for (const use of document.querySelectorAll("use[href*='/cards/']:not([data-keeps-deck])")) {
    const href = use.getAttribute("href");
    if (!href.includes(wanted)) use.setAttribute("href", href.replace(SPRITE, wanted));
  }
}

// A connection that was opened before the change goes on sending the old deck.
const arrivals = new MutationObserver(redrawCards);

function apply(name, value) {
  if (name === "language") return;
  root.dataset[name] = value;
  if (name === "deck") {
    redrawCards();
    arrivals.observe(document.body, { subtree: true, childList: true, attributeFilter: ["href"] });
  }
}

async function save(form, name, value) {
  const body = new URLSearchParams({ [name]: value });
  const headers = { accept: "application/json" };
  const saved = await fetch(form.action, { method: "POST", body, headers, keepalive: true }).then(
    (response) => response.ok,
    () => false,
  );
  form.querySelector("[data-unsaved]").hidden = saved;
  if (!saved) return;
  confirmSaving();
  document.dispatchEvent(new CustomEvent("preferencechange", { detail: { name, value } }));
  // Every word on the page comes from the server.
  if (name === "language") location.reload();
}

let fading;

function confirmSaving() {
  const notice = document.querySelector("[data-saved]");
  if (!notice) return;
  notice.hidden = false;
  clearTimeout(fading);
  fading = setTimeout(() => (notice.hidden = true), 2000);
}

// One at a time, since each answer rewrites the whole cookie.
let saving = Promise.resolve();

document.addEventListener("change", ({ target: { form, name, value } }) => {
  if (!form?.hasAttribute("data-preferences")) return;
  apply(name, value);
  saving = saving.then(() => save(form, name, value));
});
