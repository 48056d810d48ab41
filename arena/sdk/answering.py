"""Answering calls that come down a stream: from an arena that was dialled, or through a pipe."""

import asyncio
import contextlib

from arena.protocol import convert
from arena.protocol.v1.arena_pb2 import ConnectRequest, ConnectResponse, Unimplemented
from arena.protocol.v1.bot_pb2 import NotifyResponse
from arena.sdk.thinking import Thinker

_NOTIFY_SECONDS = 2.0


async def answer_call(thinker: Thinker, call: ConnectResponse) -> ConnectRequest:
    description, kind = thinker.bot.description, call.WhichOneof("call")
    if kind == "describe":
        return ConnectRequest(call_id=call.call_id, describe=convert.describe_response(description))
    if kind == "decide":
        moves = await thinker.decide([convert.read_turn(turn) for turn in call.decide.turns])
        decided = convert.decide_response(moves, description.version)
        return ConnectRequest(call_id=call.call_id, decide=decided)
    if kind == "notify" and thinker.bot.notify is not None:
        notices = map(convert.read_notice, call.notify.notices)
        # No deadline travels on the stream, so a slow function is cut loose here.
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_NOTIFY_SECONDS):
                await thinker.notify([notice for notice in notices if notice is not None])
        return ConnectRequest(call_id=call.call_id, notify=NotifyResponse())
    return ConnectRequest(call_id=call.call_id, unimplemented=Unimplemented())
