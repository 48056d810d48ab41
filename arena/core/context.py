"""What every use case is handed."""

from contextlib import AbstractAsyncContextManager
from typing import Any, Protocol

from msgspec import Struct
from sqlmodel import Session

from arena.core.appending import Appender
from arena.core.backlog import Backlog
from arena.core.capacity import Capacity
from arena.core.changes import Changes
from arena.core.errors import Refused
from arena.core.followed import FollowedLogs
from arena.core.hooks import Hooks
from arena.core.house import House
from arena.core.presence import Presence
from arena.core.rates import Rates
from arena.protocol.messages import Description
from arena.referee.ports import Bot, Clock
from arena.seats.addresses import Address
from arena.seats.guard import AddressGuard
from arena.seats.line import Line
from arena.seats.opening import BotOpener
from arena.seats.pool import ThinkingPool, usual_size
from arena.settings import Settings
from arena.store.database import Database
from arena.store.matches import StoredMatch
from arena.workshop.reporting.weighing import Weighed
from arena.workshop.reviewing import Review

_WEIGHED_KEPT, _REVIEWS_KEPT = 10_000, 2_000


class MatchQueue(Protocol):
    def enqueue(
        self, session: Session, match_key: int, *, urgent: bool, dealt: StoredMatch | None = None
    ) -> None:
        """If this transaction commits, the match gets a runner. People wait on `urgent` ones.

        A runner in this process may play a match as it was just `dealt`, without claiming it.
        """


class Greeting(Struct, frozen=True):
    description: Description
    round_trip_ms: int


class BotLines(Protocol):
    """The ways to bots that are hosted elsewhere. `authors.gateway.lines` says what each does."""

    guard: AddressGuard
    pin: str | None

    def bot(self, key: int) -> Bot: ...

    def held(self, key: int) -> AbstractAsyncContextManager[None]: ...

    def operators_bot(self, address: Address) -> Bot: ...

    def own_line(
        self, key: int, *, with_secret: bool = True
    ) -> AbstractAsyncContextManager[Line]: ...

    async def greet(self, key: int) -> Greeting: ...

    async def close(self) -> None: ...


class _NoRunners:
    """For a process that hosts no tables. Servers and workers find queued matches by themselves."""

    def enqueue(
        self, session: Session, match_key: int, *, urgent: bool, dealt: StoredMatch | None = None
    ) -> None:
        pass


class Arena:
    """`server.opening` builds one, and gives it these two."""

    bot_lines: BotLines
    hooks: Hooks

    def __init__(
        self, database: Database, clock: Clock, settings: Settings, opener: BotOpener
    ) -> None:
        self.database = database
        self.clock = clock
        self.settings = settings
        self.changes = Changes()
        self.presence = Presence(database, self.changes, clock)
        self.capacity = Capacity(database.wait_seconds, self.presence.note_stall)
        pool = ThinkingPool(settings.thinkers or usual_size())
        self.house = House(opener, pool)
        self.rates = Rates()
        self.followed = FollowedLogs(database, self.changes)
        self.listeners: set[int] = set()
        """The keys of the `ListenerRow`s whose connections this process holds."""
        self.weighed: Backlog[Any, Weighed | None] = Backlog(_WEIGHED_KEPT)
        """Matches that `hard` has played again for bots' reports."""
        self.reviews: Backlog[Any, Review | Refused] = Backlog(_REVIEWS_KEPT)
        """The coach's, each of one seat. A failure is kept until somebody has heard of it."""
        self.queue: MatchQueue = _NoRunners()
        self.appender = Appender(
            database,
            self.changes,
            self.followed,
            lambda session, key: self.queue.enqueue(session, key, urgent=True),
        )
