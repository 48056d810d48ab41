// A bot for Truco and Tute. Start by changing `decide`. The files in protos/ explain every field.

import { createHash, timingSafeEqual } from "node:crypto";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import grpc from "@grpc/grpc-js";
import protoLoader from "@grpc/proto-loader";
import { stayConnected } from "./dial.js";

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

function playTute({ tute, cards, hand, legal_actions: legal }) {
  const words = legal.filter((action) => !cards.includes(action));
  if (words.length > 0) return { action: words.includes("tute") ? "tute" : words[0] };

  const beats = (card, other) =>
    card.at(-1) === other.at(-1)
      ? tuteStrength(card) > tuteStrength(other)
      : card.at(-1) === tute.trump;
  const cheapestFirst = [...legal].sort((a, b) => tuteStrength(a) - tuteStrength(b));
  if (hand.trick.length > 0) {
    const winning = hand.trick.reduce((best, card) => (beats(card, best) ? card : best));
    const winner = cheapestFirst.find((card) => beats(card, winning));
    if (winner) return { action: winner, note: "it is winning the trick" };
  }
  return { action: cheapestFirst[0] };
}

// The rest speaks gRPC: with a token the bot dials in, and without one it waits to be called.

const sha256 = (data) => createHash("sha256").update(data).digest();
const SECRET = process.env.ARENA_BOT_SECRET?.trim();
// It changes with this file, so a site keeps each version's results apart.
const VERSION = sha256(readFileSync(new URL(import.meta.url))).toString("hex", 0, 4);

function describe() {
  const owner = process.env.ARENA_BOT_OWNER || OWNER;
  return { name: NAME, version: VERSION, owner, variants: ["truco", "tute"] };
}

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

async function answerAll({ turns }) {
  return { moves: await Promise.all(turns.map(answer)), version: VERSION };
}

function guarded(method) {
  return async (call, reply) => {
    const [given = ""] = call.metadata.get("x-arena-secret");
    // Hashes are compared because timingSafeEqual needs equal lengths.
    if (SECRET && !timingSafeEqual(sha256(given), sha256(SECRET))) {
      const details = "x-arena-secret is not this bot's secret";
      reply({ code: grpc.status.UNAUTHENTICATED, details });
    } else {
      reply(null, await method(call.request));
    }
  };
}

const definition = protoLoader.loadSync("arena/protocol/v1/arena.proto", {
  includeDirs: [fileURLToPath(new URL("protos", import.meta.url))],
  keepCase: true,
  defaults: true,
  longs: Number,
});
const { ArenaService, BotService } = grpc.loadPackageDefinition(definition).arena.protocol.v1;

function serve() {
  const server = new grpc.Server();
  const methods = { Describe: guarded(describe), Decide: guarded(answerAll) };
  server.addService(BotService.service, methods);
  const host = (process.env.HOST || "127.0.0.1").replace(/^[^[]*:.*$/, "[$&]");
  const address = `${host}:${process.env.PORT || 50051}`;
  server.bindAsync(address, grpc.ServerCredentials.createInsecure(), (error, port) => {
    if (error) {
      console.error(`Cannot listen on ${address}: set HOST or PORT. ${error.message}`);
      process.exit(1);
    }
    console.log(`Serving ${NAME} ${VERSION} on ${host}:${port}`);
  });
}

for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(0));
if (process.env.ARENA_BOT_TOKEN) stayConnected(ArenaService, { describe, decide: answerAll });
else serve();
