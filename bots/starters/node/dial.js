// Dialling in to an arena, for a bot that has no public address. You need not change this.

import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import tls from "node:tls";
import grpc from "@grpc/grpc-js";

// The name in every arena's own certificate, which is trusted by its pin and not by its host.
const PINNED_NAME = "naipes-arena";
const FINAL = [grpc.status.UNAUTHENTICATED, grpc.status.ABORTED, grpc.status.UNIMPLEMENTED];
const OPTIONS = {
  "grpc.use_local_subchannel_pool": 1,
  "grpc.enable_http_proxy": 0,
  // Routers drop a connection without telling either end.
  "grpc.keepalive_time_ms": 10_000,
  "grpc.keepalive_timeout_ms": 10_000,
};

function quit(cause) {
  console.error(cause);
  process.exit(1);
}

function readSettings({ ARENA_BOT_ARENA = "", ARENA_BOT_PIN = "", ARENA_BOT_TOKEN = "" }) {
  const parts = /^(tls:\/\/)?((?:\[([\da-f:.]+)\]|([\w.-]+)):(\d+))$/i.exec(ARENA_BOT_ARENA.trim());
  if (!parts) quit("Set ARENA_BOT_ARENA as your bot's page does: HOST:PORT or tls://HOST:PORT.");
  const [, usesTls, authority, ipv6, name, port] = parts;
  const host = ipv6 ?? name;
  const pin = ARENA_BOT_PIN.trim().toLowerCase();
  if (!usesTls && (pin || !/^(localhost|::1|127(\.\d+){3})$/.test(host))) {
    quit(`The token needs TLS to reach ${authority}: copy the command from your bot's page.`);
  }
  return { usesTls, authority, host, port: Number(port), pin, token: ARENA_BOT_TOKEN.trim() };
}

// gRPC trusts certificates and not their hashes, so the arena's is fetched and compared first.
async function pinnedCertificate({ host, port, pin }) {
  const asking = { servername: PINNED_NAME, ALPNProtocols: ["h2"], rejectUnauthorized: false };
  const socket = tls.connect({ host, port, ...asking });
  try {
    await once(socket, "secureConnect", { signal: AbortSignal.timeout(5000) });
    const shown = new X509Certificate(socket.getPeerCertificate().raw);
    if (shown.fingerprint256.replaceAll(":", "").toLowerCase() !== pin) {
      throw new Error("its key is not the pinned one: compare ARENA_BOT_PIN with your bot's page");
    }
    return Buffer.from(shown.toString());
  } finally {
    socket.destroy();
  }
}

async function openClient(ArenaService, arena) {
  const target = `dns:///${arena.authority}`;
  if (!arena.usesTls) return new ArenaService(target, grpc.credentials.createInsecure(), OPTIONS);
  if (!arena.pin) return new ArenaService(target, grpc.credentials.createSsl(), OPTIONS);
  const credentials = grpc.credentials.createSsl(await pinnedCertificate(arena));
  const pinned = { ...OPTIONS, "grpc.ssl_target_name_override": PINNED_NAME };
  return new ArenaService(target, credentials, pinned);
}

async function converse(ArenaService, arena, methods, tell) {
  const client = await openClient(ArenaService, arena);
  const metadata = new grpc.Metadata();
  metadata.set("authorization", `Bearer ${arena.token}`);
  const stream = client.Connect(metadata);
  stream.on("data", async (message) => {
    if (message.welcome) return tell(`Connected to ${arena.authority} as ${message.welcome.name}.`);
    const kind = Object.keys(methods).find((name) => message[name]);
    const answer = kind ? { [kind]: await methods[kind](message[kind]) } : { unimplemented: {} };
    if (stream.writable) stream.write({ call_id: message.call_id, ...answer });
  });
  try {
    await new Promise((resolve, reject) => stream.on("status", resolve).on("error", reject));
  } finally {
    client.close();
  }
}

// Answers with `methods.describe` and `methods.decide` for ever, and dials again when it must.
export async function stayConnected(ArenaService, methods) {
  const arena = readSettings(process.env);
  let lastSaid;
  const tell = (news) => news !== lastSaid && console.log((lastSaid = news));
  for (let pause = 100; ; pause = Math.min(pause * 2, 5000)) {
    const began = Date.now();
    let cause = "the arena closed the connection";
    try {
      await converse(ArenaService, arena, methods, tell);
    } catch (error) {
      cause = error.details || error.message || error.code;
      if (FINAL.includes(error.code)) quit(`${arena.authority}: ${cause}`);
    }
    tell(`Not connected to ${arena.authority}: ${cause}. Trying again.`);
    if (Date.now() - began > 5000) pause = 100;
    // After an outage, a whole classroom should not dial at the same instant.
    await sleep(pause * (0.5 + Math.random() / 2));
  }
}
