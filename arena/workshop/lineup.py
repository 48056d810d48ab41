"""Getting the bots that an operator named ready to play, with each failure put in its place."""

import asyncio
import contextlib
from collections.abc import Awaitable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import TypeVar

from arena.errors import ArenaError
from arena.games import Variant
from arena.protocol.messages import Description
from arena.referee.ports import Bot
from arena.seats.opening import BotOpener, parse_seat

T = TypeVar("T")


class Unfit(ArenaError):
    """The bot answers, and says that it does not play this variant."""


@contextlib.contextmanager
def placed(place: str) -> Iterator[None]:
    try:
        yield
    except ArenaError as error:
        error.args = (f"{place}: {error}",)
        raise


async def all_or_first_error(jobs: Iterable[Awaitable[T]]) -> list[T]:
    """Like `asyncio.gather`, but a failure stops the others."""
    tasks = [asyncio.ensure_future(job) for job in jobs]
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def open_lineup(
    opener: BotOpener, seats: Mapping[str, str], folder: Path = Path()
) -> list[Bot]:
    """Open every SEAT side by side. `seats` is keyed by the place to name in an error."""
    sources = {}
    for place, text in seats.items():
        with placed(place):
            sources[place] = parse_seat(text, folder)

    async def open_one(place: str) -> Bot:
        with placed(place):
            return await opener.open(sources[place])

    return await all_or_first_error(map(open_one, sources))


async def wake_for(variant: Variant, bot: Bot, place: str) -> Description:
    with placed(place):
        description = await bot.wake()
        if not description.plays(variant):
            raise Unfit(f"this bot {description.why_not(variant)}")
    return description
