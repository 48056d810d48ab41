"""Serving a bot over gRPC, with health checks and reflection."""

import contextlib
import hmac
from collections.abc import AsyncIterator
from typing import Any

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from arena.errors import ArenaError
from arena.protocol import convert
from arena.protocol.messages import SECRET_METADATA
from arena.protocol.transport import NO_STATISTICS
from arena.protocol.v1 import bot_pb2, bot_pb2_grpc
from arena.sdk.bot import Bot
from arena.sdk.thinking import Thinker

_SERVICE = bot_pb2.DESCRIPTOR.services_by_name["BotService"].full_name


class _BotService(bot_pb2_grpc.BotServiceServicer):
    def __init__(self, thinker: Thinker, secret: str | None) -> None:
        self._thinker = thinker
        self._description = thinker.bot.description
        self._secret = secret.encode() if secret else None

    async def Describe(
        self, request: bot_pb2.DescribeRequest, context: Any
    ) -> bot_pb2.DescribeResponse:
        await self._admit(context)
        return convert.describe_response(self._description)

    async def Decide(self, request: bot_pb2.DecideRequest, context: Any) -> bot_pb2.DecideResponse:
        await self._admit(context)
        moves = await self._thinker.decide([convert.read_turn(turn) for turn in request.turns])
        return convert.decide_response(moves, self._description.version)

    async def Notify(self, request: bot_pb2.NotifyRequest, context: Any) -> bot_pb2.NotifyResponse:
        await self._admit(context)
        if self._thinker.bot.notify is None:
            await context.abort(grpc.StatusCode.UNIMPLEMENTED, "this bot takes no notices")
        notices = map(convert.read_notice, request.notices)
        await self._thinker.notify([notice for notice in notices if notice is not None])
        return bot_pb2.NotifyResponse()

    async def _admit(self, context: Any) -> None:
        if self._secret is None:
            return
        given = dict(context.invocation_metadata() or ()).get(SECRET_METADATA, "")
        if not hmac.compare_digest(given.encode(), self._secret):
            await context.abort(
                grpc.StatusCode.UNAUTHENTICATED, f"{SECRET_METADATA} is not this bot's secret"
            )


@contextlib.asynccontextmanager
async def serving(bot: Bot, host: str, port: int, secret: str | None = None) -> AsyncIterator[int]:
    """Serve for the length of the block. Yields the port, which is chosen if `port` is 0."""
    # Without this option a second bot on the port would silently share the first one's calls.
    server = grpc.aio.server(options=[("grpc.so_reuseport", 0), NO_STATISTICS])
    thinker = Thinker(bot)
    bot_pb2_grpc.add_BotServiceServicer_to_server(_BotService(thinker, secret), server)
    healthy = health.aio.HealthServicer()
    await healthy.set(_SERVICE, health_pb2.HealthCheckResponse.SERVING)
    health_pb2_grpc.add_HealthServicer_to_server(healthy, server)
    reflection.enable_server_reflection(
        [_SERVICE, health.SERVICE_NAME, reflection.SERVICE_NAME], server
    )
    address = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
    try:
        bound = server.add_insecure_port(address)
    except RuntimeError:
        raise ArenaError(
            f"cannot listen on {address}: the port is in use, or the host is not this machine"
        ) from None
    await server.start()
    try:
        yield bound
    finally:
        await server.stop(grace=1)
        thinker.close()
