"""The house bots that this server has installed, opened when they are first needed."""

import asyncio
from functools import cache

from arena.errors import ArenaError
from arena.games import Variant
from arena.protocol.messages import Description
from arena.referee.ports import Bot
from arena.sdk.loading import house_bots, load_house_bot
from arena.seats.house import runs_inline
from arena.seats.opening import BotOpener
from arena.seats.pool import PooledBot, ThinkingPool, runs_in_pool

_WEAKEST_FIRST = ("random", "easy", "normal", "hard")
_DEFAULT_LEVEL = "easy"

_loaded = cache(load_house_bot)


@cache
def descriptions() -> dict[str, Description]:
    """Our own levels from the weakest, then other plugins. One that does not load is left out."""
    ours = [name for name in _WEAKEST_FIRST if name in house_bots()]
    found = {}
    for name in [*ours, *sorted(house_bots().keys() - ours)]:
        try:
            found[name] = _loaded(name).description
        except ArenaError:
            continue
    return found


def levels(variant: Variant | None = None) -> list[str]:
    """The house bots that play a variant, or all of them."""
    return [name for name, bot in descriptions().items() if variant is None or bot.plays(variant)]


def default_level(variant: Variant) -> str:
    able = levels(variant)
    return _DEFAULT_LEVEL if _DEFAULT_LEVEL in able or not able else able[0]


def advises(name: str) -> bool:
    return _loaded(name).advise is not None


def thinks(name: str) -> bool:
    """Whether a house bot takes a time that could be noticed."""
    return not runs_inline(_loaded(name))


class House:
    def __init__(self, opener: BotOpener, pool: ThinkingPool) -> None:
        self.pool = pool
        self._opener = opener
        self._bots: dict[str, Bot] = {}
        self._opening = asyncio.Lock()

    async def bot(self, name: str) -> Bot:
        if thinks(name) and runs_in_pool(_loaded(name)):
            return PooledBot(self.pool, _loaded(name).description)
        if name not in self._bots:
            async with self._opening:
                if name not in self._bots:
                    self._bots[name] = await self._opener.open(name)
        return self._bots[name]
