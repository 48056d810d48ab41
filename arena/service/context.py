"""What every use case is handed."""

import contextlib
import os
from collections.abc import AsyncIterator
from typing import Protocol

from arena.referee.ports import Clock, SystemClock
from arena.seats.guard import AddressGuard
from arena.seats.opening import bot_opener
from arena.seats.pool import ThinkingPool
from arena.service.appending import Appender
from arena.service.bot_lines import BotLines
from arena.service.changes import Changes
from arena.service.house import House
from arena.service.rates import Rates
from arena.settings import Settings, Store
from arena.store.database import Database


class MatchQueue(Protocol):
    def wake(self, match_key: int) -> None:
        """See that a match has a runner, which has seen all that was stored before this call."""


class _NoRunners:
    """For a process that hosts no tables. The server finds unfinished matches for itself."""

    def wake(self, match_key: int) -> None:
        pass


class Arena:
    def __init__(self, database: Database, clock: Clock, settings: Settings, house: House) -> None:
        self.database = database
        self.clock = clock
        self.settings = settings
        self.house = house
        self.bot_lines = BotLines(
            database, AddressGuard(settings.allowed_bot_ranges), settings.wake_seconds
        )
        self.changes = Changes()
        self.rates = Rates()
        self.appender = Appender(database, self.changes)
        self.queue: MatchQueue = _NoRunners()


@contextlib.asynccontextmanager
async def open_arena(
    store: Store, clock: Clock | None = None, settings: Settings | None = None
) -> AsyncIterator[Arena]:
    """Open the store, making or migrating it as needed."""
    with contextlib.closing(Database(store)) as database:
        async with bot_opener() as opener:
            clock, settings = clock or SystemClock(), settings or Settings()
            pool = ThinkingPool(settings.thinkers or max(min(os.cpu_count() or 1, 8), 2))
            arena = Arena(database, clock, settings, House(opener, pool))
            try:
                yield arena
            finally:
                await pool.close()
                await arena.bot_lines.close()
                await arena.appender.drain()
