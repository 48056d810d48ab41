"""The program that each worker of a `ThinkingPool` runs: `python -m arena.seats.thinker`.

It reads pickled jobs from standard input, and writes a pickled result for each.
"""

import os
import pickle
import sys
from functools import cache
from typing import BinaryIO, Literal

from arena.protocol.messages import Move, Turn
from arena.sdk import Advice
from arena.sdk.bot import answer, report
from arena.sdk.loading import load_house_bot

Job = Literal["decide", "advise"]
SIZE_BYTES = 4

_load = cache(load_house_bot)


def framed(value: object) -> bytes:
    data = pickle.dumps(value)
    return len(data).to_bytes(SIZE_BYTES) + data


def _do(job: Job, name: str, turn: Turn) -> Move | Advice:
    try:
        bot = _load(name)
        return bot.advise(turn) if job == "advise" and bot.advise else answer(bot, turn)
    except Exception as error:
        return Move(turn.turn_id, error=report(error))


def _work(jobs: BinaryIO, results: BinaryIO) -> None:
    # The pipe closes however the server ends, and that ends this loop.
    while size := jobs.read(SIZE_BYTES):
        results.write(framed(_do(*pickle.loads(jobs.read(int.from_bytes(size))))))
        results.flush()


if __name__ == "__main__":
    # What a bot prints goes to standard error, and not among the results.
    pipe = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    try:
        _work(sys.stdin.buffer, pipe)
    finally:
        os._exit(0)
