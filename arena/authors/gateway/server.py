"""`ArenaService`: the port that bots dial."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from typing import Any

import grpc

from arena.authors.gateway import streams
from arena.authors.gateway.certificates import bot_port_credentials, relay_credentials
from arena.authors.gateway.relay import Link, Relay
from arena.authors.gateway.server_key import ServerKey, server_key
from arena.authors.gateway.streams import Forgotten, Stream
from arena.core.changes import bot_topic, wait_for_change
from arena.core.context import Arena
from arena.core.errors import Refused, TooMany, Unauthorized
from arena.errors import ArenaError, StorageError
from arena.protocol.messages import MAX_REPLY_BYTES
from arena.protocol.transport import ALLOW_KEEPALIVE, KEEPALIVE, is_loopback
from arena.protocol.v1 import arena_pb2_grpc, bot_pb2_grpc
from arena.protocol.v1.arena_pb2 import ConnectResponse, Welcome
from arena.seats.addresses import Address, parse_address
from arena.settings import Settings

_LOOK_AGAIN_SECONDS = 10.0
_CLOSE_AGAIN_SECONDS = 2.0
# Answers that come after their call has expired are normal. A stream of them is not.
_MAX_STRAY_ANSWERS = 1000
_STATUS = {
    Unauthorized: grpc.StatusCode.UNAUTHENTICATED,
    Forgotten: grpc.StatusCode.UNAVAILABLE,
    Refused: grpc.StatusCode.ABORTED,
    TooMany: grpc.StatusCode.RESOURCE_EXHAUSTED,
}
_OPTIONS = (
    ("grpc.so_reuseport", 0),
    ("grpc.max_receive_message_length", MAX_REPLY_BYTES),
    *KEEPALIVE,
    *ALLOW_KEEPALIVE,
    # A connection with no stream has shown no token.
    ("grpc.max_connection_idle_ms", 30_000),
)


class _Gateway(arena_pb2_grpc.ArenaServiceServicer):
    def __init__(self, arena: Arena, relay: Relay, relay_address: str) -> None:
        self._arena = arena
        self._relay = relay
        self._relay_address = relay_address
        self.closing: set[asyncio.Task[None]] = set()

    async def Connect(self, _: Any, context: Any) -> None:  # type: ignore[override]
        header = dict(context.invocation_metadata()).get("authorization", "")
        try:
            stream = await streams.admit_stream(self._arena, header.partition(" ")[2].strip())
            await self._hold(stream, context)
        except (Unauthorized, Forgotten, Refused, TooMany) as error:
            await context.abort(_STATUS[type(error)], str(error))
        except StorageError:
            await context.abort(grpc.StatusCode.UNAVAILABLE, "the arena cannot reach its store")

    async def _hold(self, stream: Stream, context: Any) -> None:
        link = self._relay.links[stream.secret] = Link()
        tasks: list[asyncio.Task[None]] = []
        try:
            await streams.open_stream(self._arena, stream, self._relay_address)
            await context.write(ConnectResponse(welcome=Welcome(name=stream.name)))
            jobs = _send_calls(link, context), _take_answers(link, context), self._watch(stream)
            tasks = [asyncio.create_task(job) for job in jobs]
            ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            for task in ended:
                # Anything else is the stream breaking under a read or a write.
                if isinstance(error := task.exception(), ArenaError):
                    raise error
        finally:
            for task in tasks:
                task.cancel()
            link.close()
            if self._relay.links.get(stream.secret) is link:
                del self._relay.links[stream.secret]
            # In a task of its own, since this one is cancelled when the bot hangs up.
            closing = asyncio.create_task(self._close(stream))
            self.closing.add(closing)
            closing.add_done_callback(self.closing.discard)

    async def _watch(self, stream: Stream) -> None:
        with self._arena.changes.listening(bot_topic(stream.bot_key)) as changed:
            while True:
                with contextlib.suppress(StorageError):
                    await streams.require_current(self._arena, stream)
                await wait_for_change(changed, _LOOK_AGAIN_SECONDS)

    async def _close(self, stream: Stream) -> None:
        while True:
            with contextlib.suppress(StorageError):
                return await streams.close_streams(self._arena, stream)
            await asyncio.sleep(_CLOSE_AGAIN_SECONDS)


async def _send_calls(link: Link, context: Any) -> None:
    while True:
        await context.write(await link.next_call())


async def _take_answers(link: Link, context: Any) -> None:
    strays = 0
    while (answer := await context.read()) is not grpc.aio.EOF:
        strays = 0 if link.take(answer) else strays + 1
        if strays > _MAX_STRAY_ANSWERS:
            raise TooMany("too many answers name no call: copy each call's call_id", 0)


@contextlib.asynccontextmanager
async def gateway(arena: Arena, host: str, port: int) -> AsyncIterator[int]:
    """Take bots' calls for the length of the block. Yields the port, which is chosen if it is 0."""
    own = await server_key(arena.database)
    credentials = bot_port_credentials(own, arena.settings)
    uses_tls = _needs_tls(arena.settings, host)
    inner = grpc.aio.server(options=ALLOW_KEEPALIVE)
    relay, outer = Relay(), grpc.aio.server(options=_OPTIONS)
    bot_pb2_grpc.add_BotServiceServicer_to_server(relay, inner)
    address = Address(host, port).authority
    try:
        if uses_tls:
            bound = outer.add_secure_port(address, credentials)
        else:
            bound = outer.add_insecure_port(address)
    except RuntimeError:
        raise ArenaError(
            f"cannot listen for bots on {address}: the port is in use, or not ours to take; "
            "choose another with --bot-port"
        ) from None
    arena.bot_lines.pin = own.pin if uses_tls else None
    relay_address = _bind_relay(inner, arena.settings.relay_host or _host_for_workers(arena), own)
    await arena.presence.relay_from(relay_address)
    servicer = _Gateway(arena, relay, relay_address)
    arena_pb2_grpc.add_ArenaServiceServicer_to_server(servicer, outer)
    await inner.start()
    await outer.start()
    try:
        yield bound
    finally:
        await outer.stop(None)
        await inner.stop(None)
        with contextlib.suppress(TimeoutError):
            closing = asyncio.gather(*servicer.closing, return_exceptions=True)
            await asyncio.wait_for(closing, _CLOSE_AGAIN_SECONDS)


def _host_for_workers(arena: Arena) -> str:
    direct = arena.database.direct
    return "127.0.0.1" if direct is None else direct.local_host()


def _bind_relay(server: grpc.aio.Server, host: str, own: ServerKey) -> str:
    try:
        port = server.add_secure_port(Address(host, 0).authority, relay_credentials(own))
    except RuntimeError:
        raise ArenaError(f"cannot listen for workers on {host}: see --relay-host") from None
    return Address(host, port).authority


def _needs_tls(settings: Settings, host: str) -> bool:
    if settings.bot_tls_cert is not None or not is_loopback(host):
        return True
    if settings.public_bot_address is None:
        return False
    # What passes connections on to loopback either ends TLS itself, or leaves that to us.
    told = parse_address(settings.public_bot_address)
    return not told.tls and not is_loopback(told.host)
