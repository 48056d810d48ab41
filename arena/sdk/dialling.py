"""Dialling in to an arena, for a bot that has no public address."""

import asyncio
import random
from collections.abc import AsyncIterator, Callable

import grpc

from arena.errors import ArenaError
from arena.protocol.messages import MAX_NOTE_CHARS, printable
from arena.protocol.v1.arena_pb2 import ConnectRequest, ConnectResponse, Unimplemented
from arena.protocol.v1.arena_pb2_grpc import ArenaServiceStub
from arena.sdk.answering import answer_call
from arena.sdk.bot import Bot, report
from arena.sdk.channels import NotReached, Tls, open_channel
from arena.sdk.thinking import Thinker

_FIRST_PAUSE_SECONDS = 0.1
_LONGEST_PAUSE_SECONDS = 5.0
_STEADY_SECONDS = 5.0
_FINAL = (grpc.StatusCode.UNAUTHENTICATED, grpc.StatusCode.ABORTED)


async def stay_connected(
    bot: Bot,
    authority: str,
    token: str,
    tls: Tls | None,
    say: Callable[[str], None],
) -> None:
    """Answer the arena at `host:port` for ever, dialling again whenever the connection drops.

    Raises `ArenaError` when dialling again could not help. `say` hears of each change.
    """
    thinker, loop = Thinker(bot), asyncio.get_running_loop()
    pause, last_said = _FIRST_PAUSE_SECONDS, ""

    def tell(news: str) -> None:
        nonlocal last_said
        if news != last_said:
            say(last_said := news)

    try:
        while True:
            began = loop.time()
            try:
                await _converse(thinker, authority, token, tls, tell)
                cause = "the arena closed the connection"
            except NotReached as error:
                cause = printable(str(error), MAX_NOTE_CHARS)
            except grpc.aio.AioRpcError as error:
                cause = _cause_of(error, tls is not None)
                if error.code() in _FINAL or error.code() == grpc.StatusCode.UNIMPLEMENTED:
                    raise ArenaError(f"{authority}: {cause}") from None
            tell(f"Not connected to {authority}: {cause}. Trying again.")
            steady = loop.time() - began > _STEADY_SECONDS
            pause = _FIRST_PAUSE_SECONDS if steady else min(pause * 2, _LONGEST_PAUSE_SECONDS)
            # After an outage, a whole classroom should not dial at the same instant.
            await asyncio.sleep(pause * random.uniform(0.5, 1))
    finally:
        thinker.close()


async def _converse(
    thinker: Thinker,
    authority: str,
    token: str,
    tls: Tls | None,
    tell: Callable[[str], None],
) -> None:
    answers: asyncio.Queue[ConnectRequest | None] = asyncio.Queue()
    working: set[asyncio.Task[None]] = set()

    async def outgoing() -> AsyncIterator[ConnectRequest]:
        while (answer := await answers.get()) is not None:
            yield answer

    async def work_on(call: ConnectResponse) -> None:
        try:
            answers.put_nowait(await answer_call(thinker, call))
        except ValueError as error:
            report(error)
            answers.put_nowait(ConnectRequest(call_id=call.call_id, unimplemented=Unimplemented()))

    async with await open_channel(authority, tls) as channel:
        metadata = (("authorization", f"Bearer {token}"),)
        try:
            async for call in ArenaServiceStub(channel).Connect(outgoing(), metadata=metadata):
                if call.HasField("welcome"):
                    name = printable(call.welcome.name, MAX_NOTE_CHARS)
                    tell(f"Connected to {authority} as {name}.")
                elif call.call_id:
                    task = asyncio.create_task(work_on(call))
                    working.add(task)
                    task.add_done_callback(working.discard)
        finally:
            # Left waiting, gRPC's reader of the answers would be reported when it is collected.
            answers.put_nowait(None)
            for task in working:
                task.cancel()


def _cause_of(error: grpc.aio.AioRpcError, uses_tls: bool) -> str:
    details = printable((error.details() or "").rpartition("last error: ")[2], MAX_NOTE_CHARS)
    if error.code() == grpc.StatusCode.UNIMPLEMENTED:
        return "this gRPC server is not an arena: use the address on your bot's page"
    if error.code() != grpc.StatusCode.UNAVAILABLE:
        return details
    if "Connection refused" in details:
        return "nothing is listening there"
    if "resolv" in details.lower() or "lookup" in details.lower():
        return "the host name does not resolve"
    if "failed to connect" not in (error.details() or ""):
        return "the connection was lost"
    if "certificate" in details.lower() or "peer name" in details.lower():
        return f"its certificate is not trusted, see --pin and --ca-file ({details})"
    other_way = "without tls://" if uses_tls else "with tls:// and --pin"
    return f"it may be the site's port and not the bots', or need dialling {other_way} ({details})"
