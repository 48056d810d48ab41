// A bot for Truco, Tute and Brisca. Start by changing `decide`. The files in protos/ explain every field.

import { createInterface } from "node:readline";

const NAME = "starter";
// Your account on the site. Nobody else can submit a bot that names you.
const OWNER = "";

// Returns one of `turn.legal_actions`, and if you like a note that only you will see. May be async.
function decide(turn) {
  return turn.truco ? playTruco(turn) : playTute(turn);
}

const rankOf = (card) => card.slice(0, -1);

// From the weakest. A card that is not named has the strength of its rank.
const TRUCO_ORDER = "4 5 6 7 10 11 12 1 2 3 7o 7e 1b 1e".split(" ");
const trucoStrength = (card) =>
  TRUCO_ORDER.indexOf(TRUCO_ORDER.includes(card) ? card : rankOf(card));

function playTruco({ truco, cards, hand, legal_actions: legal }) {
  const goodCount = truco.envido_count >= 27;
  const goodCards = cards.some((card) => trucoStrength(card) >= trucoStrength("3o"));

  if (truco.call) {
    const worthIt = truco.call.includes("envido") ? goodCount : goodCards;
    return { action: worthIt ? "quiero" : "no-quiero" };
  }
  if (goodCount && legal.includes("envido")) {
    return { action: "envido", note: `I have ${truco.envido_count}` };
  }
  if (goodCards && legal.includes("truco")) return { action: "truco" };

  const weakestFirst = [...cards].sort((a, b) => trucoStrength(a) - trucoStrength(b));
  const toBeat = Math.max(-1, ...hand.trick.map(trucoStrength));
  return { action: weakestFirst.find((card) => trucoStrength(card) > toBeat) ?? weakestFirst[0] };
}

const TUTE_ORDER = "2 4 5 6 7 10 11 12 3 1".split(" ");
const tuteStrength = (card) => TUTE_ORDER.indexOf(rankOf(card));

// Brisca's tricks are won in the same way, so this plays both.
function playTute({ tute, brisca, cards, hand, legal_actions: legal }) {
  const { trump } = tute ?? brisca;
  const words = legal.filter((action) => !cards.includes(action));
  if (words.length > 0) return { action: words.includes("tute") ? "tute" : words[0] };

  const beats = (card, other) =>
    card.at(-1) === other.at(-1)
      ? tuteStrength(card) > tuteStrength(other)
      : card.at(-1) === trump;
  const worth = (card) => tuteStrength(card) + (card.at(-1) === trump ? 10 : 0);
  const cheapestFirst = [...legal].sort((a, b) => worth(a) - worth(b));
  if (hand.trick.length === 0) return { action: cheapestFirst[0] };

  const winning = hand.trick.reduce((best, card) => (beats(card, best) ? card : best));
  const winners = cheapestFirst.filter((card) => beats(card, winning));
  // Take the trick with the best card of its suit, but spend a trump only on an ace or a three.
  const plain = winners.findLast((card) => card.at(-1) !== trump);
  if (plain) return { action: plain, note: "it is winning the trick" };
  if (winners.length > 0 && hand.trick.some((card) => ["1", "3"].includes(rankOf(card)))) {
    return { action: winners[0], note: "it is worth a trump" };
  }
  return { action: cheapestFirst[0] };
}

// The rest carries turns and moves.

async function answer(turn) {
  try {
    const choice = await decide(turn);
    const { action, note } = typeof choice === "string" ? { action: choice } : (choice ?? {});
    if (typeof action !== "string") throw new Error(`decide returned ${JSON.stringify(choice)}`);
    return { turn_id: turn.turn_id, action, note };
  } catch (error) {
    console.error(error);
    return { turn_id: turn.turn_id, error: String(error) };
  }
}

if (process.argv.includes("--lines")) {
  // As bot.toml runs it. Standard output is for moves alone.
  console.log = console.error;
  for await (const line of createInterface({ input: process.stdin })) {
    process.stdout.write(`${JSON.stringify(await answer(JSON.parse(line)))}\n`);
  }
} else {
  const { speakGrpc } = await import("./grpc.js");
  speakGrpc({ name: NAME, owner: OWNER, answer });
}
