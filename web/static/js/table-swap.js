// Replaces a card table with its next state, moving each card from where it was to where it is.

const EASING = "cubic-bezier(.2, .7, .3, 1)";
const calm = matchMedia("(prefers-reduced-motion: reduce)");

/** Put the table `next` in the place of `table`. Resolves when the cards have come to rest. */
export async function swapTable(table, next, { duration = 320 } = {}) {
  const before = survey(table);
  const focusedId = table.contains(document.activeElement) ? document.activeElement.id : "";
  table.replaceWith(next);
  if (focusedId) document.getElementById(focusedId)?.focus({ preventScroll: true });
  // What loops, such as a partner's señas, goes on where it was.
  for (const loop of next.getAnimations({ subtree: true })) {
    if (loop.effect.getTiming().iterations === Infinity) loop.startTime = 0;
  }
  if (calm.matches || duration === 0) return;

  const after = survey(next);
  const timing = { duration, easing: EASING };
  showGains(before, after, next, duration);
  const isRematch = after.action === 0 && [...after.cards.keys()].some((name) => !before.cards.has(name));
  const moves = before.hand === after.hand && !isRematch
    ? [...moveCards(before, after, timing), ...gatherTrick(before, after, next, timing)]
    : dealCards(next, timing);
  await Promise.allSettled([...moves, ...popBubbles(before, after, timing)].map((m) => m.finished));
}

function spotOf(element) {
  const { left, top, width, height } = element.getBoundingClientRect();
  return { x: left + width / 2, y: top + height / 2, width: element.offsetWidth };
}

/** Where everything on a table is. */
function survey(table) {
  const cards = new Map();
  for (const element of table.querySelectorAll("[data-card]")) {
    const playedBy = element.closest("[data-played-by]")?.dataset.playedBy;
    const won = element.matches(".is-winner");
    cards.set(element.dataset.card, { element, playedBy, won, ...spotOf(element) });
  }
  const seats = new Map();
  for (const seat of table.querySelectorAll("[data-seat]")) {
    const hand = seat.querySelector(".hand");
    const width = hand.querySelector(".card")?.offsetWidth;
    seats.set(seat.dataset.seat, { ...spotOf(hand), width, bubble: seat.querySelector(".bubble") });
  }
  const stock = table.querySelector(".stock .card:not([data-card])");
  const scores = [...table.querySelectorAll(".score-total b")].map((element) => (
    { points: Number(element.textContent), ...spotOf(element) }));
  const { hand, action } = table.dataset;
  return { cards, seats, scores, stock: stock && spotOf(stock), hand, action: Number(action) };
}

function displaced(from, to) {
  return {
    translate: `${from.x - to.x}px ${from.y - to.y}px`,
    scale: (from.width || to.width) / to.width,
  };
}

const AT_REST = { translate: "0 0", scale: 1 };

function* moveCards(before, after, timing) {
  const drew = after.action > before.action;
  for (const [name, card] of after.cards) {
    const from = before.cards.get(name) ?? before.seats.get(card.playedBy) ?? (drew && before.stock);
    if (!from) {
      yield card.element.animate({ opacity: [0, 1] }, timing);
    } else if (Math.hypot(from.x - card.x, from.y - card.y) > 1) {
      yield card.element.animate([displaced(from, card), AT_REST], timing);
    }
  }
}

/** A finished trick that has left the table slides to the seat that took it. */
function* gatherTrick(before, after, table, timing) {
  const gone = [...before.cards].filter(([name, card]) => card.playedBy && !after.cards.has(name));
  const taker = after.seats.get(gone.find(([, card]) => card.won)?.[1].playedBy);
  if (!taker || after.action < before.action) return;
  const corner = table.getBoundingClientRect();
  for (const [, card] of gone) {
    const { element } = card;
    delete element.dataset.card;
    element.className = "card is-leaving";
    element.ariaHidden = "true";
    element.style.width = `${card.width}px`;
    table.append(element);
    element.style.left = `${card.x - corner.left - card.width / 2}px`;
    element.style.top = `${card.y - corner.top - element.offsetHeight / 2}px`;
    const move = element.animate([AT_REST, { ...displaced(taker, card), opacity: 0 }], timing);
    move.onfinish = move.oncancel = () => element.remove();
    yield move;
  }
}

function dealCards(table, timing) {
  const centre = { ...spotOf(table.querySelector(".centre")), width: 0 };
  const cards = [...table.querySelectorAll(".hand .card")].map((card) => [card, spotOf(card)]);
  return cards.map(([card, spot], order) =>
    card.animate([{ ...displaced(centre, spot), opacity: 0 }, AT_REST], {
      ...timing,
      delay: (order / cards.length) * timing.duration * 0.6,
      fill: "backwards",
    }),
  );
}

function* popBubbles(before, after, timing) {
  for (const [seat, { bubble }] of after.seats) {
    if (bubble && bubble.textContent !== before.seats.get(seat)?.bubble?.textContent) {
      yield bubble.animate({ scale: [0.5, 1], opacity: [0, 1] }, timing);
    }
  }
}

/** Points just won rise into the score. Nothing waits for them. */
function showGains(before, after, table, duration) {
  if (before.hand !== after.hand || after.action !== before.action + 1) return;
  const corner = table.getBoundingClientRect();
  after.scores.forEach(({ points, x, y }, side) => {
    const gain = points - before.scores[side].points;
    if (gain <= 0) return;
    const label = Object.assign(document.createElement("span"), { className: "score-gain", ariaHidden: "true" });
    label.textContent = `+${gain}`;
    label.style.right = `${corner.right - x - 16}px`;
    label.style.top = `${y - corner.top}px`;
    table.append(label);
    const path = { translate: ["0 3rem", "0 1.6rem", "0 1.4rem", "0 0"], opacity: [0, 1, 1, 0] };
    label.animate(path, duration * 4).onfinish = () => label.remove();
  });
}
