"""A gRPC connection to one bot, dialled when there is something to say and again when it drops."""

import asyncio
import contextlib
import re
from collections.abc import Awaitable, Callable
from typing import Any, Literal, Protocol

import grpc

from arena.errors import ArenaError, Phrase
from arena.protocol.messages import MAX_NOTE_CHARS, MAX_REPLY_BYTES, SECRET_METADATA, printable
from arena.protocol.transport import KEEPALIVE, NO_STATISTICS, PINNED_NAME
from arena.protocol.v1.bot_pb2_grpc import BotServiceStub
from arena.seats.addresses import Target

Locate = Callable[[], Awaitable[Target]]
"""Says where to dial. It is asked before every connection, and may raise `ArenaError`."""

Failure = Literal["unreachable", "silent", "unimplemented", "unauthenticated", "error"]

_Code = grpc.StatusCode
# How a connection that is cut in the middle of a call shows, besides as UNAVAILABLE.
_CUT_OFF = re.compile("Stream removed|RST_STREAM|Socket closed|GOAWAY")
# A connection that has died on the way looks just like a bot that is silent.
_DIAL_AGAIN = ("unreachable", "unauthenticated", "silent")
_CONNECTING = (grpc.ChannelConnectivity.IDLE, grpc.ChannelConnectivity.CONNECTING)
_PREPARE_SECONDS = 1.0
_OPTIONS = (
    ("grpc.enable_http_proxy", 0),
    # With the shared pool, even a new channel inherits the back-off of a bot that has restarted.
    ("grpc.use_local_subchannel_pool", 1),
    ("grpc.max_receive_message_length", MAX_REPLY_BYTES),
    ("grpc.enable_retries", 0),
    NO_STATISTICS,
    # A quiet connection is given up before a router forgets it.
    ("grpc.client_idle_timeout_ms", 30_000),
)
# An ordinary gRPC server hangs up on a client that pings between calls, or within five minutes.
_POLITE_KEEPALIVE = (
    ("grpc.keepalive_time_ms", 330_000),
    # On Linux this is also how long what we send may go unacknowledged by the bot's machine.
    ("grpc.keepalive_timeout_ms", 10_000),
    # A bot with one thread answers no ping while it thinks.
    ("grpc.http2.ping_timeout_ms", 600_000),
)


class CallFailed(ArenaError):
    def __init__(self, failure: Failure, cause: str) -> None:
        super().__init__(printable(cause, MAX_NOTE_CHARS))
        self.failure = failure


class Link(Protocol):
    """What carries the protocol's calls to one bot: a `Line`, or the pipes of its process."""

    @property
    def connected(self) -> bool: ...

    async def call(self, method: str, request: Any, seconds: float) -> Any: ...

    async def prepare(self) -> None: ...

    def dial_afresh(self) -> None: ...

    async def hang_up(self) -> None: ...


class _Connection:
    def __init__(self, target: Target, secret: str | None) -> None:
        if secret:
            target.require_fit_for_secrets()
        self.channel = _channel_to(target)
        self.stub = BotServiceStub(self.channel)
        self.metadata = ((SECRET_METADATA, secret),) if secret else None
        self.users = 0
        self.is_flowing = False
        """It has answered, and has had calls in flight ever since, which a break would fail."""

    @property
    def is_up(self) -> bool:
        return self.channel.get_state() == grpc.ChannelConnectivity.READY


def _channel_to(target: Target) -> grpc.aio.Channel:
    if target.relay_key is not None:
        private_key, certificate = target.relay_key
        credentials = grpc.ssl_channel_credentials(certificate, private_key, certificate)
        ours = [*_OPTIONS, *KEEPALIVE, ("grpc.default_authority", PINNED_NAME)]
        return grpc.aio.secure_channel(target.grpc_name, credentials, ours)
    options = [*_OPTIONS, *_POLITE_KEEPALIVE, ("grpc.default_authority", target.address.authority)]
    if target.address.tls:
        return grpc.aio.secure_channel(target.grpc_name, grpc.ssl_channel_credentials(), options)
    return grpc.aio.insecure_channel(target.grpc_name, options)


class Line:
    def __init__(self, locate: Locate, secret: str | None = None) -> None:
        self._locate = locate
        self._secret = secret
        self._connection: _Connection | None = None
        # With those that take no new calls, but still have some in flight.
        self._open: set[_Connection] = set()
        self._closing: set[asyncio.Task[None]] = set()

    @property
    def connected(self) -> bool:
        return any(connection.is_up for connection in self._open)

    async def call(self, method: str, request: Any, seconds: float) -> Any:
        """One try, with no waiting for a bot that is down. Raises `CallFailed`."""
        connection = self._connection or await self._dial()
        connection.users += 1
        try:
            send = getattr(connection.stub, method)
            response = await send(request, timeout=seconds, metadata=connection.metadata)
            connection.is_flowing = True
        except grpc.aio.AioRpcError as error:
            failed = _explain(error, connection.is_up)
            if failed.failure in _DIAL_AGAIN and self._connection is connection:
                # Left open, it would go on redialling an address that may have moved.
                self._connection = None
            raise failed from None
        finally:
            await self._let_go(connection)
        if response is None:
            raise CallFailed(
                "error", Phrase("the reply is not a %(method)sResponse", method=method)
            )
        return response

    async def prepare(self) -> None:
        """Connect, so that no call's time is spent on that. A failure is left for the call."""
        if (connection := self._connection) and (connection.is_flowing or connection.is_up):
            return
        with contextlib.suppress(CallFailed, TimeoutError):
            connection = self._connection or await self._dial()
            connection.users += 1
            try:
                deadline = asyncio.get_running_loop().time() + _PREPARE_SECONDS
                while (state := connection.channel.get_state(try_to_connect=True)) in _CONNECTING:
                    async with asyncio.timeout_at(deadline):
                        await connection.channel.wait_for_state_change(state)
            finally:
                await self._let_go(connection)

    def dial_afresh(self) -> None:
        """Calls in flight finish; the next one dials again."""
        connection, self._connection = self._connection, None
        if connection is not None and connection.users == 0:
            self._open.discard(connection)
            self._closing.add(closing := asyncio.create_task(connection.channel.close()))
            closing.add_done_callback(self._closing.discard)

    async def hang_up(self) -> None:
        self.dial_afresh()
        await asyncio.gather(*self._closing)

    async def _let_go(self, connection: _Connection) -> None:
        connection.users -= 1
        connection.is_flowing &= connection.users > 0
        if connection is not self._connection and connection.users == 0:
            self._open.discard(connection)
            await connection.channel.close()

    async def _dial(self) -> _Connection:
        try:
            target = await self._locate()
            # Another call may have dialled while this one was looking the address up.
            if self._connection is None:
                self._connection = _Connection(target, target.secret or self._secret)
                self._open.add(self._connection)
        except ArenaError as error:
            raise CallFailed("unreachable", str(error)) from None
        return self._connection


def _explain(error: grpc.aio.AioRpcError, connected: bool) -> CallFailed:
    code, details = error.code(), error.details() or ""
    # The same words also come with other codes, such as those for a deadline or a huge reply.
    cut_off = code in (_Code.UNKNOWN, _Code.INTERNAL) and _CUT_OFF.search(details)
    if code in (_Code.UNAVAILABLE, _Code.CANCELLED) or cut_off:
        return CallFailed("unreachable", _why_unreachable(details))
    if code == _Code.DEADLINE_EXCEEDED:
        if connected:
            return CallFailed("silent", Phrase("it is connected, but did not answer"))
        return CallFailed("unreachable", Phrase("the connection was neither made nor refused"))
    if code == _Code.RESOURCE_EXHAUSTED and "larger than max" in details:
        too_big = Phrase("the reply is over the limit of %(kib)s KiB", kib=MAX_REPLY_BYTES // 1024)
        return CallFailed("error", too_big)
    cause = Phrase(
        "it answered with the gRPC status %(status)s: %(cause)s", status=code.name, cause=details
    )
    if code == _Code.UNIMPLEMENTED:
        return CallFailed("unimplemented", cause)
    if code in (_Code.UNAUTHENTICATED, _Code.PERMISSION_DENIED):
        return CallFailed("unauthenticated", cause)
    return CallFailed("error", cause)


def _why_unreachable(details: str) -> str:
    if "Connection refused" in details:
        return Phrase("the connection was refused: nothing is listening on that port")
    cause = details.rpartition("last error: ")[2]
    if re.search("ssl|tls|handshake|certificate|peer name|verification", details, re.IGNORECASE):
        return Phrase("TLS failed: %(cause)s", cause=cause)
    return Phrase("the connection was lost: %(cause)s", cause=cause)
