"""What a `PythonLine` runs, in the bot's folder: `python -m arena.seats.child PLUGIN`, or
`python -m arena.seats.child FILE NAME-IN-ERRORS`.

It writes a frame that is empty or says why the bot does not load. Then it answers the messages that
a bot that dials in gets, one to a frame. It loads no gRPC, since a class's bots run side by side.
"""

import asyncio
import contextlib
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from queue import SimpleQueue
from typing import BinaryIO

from arena.errors import ArenaError
from arena.protocol import convert
from arena.protocol.v1.arena_pb2 import ConnectRequest, ConnectResponse
from arena.sdk.answering import answer_call
from arena.sdk.bot import Bot, answer
from arena.sdk.loading import load_file, load_house_bot
from arena.sdk.thinking import Thinker, is_async

SIZE_BYTES = 4

_Calls = Iterator[ConnectResponse]


def framed(data: bytes) -> bytes:
    return len(data).to_bytes(SIZE_BYTES) + data


def _calls_from(parent: BinaryIO) -> Iterator[ConnectResponse]:
    """The pipe closes however the parent ends, and we end too, with any workers of the bot's."""
    while size := parent.read(SIZE_BYTES):
        yield ConnectResponse.FromString(parent.read(int.from_bytes(size)))
    if sys.platform != "win32":
        with contextlib.suppress(ProcessLookupError):
            os.killpg(os.getpid(), signal.SIGKILL)
    os._exit(0)


def _watched(calls: _Calls) -> _Calls:
    """Read by a thread, which sees the pipe close even while the bot is stuck."""
    waiting: SimpleQueue[ConnectResponse] = SimpleQueue()

    def listen() -> None:
        for call in calls:
            waiting.put(call)

    threading.Thread(target=listen, daemon=True).start()
    return iter(waiting.get, None)


def _answer_in_order(bot: Bot, calls: _Calls, send: Callable[[ConnectRequest], None]) -> None:
    """Most bots do one thing at a time, and are quicker with no event loop in their way."""
    version = bot.description.version
    for call in calls:
        if call.HasField("decide"):
            moves = [answer(bot, convert.read_turn(turn)) for turn in call.decide.turns]
            decided = convert.decide_response(moves, version)
            send(ConnectRequest(call_id=call.call_id, decide=decided))
        else:
            send(asyncio.run(answer_call(Thinker(bot), call)))


async def _answer_at_once(bot: Bot, calls: _Calls, send: Callable[[ConnectRequest], None]) -> None:
    thinker, loop = Thinker(bot), asyncio.get_running_loop()

    async def work_on(call: ConnectResponse) -> None:
        send(await answer_call(thinker, call))

    async with asyncio.TaskGroup() as working:
        while True:
            working.create_task(work_on(await loop.run_in_executor(None, next, calls)))


def main(source: str, shown: str | None = None) -> None:
    # The bot must not get at our two pipes: what it prints goes to standard error.
    parent, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    # On Linux the kernel ends us with our parent, and a turn is spared a change of threads.
    calls = _calls_from(parent) if sys.platform == "linux" else _watched(_calls_from(parent))

    def write(data: bytes) -> None:
        replies.write(framed(data))
        replies.flush()

    def send(reply: ConnectRequest) -> None:
        write(reply.SerializeToString())

    try:
        bot = load_house_bot(source) if shown is None else load_file(Path(source), shown)
    except ArenaError as error:
        write(str(error).encode(errors="replace"))
        return
    write(b"")
    if bot.max_calls == 1 and bot.notify is None and not is_async(bot.decide):
        _answer_in_order(bot, calls, send)
    else:
        asyncio.run(_answer_at_once(bot, calls, send))


if __name__ == "__main__":
    arguments, sys.argv[1:] = sys.argv[1:], []
    try:
        with contextlib.suppress(BrokenPipeError):
            main(*arguments)
    except BaseException as error:
        sys.excepthook(type(error), error, error.__traceback__)
    # A thread that is stuck in the bot's code would hold up an ordinary exit.
    os._exit(1)
