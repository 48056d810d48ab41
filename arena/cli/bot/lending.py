"""Running a bot in this command, for an arena that calls it or that it dials."""

import asyncio
import contextlib
import os
import sys
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any, NoReturn

from msgspec.structs import replace

from arena.cli import output
from arena.errors import ArenaError
from arena.games import VARIANTS
from arena.protocol.messages import Move, Turn
from arena.sdk import Bot
from arena.sdk.loading import load_file, load_house_bot
from arena.seats.addresses import Address
from arena.seats.opening import bot_opener, parse_seat
from arena.seats.process import Launcher
from arena.seats.programs.building import build
from arena.seats.programs.recipes import PYTHON_FILE, Recipe
from arena.seats.programs.running import Program
from arena.workshop.checking.situations import match_opening

_WARM_UP_MS = 2000


def lend(seat: str, wake_seconds: float, work: Callable[[Bot], Awaitable[None]]) -> NoReturn:
    """Hand the bot to `work`, and exit when that ends or at Ctrl-C."""
    source, status = parse_seat(seat), 0
    if isinstance(source, Address):
        raise ArenaError(f"{seat} is an address: give the bot's file, folder or exec:COMMAND")
    if isinstance(source, Recipe) and source.run:
        job = _lend_program(source, wake_seconds, work)
    else:
        # Before the event loop starts, as a file may run one of its own while it loads.
        job = _lend_python(_load(source), work)
    try:
        with contextlib.suppress(KeyboardInterrupt):
            asyncio.run(job)
    except ArenaError as error:
        output.warn(str(error))
        status = 1
    sys.stdout.flush()
    # A thread that is stuck in the bot's code would hold up an ordinary exit.
    os._exit(status)


def _load(source: str | Path | Recipe) -> Bot:
    claims: dict[str, Any] = {}
    if isinstance(source, str):
        return load_house_bot(source)
    if isinstance(source, Recipe):
        asyncio.run(build(source, Launcher()))
        claims, source = source.claims, source.folder / PYTHON_FILE
    file = source.resolve()
    os.chdir(file.parent)
    return replace(load_file(file, str(source)), **claims)


async def _lend_python(bot: Bot, work: Callable[[Bot], Awaitable[None]]) -> None:
    await work(bot)


async def _lend_program(
    recipe: Recipe, wake_seconds: float, work: Callable[[Bot], Awaitable[None]]
) -> None:
    async with bot_opener(wake_seconds) as opener:
        program = await opener.start(recipe)
        assert isinstance(program, Program)
        said = program.description
        variant = next(name for name, each in VARIANTS.items() if said.plays(each))
        # The arena's clock does not stop for a start, so that is got over now.
        first = replace(match_opening(variant, 0)[0].turn, time_left_ms=_WARM_UP_MS)
        if (warmed := await program.decide(first)).fault:
            output.warn(f"on a trial turn of {variant}: {warmed.note}")

        async def decide(turn: Turn) -> Any:
            # A call that is given up must not leave the program half asked.
            answer = await asyncio.shield(program.decide(turn))
            if answer.fault:
                output.warn(f"turn {turn.turn_id}: {answer.note}")
                with contextlib.suppress(ArenaError):
                    await program.wake()
                return Move(turn.turn_id, error=answer.note)
            return answer.action, answer.note

        await work(Bot(decide, said.name, said.version, said.owner, said.variants))
