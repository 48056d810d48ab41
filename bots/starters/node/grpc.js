// Speaking gRPC without the arena command: with a token the bot dials in, and without one it waits
// to be called. You need not change this.

import { createHash, timingSafeEqual } from "node:crypto";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import grpc from "@grpc/grpc-js";
import protoLoader from "@grpc/proto-loader";
import { stayConnected } from "./dial.js";

const sha256 = (data) => createHash("sha256").update(data).digest();
const SECRET = process.env.ARENA_BOT_SECRET?.trim();
// It changes with the bot's file, so a site keeps each version's results apart.
const VERSION = sha256(readFileSync(new URL("bot.js", import.meta.url))).toString("hex", 0, 4);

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

function serve(name, { describe, decide }) {
  const server = new grpc.Server();
  const methods = { Describe: guarded(describe), Decide: guarded(decide) };
  server.addService(BotService.service, methods);
  const host = (process.env.HOST || "127.0.0.1").replace(/^[^[]*:.*$/, "[$&]");
  const address = `${host}:${process.env.PORT || 50051}`;
  server.bindAsync(address, grpc.ServerCredentials.createInsecure(), (error, port) => {
    if (error) {
      console.error(`Cannot listen on ${address}: set HOST or PORT. ${error.message}`);
      process.exit(1);
    }
    console.log(`Serving ${name} ${VERSION} on ${host}:${port}`);
  });
}

export function speakGrpc({ name, owner, answer }) {
  owner = process.env.ARENA_BOT_OWNER || owner;
  const calls = {
    describe: () => ({ name, version: VERSION, owner, variants: ["truco", "tute", "brisca"] }),
    decide: async ({ turns }) => ({ moves: await Promise.all(turns.map(answer)), version: VERSION }),
  };
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(0));
  if (process.env.ARENA_BOT_TOKEN) stayConnected(ArenaService, calls);
  else serve(name, calls);
}
