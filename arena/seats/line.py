"""A gRPC connection to one bot, dialled when there is something to say and again when it drops."""

import asyncio
import contextlib
import re
from collections.abc import Awaitable, Callable
from typing import Any, Literal

import grpc

from arena.errors import ArenaError
from arena.protocol.messages import MAX_NOTE_CHARS, MAX_REPLY_BYTES, SECRET_METADATA, printable
from arena.protocol.v1.bot_pb2_grpc import BotServiceStub
from arena.seats.addresses import Target

Locate = Callable[[], Awaitable[Target]]
"""Says where to dial. It is asked before every connection, and may raise `ArenaError`."""

Failure = Literal["unreachable", "silent", "unimplemented", "unauthenticated", "error"]

_Code = grpc.StatusCode
# How a connection that is cut in the middle of a call shows, besides as UNAVAILABLE.
_CUT_OFF = re.compile("Stream removed|RST_STREAM|Socket closed|GOAWAY")
_DIAL_AGAIN = ("unreachable", "unauthenticated")
_OPTIONS = (
    ("grpc.enable_http_proxy", 0),
    # With the shared pool, even a new channel inherits the back-off of a bot that has restarted.
    ("grpc.use_local_subchannel_pool", 1),
    ("grpc.max_receive_message_length", MAX_REPLY_BYTES),
    ("grpc.enable_retries", 0),
)


class CallFailed(ArenaError):
    def __init__(self, failure: Failure, cause: str) -> None:
        super().__init__(printable(cause, MAX_NOTE_CHARS))
        self.failure = failure


class _Connection:
    def __init__(self, target: Target, secret: str | None) -> None:
        options = [*_OPTIONS, ("grpc.default_authority", target.address.authority)]
        if target.address.tls:
            credentials = grpc.ssl_channel_credentials()
            self.channel = grpc.aio.secure_channel(target.grpc_name, credentials, options)
        else:
            self.channel = grpc.aio.insecure_channel(target.grpc_name, options)
        self.stub = BotServiceStub(self.channel)
        self.metadata = ((SECRET_METADATA, secret),) if secret else None
        self.calls = 0


class Line:
    def __init__(self, locate: Locate, secret: str | None = None) -> None:
        self._locate = locate
        self._secret = secret
        self._connection: _Connection | None = None
        self._closing: set[asyncio.Task[None]] = set()

    @property
    def connected(self) -> bool:
        connection = self._connection
        return connection is not None and (
            connection.channel.get_state() == grpc.ChannelConnectivity.READY
        )

    async def call(self, method: str, request: Any, seconds: float) -> Any:
        """One try, with no waiting for a bot that is down. Raises `CallFailed`."""
        connection = self._connection or await self._dial()
        connection.calls += 1
        try:
            send = getattr(connection.stub, method)
            response = await send(request, timeout=seconds, metadata=connection.metadata)
        except grpc.aio.AioRpcError as error:
            failed = _explain(error, self.connected)
            if failed.failure in _DIAL_AGAIN and self._connection is connection:
                # Left open, it would go on redialling an address that may have moved.
                self._connection = None
            raise failed from None
        finally:
            connection.calls -= 1
            if connection is not self._connection and connection.calls == 0:
                await connection.channel.close()
        if response is None:
            raise CallFailed("error", f"the reply is not a {method}Response")
        return response

    async def prepare(self) -> None:
        """Find out where to dial, so that no call's time is spent on that."""
        if self._connection is None:
            with contextlib.suppress(CallFailed):
                await self._dial()

    def dial_afresh(self) -> None:
        """Calls in flight finish; the next one dials again."""
        connection, self._connection = self._connection, None
        if connection is not None and connection.calls == 0:
            self._closing.add(closing := asyncio.create_task(connection.channel.close()))
            closing.add_done_callback(self._closing.discard)

    async def hang_up(self) -> None:
        self.dial_afresh()
        await asyncio.gather(*self._closing)

    async def _dial(self) -> _Connection:
        try:
            target = await self._locate()
        except ArenaError as error:
            raise CallFailed("unreachable", str(error)) from None
        # Another call may have dialled while this one was looking the address up.
        self._connection = self._connection or _Connection(target, target.secret or self._secret)
        return self._connection


def _explain(error: grpc.aio.AioRpcError, connected: bool) -> CallFailed:
    code, details = error.code(), error.details() or ""
    # The same words also come with other codes, such as those for a deadline or a huge reply.
    cut_off = code in (_Code.UNKNOWN, _Code.INTERNAL) and _CUT_OFF.search(details)
    if code in (_Code.UNAVAILABLE, _Code.CANCELLED) or cut_off:
        return CallFailed("unreachable", _why_unreachable(details))
    if code == _Code.DEADLINE_EXCEEDED:
        if connected:
            return CallFailed("silent", "it is connected, but did not answer")
        return CallFailed("unreachable", "the connection was neither made nor refused")
    if code == _Code.RESOURCE_EXHAUSTED and "larger than max" in details:
        return CallFailed("error", f"the reply is over the limit of {MAX_REPLY_BYTES // 1024} KiB")
    cause = f"it answered with the gRPC status {code.name}: {details}"
    if code == _Code.UNIMPLEMENTED:
        return CallFailed("unimplemented", cause)
    if code in (_Code.UNAUTHENTICATED, _Code.PERMISSION_DENIED):
        return CallFailed("unauthenticated", cause)
    return CallFailed("error", cause)


def _why_unreachable(details: str) -> str:
    if "Connection refused" in details:
        return "the connection was refused: nothing is listening on that port"
    if re.search("ssl|tls|handshake|certificate|peer name|verification", details, re.IGNORECASE):
        return f"TLS failed: {details.rpartition('last error: ')[2]}"
    return f"the connection was lost: {details.rpartition('last error: ')[2]}"
