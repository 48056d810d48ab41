"""Two bots that choose at random, served by the SDK from one process, and a league between them.

The league benchmarks run this file as that process.
"""

import asyncio
import contextlib
import sqlite3
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from arena.sdk import Bot, Turn
from arena.sdk.server import serving

BOTS = 2
ARENA = [sys.executable, "-m", "arena"]
RASH = {"mazo", "falta-envido"}
"""Sound players seldom choose these. With them a random match has half the actions."""

_PLAYED = """
    SELECT count(finished_at), (max(finished_at) - min(started_at)) / 1000.0,
        (SELECT count(*) FROM entry), (SELECT count(fault) FROM entry)
    FROM "match"
"""


class Played(NamedTuple):
    matches: int
    seconds: float
    """From the first deal to the last result."""
    actions: int
    faults: int


@contextlib.contextmanager
def announcing(command: Sequence[object]) -> Iterator[tuple[subprocess.Popen[str], str]]:
    """A process for the length of the block, with the first line that it prints."""
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as process:
        try:
            if not (line := process.stdout.readline()):
                sys.exit(f"{' '.join(map(str, command))} did not start")
            yield process, line.strip()
        finally:
            process.terminate()


@contextlib.contextmanager
def cheap_bots(*, max_batch: int, max_calls: int, rash: bool = False) -> Iterator[list[str]]:
    """Yields their addresses. The limits are each bot's."""
    with announcing([sys.executable, __file__, max_batch, max_calls, int(rash)]) as (_, addresses):
        yield addresses.split()


def league_command(
    folder: Path, addresses: Sequence[str], matches: int, variant: str = "truco-2p-15"
) -> list[str]:
    """`arena league run`, with every default, on the store `data` in the folder."""
    entrants = ", ".join(f'{{name = "bot {n}", bot = "{at}"}}' for n, at in enumerate(addresses))
    league = folder / "league.toml"
    league.write_text(
        f'name = "Cheap"\nvariant = "{variant}"\n'
        f"matches_per_fixture = {matches}\nentrants = [{entrants}]\n"
    )
    return [*ARENA, "league", "run", str(league), "--json", "--data", str(folder / "data")]


def played_in(folder: Path, matches: int) -> Played:
    """What the store holds, which must be the whole league with no default played in it."""
    with contextlib.closing(sqlite3.connect(folder / "data" / "arena.sqlite3")) as store:
        played = Played(*store.execute(_PLAYED).fetchone())
    if played.matches != matches or played.faults:
        sys.exit(f"The league of {matches} matches did not go well: {played}")
    return played


async def serve(max_batch: int, max_calls: int, rash: int) -> None:
    def decide(turn: Turn) -> str:
        choices = [action for action in turn.legal_actions if rash or action not in RASH]
        return choices[turn.luck % 8191 % len(choices)]

    bot = Bot(decide, max_batch=max_batch, max_calls=max_calls, instant=True)
    async with contextlib.AsyncExitStack() as stack:
        ports = [await stack.enter_async_context(serving(bot, "127.0.0.1", 0)) for _ in range(BOTS)]
        print(*(f"127.0.0.1:{port}" for port in ports), flush=True)
        await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(serve(*map(int, sys.argv[1:])))
