// Who is at the table, on voice and speaking, and whom this browser has muted.

import { patch } from "../patch.js";
import { announce, kept, part, word } from "./page.js";

const KEPT_MUTES = 200;
const mutedPeople = kept("localStorage", "talk-muted", []);
const allMuted = kept("localStorage", "talk-all-muted", false);

export const table = { me: null, people: [] };

export function isMuted(id) {
  return id !== table.me && (allMuted.get() || mutedPeople.get().includes(id));
}

export function watchMutes(onChange) {
  const changed = () => {
    draw();
    onChange();
  };
  part("talk-mute-all").addEventListener("click", () => {
    allMuted.set(!allMuted.get());
    changed();
  });
  part("talk-people").addEventListener("click", (event) => {
    const id = event.target.closest("button")?.value;
    if (!id) return;
    const muted = mutedPeople.get();
    mutedPeople.set(
      muted.includes(id) ? muted.filter((each) => each !== id) : [...muted, id].slice(-KEPT_MUTES),
    );
    changed();
  });
  addEventListener("storage", changed);
  draw();
}

export function showPeople({ me, people }) {
  for (const { id, name, voice } of people) {
    const before = table.people.find((person) => person.id === id);
    if (before && id !== me && !before.voice !== !voice) {
      announce(word(voice ? "voice-joined" : "voice-left", { name }));
    }
  }
  Object.assign(table, { me, people });
  draw();
}

function draw() {
  part("talk-mute-all").setAttribute("aria-pressed", allMuted.get());
  part("talk-all-muted").hidden = !allMuted.get();
  fill(part("talk-people"), table.people.map(listed));
  const others = table.people.filter((person) => person.id !== table.me);
  fill(part("talk-glance"), others.map(chip));
}

function fill(list, items) {
  const wanted = list.cloneNode();
  wanted.append(...items);
  patch(list, wanted);
}

function stateOf({ connected, voice, muted, speaking }) {
  if (!voice) return connected ? "connected" : "away";
  if (muted) return "microphone-off";
  return speaking ? "speaking" : "on-voice";
}

function chip(person) {
  const item = part("talk-person").content.firstElementChild.cloneNode(true);
  const [state, name, button] = item.children;
  item.dataset.state = stateOf(person);
  state.title = word(stateOf(person));
  state.setAttribute("aria-label", state.title);
  name.textContent = person.id === table.me ? word("you") : person.name;
  button.hidden = true;
  return item;
}

function listed(person) {
  const item = chip(person);
  const button = item.lastElementChild;
  item.id = `talker-${person.id}`;
  button.hidden = person.id === table.me;
  button.value = person.id;
  button.disabled = allMuted.get();
  button.title = word("mute", person);
  button.setAttribute("aria-label", button.title);
  button.setAttribute("aria-pressed", isMuted(person.id));
  return item;
}
