"""What every use case is handed."""

import contextlib
import os
from collections.abc import AsyncIterator
from typing import Protocol

from sqlmodel import Session

from arena.authors.gateway.lines import BotLines
from arena.core.appending import Appender
from arena.core.changes import Changes
from arena.core.house import House
from arena.core.presence import Presence
from arena.core.rates import Rates
from arena.core.recent_matches import RecentMatches
from arena.referee.ports import Clock, SystemClock
from arena.seats.opening import BotOpener, bot_opener
from arena.seats.pool import ThinkingPool
from arena.settings import DatabaseUrl, Settings, Store
from arena.store.database import Database


class MatchQueue(Protocol):
    def enqueue(self, session: Session, match_key: int, *, urgent: bool) -> None:
        """If this transaction commits, the match gets a runner. People wait on `urgent` ones."""


class _NoRunners:
    """For a process that hosts no tables. Servers and workers find queued matches by themselves."""

    def enqueue(self, session: Session, match_key: int, *, urgent: bool) -> None:
        pass


class Arena:
    def __init__(
        self, database: Database, clock: Clock, settings: Settings, opener: BotOpener
    ) -> None:
        self.database = database
        self.clock = clock
        self.settings = settings
        self.changes = Changes()
        self.presence = Presence(database, self.changes, clock)
        pool = ThinkingPool(settings.thinkers or max(min(os.cpu_count() or 1, 8), 2))
        self.house = House(opener, pool)
        self.bot_lines = BotLines(database, self.changes, self.presence, clock, settings)
        self.rates = Rates()
        self.recent_matches = RecentMatches()
        self.queue: MatchQueue = _NoRunners()
        self.appender = Appender(
            database,
            self.changes,
            lambda session, key: self.queue.enqueue(session, key, urgent=True),
        )


@contextlib.asynccontextmanager
async def open_arena(
    store: Store, clock: Clock | None = None, settings: Settings | None = None
) -> AsyncIterator[Arena]:
    """Open the store, making or migrating it as needed."""
    async with contextlib.AsyncExitStack() as stack:
        database = stack.enter_context(contextlib.closing(Database(store)))
        opener = await stack.enter_async_context(bot_opener())
        arena = Arena(database, clock or SystemClock(), settings or Settings(), opener)
        if isinstance(store, DatabaseUrl):
            await stack.enter_async_context(_sharing(arena.changes, store))
        stack.push_async_callback(arena.appender.drain)
        stack.push_async_callback(arena.bot_lines.close)
        stack.push_async_callback(arena.house.pool.close)
        yield arena


def _sharing(changes: Changes, url: DatabaseUrl) -> contextlib.AbstractAsyncContextManager[None]:
    # Here, so that the embedded store does not pay for loading the driver.
    from arena.store.notices import Notices

    notices = Notices(url)
    changes.pass_on = notices.send
    return notices.exchanging(changes.publish_here, changes.publish_everything_here)
