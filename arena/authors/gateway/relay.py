"""A `BotService` on an internal address that passes each call down a bot's stream."""

import asyncio
import itertools
from typing import Any

import grpc

from arena.errors import Phrase
from arena.protocol.messages import SECRET_METADATA
from arena.protocol.v1 import bot_pb2_grpc
from arena.protocol.v1.arena_pb2 import ConnectRequest, ConnectResponse

_CALL_IDS = 2**32 - 1


class Link:
    """The calls that are on their way to one dialled-in bot, or waiting for its answer."""

    def __init__(self) -> None:
        self._ids = itertools.count()
        self._unsent: dict[int, ConnectResponse] = {}
        self._waiting: dict[int, asyncio.Future[ConnectRequest | None]] = {}
        self._has_unsent = asyncio.Event()

    async def call(self, kind: str, request: Any) -> ConnectRequest | None:
        """The bot's answer, or None if its stream ended first."""
        call_id = next(self._ids) % _CALL_IDS + 1
        self._unsent[call_id] = ConnectResponse(call_id=call_id, **{kind: request})
        self._waiting[call_id] = asyncio.get_running_loop().create_future()
        self._has_unsent.set()
        try:
            return await self._waiting[call_id]
        finally:
            # A call that has expired is dropped, so a bot that does not read cannot pile them up.
            self._unsent.pop(call_id, None)
            del self._waiting[call_id]

    async def next_call(self) -> ConnectResponse:
        while not self._unsent:
            self._has_unsent.clear()
            await self._has_unsent.wait()
        return self._unsent.pop(next(iter(self._unsent)))

    def take(self, answer: ConnectRequest) -> bool:
        """False if no call is waiting for this."""
        waiting = self._waiting.get(answer.call_id)
        if waiting is None or waiting.done():
            return False
        waiting.set_result(answer)
        return True

    def close(self) -> None:
        for waiting in self._waiting.values():
            if not waiting.done():
                waiting.set_result(None)


class Relay(bot_pb2_grpc.BotServiceServicer):
    def __init__(self) -> None:
        self.links: dict[str, Link] = {}
        """By the secret that the bot's calls carry."""

    async def Describe(self, request: Any, context: Any) -> Any:
        return await self._pass_on("describe", request, context)

    async def Decide(self, request: Any, context: Any) -> Any:
        return await self._pass_on("decide", request, context)

    async def Notify(self, request: Any, context: Any) -> Any:
        return await self._pass_on("notify", request, context)

    async def _pass_on(self, kind: str, request: Any, context: Any) -> Any:
        link = self.links.get(dict(context.invocation_metadata()).get(SECRET_METADATA, ""))
        answer = None if link is None else await link.call(kind, request)
        if answer is None:
            # The caller tries again until the turn's time is up, which finds a new stream.
            await context.abort(grpc.StatusCode.UNAVAILABLE, str(Phrase("it is not dialled in")))
        elif answer.HasField("unimplemented"):
            cause = Phrase("the bot takes no %(kind)s calls", kind=kind)
            await context.abort(grpc.StatusCode.UNIMPLEMENTED, str(cause))
        elif answer.WhichOneof("answer") != kind:
            cause = Phrase("the answer to a %(kind)s holds no %(kind)s", kind=kind)
            await context.abort(grpc.StatusCode.UNKNOWN, str(cause))
        return getattr(answer, kind)
