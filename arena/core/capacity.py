"""How much more this process can take on, judged by how late it runs.

A timer is set twenty times a second, and how late it fires is how long any work waits its turn.
As that grows, bots' matches give way, then newcomers wait, and last rematches and pages do.
A site that leaves its matches to workers starts no more of them than those have room for.
"""

import asyncio
import contextlib
import random
import time
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterator
from statistics import median

from arena import metrics
from arena.core.garbage import allow_growth

TICK_SECONDS = 0.05
BUSY_SECONDS, FULL_SECONDS, SWAMPED_SECONDS = 0.004, 0.008, 0.040
FEW = 50
"""Connections and matches of people. With fewer, turning somebody away would mend nothing."""

_TICKS_JUDGED = 20
# Lateness counts at once, and is forgotten by half in two seconds, since a new table's work
# comes a while after it is let in.
_FADING = 0.5 ** (TICK_SECONDS / 2)
# A move waits for the loop about this many times, and for the store once.
_WAITS_IN_A_MOVE = 10
_STALL_SECONDS = 1.0
_UNNOTICED_SECONDS = 0.02
_TICKS_MADE_UP_FOR = 200
_MOST_MADE_UP_SECONDS = 10.0
_EXCUSED_SECONDS = 120.0

_TABLES_PER_TICK, _TABLES_AT_ONCE = 3, 8
_LEAST_ROOM = 0.1
_PAGES_AT_ONCE = 8
# A page that takes longer is waiting for something else, such as the coach.
_PAGE_SECONDS = 0.25
_STAND_ASIDE_SECONDS = 0.006
_HOLD_SECONDS = 2.0
_LONGEST_LINE = 1000
_RETRIES_PER_SECOND = 40
_SOONEST_RETRY_SECONDS, _LATEST_RETRY_SECONDS = 5, 60


class _Line:
    """Those who wait for a turn, in the order that they came."""

    def __init__(self) -> None:
        self._waiting: deque[asyncio.Future[bool]] = deque()

    def __len__(self) -> int:
        return len(self._waiting)

    def join(self, seconds: float | None = None) -> asyncio.Future[bool]:
        """It is False if the turn has not come within that time."""
        loop = asyncio.get_running_loop()
        self._waiting.append(turn := loop.create_future())

        def give_up() -> None:
            if not turn.done():
                turn.set_result(False)
            while self._waiting and self._waiting[0].done():
                self._waiting.popleft()

        if seconds is not None:
            timer = loop.call_later(seconds if len(self) <= _LONGEST_LINE else 0, give_up)
            turn.add_done_callback(lambda _: timer.cancel())
        return turn

    def call_next(self) -> asyncio.Future[bool] | None:
        while self._waiting:
            if not (turn := self._waiting.popleft()).done():
                turn.set_result(True)
                return turn
        return None


class Capacity:
    """Until it is watched, as a server's or a worker's is, it lets everything through."""

    def __init__(self, store_wait: Callable[[], float], on_stall: Callable[[], None]) -> None:
        self._store_wait = store_wait
        self._on_stall = on_stall
        self.lateness = 0.0
        """In seconds. One pause, however long, does not move it."""
        self.workers_lateness = 0.0
        """The `crowding` of those who run this process's matches, if others do."""
        self._latest: deque[float] = deque([0.0] * _TICKS_JUDGED, _TICKS_MADE_UP_FOR)
        self._tick_due: float | None = None
        self._attended = 0
        self._tables = float(_TABLES_AT_ONCE)
        self._newcomers, self._gathered = _Line(), _Line()
        self._readers = _Line()
        self._pages: dict[asyncio.Future[bool], float] = {}
        """When each that is being drawn began."""
        self._bot_moves = self._bot_moves_left = 1.0
        self._bots = _Line()
        self._retry_at = self._excused_until = 0.0

    @property
    def crowding(self) -> float:
        """Our own lateness, if there are so many people that turning some away would mend it."""
        return self.lateness if self._attended >= FEW else 0.0

    @property
    def is_busy(self) -> bool:
        """People are here, and bots' matches should not begin."""
        return self._is_busy_here or self.workers_lateness > BUSY_SECONDS

    @property
    def is_full(self) -> bool:
        return max(self.crowding, self.workers_lateness) > FULL_SECONDS

    @property
    def is_swamped(self) -> bool:
        return max(self.crowding, self.workers_lateness) > SWAMPED_SECONDS

    @property
    def turns_spectators_away(self) -> bool:
        return self.crowding > FULL_SECONDS

    @property
    def turns_pages_away(self) -> bool:
        return self.crowding > SWAMPED_SECONDS

    @property
    def _is_busy_here(self) -> bool:
        return self._attended > 0 and (self.lateness > BUSY_SECONDS or len(self._bots) > FEW)

    @property
    def may_have_kept_people(self) -> bool:
        """So lately that somebody may be missing from a fixture through our fault."""
        return time.monotonic() < self._excused_until

    async def watch(self) -> None:
        """Until it is cancelled."""
        try:
            while True:
                self._tick_due = time.monotonic() + TICK_SECONDS
                await asyncio.sleep(TICK_SECONDS)
                self.note(self._late_now())
                allow_growth(self._attended)
        finally:
            self._tick_due = None
            for line in (self._gathered, self._newcomers, self._bots):
                while line.call_next():
                    pass

    def note(self, late: float) -> None:
        """One tick has come, so many seconds late."""
        self._latest.append(late)
        usual = median(self._latest[-back] for back in range(1, _TICKS_JUDGED + 1))
        self.lateness = max(usual, self.lateness * _FADING)
        metrics.LATENESS.set(self.lateness)
        metrics.FULL.set(self.is_full)
        if has_stalled := late > _STALL_SECONDS and self._attended >= FEW:
            self._on_stall()
        if has_stalled or self.turns_pages_away:
            self._excused_until = time.monotonic() + _EXCUSED_SECONDS
        self._let_tables_in(late)
        self._let_bots_move(late)
        self._let_readers_in()

    @contextlib.contextmanager
    def attending(self) -> Iterator[None]:
        """Around a person's live connection, or the running of a match that people are in."""
        self._attended += 1
        try:
            yield
        finally:
            self._attended -= 1

    async def room_for_table(self, *, is_gathered: bool = False) -> bool:
        """A crowd is let in a few at a time, and those who are already gathered in a room first."""
        if self._tick_due is None:
            return True
        if self._tables >= 1:
            self._tables -= 1
            return True
        if is_gathered:
            return await self._gathered.join(_HOLD_SECONDS)
        return not self.is_full and await self._newcomers.join(_HOLD_SECONDS)

    @contextlib.asynccontextmanager
    async def turn_for_page(self) -> AsyncIterator[bool]:
        """Around the drawing of a page. False if its turn cannot come soon."""
        if self.turns_pages_away:
            yield False
            return
        if self._tick_due is None:
            (turn := asyncio.Future[bool]()).set_result(True)
            self._pages[turn] = time.monotonic()
        else:
            turn = self._readers.join(_HOLD_SECONDS)
            self._let_readers_in()
        try:
            yield await turn
        finally:
            self._pages.pop(turn, None)
            self._let_readers_in()

    async def let_pages_pass(self) -> None:
        """Between the steps of work in the background. It is slowed, and never stopped."""
        if any(time.monotonic() - began < _PAGE_SECONDS for began in self._pages.values()):
            await asyncio.sleep(_STAND_ASIDE_SECONDS)

    async def turn_for_bots(self) -> None:
        """Before each move of a match that has no people."""
        if self._tick_due is None or not self._attended:
            return
        if self._bot_moves_left >= 1:
            self._bot_moves_left -= 1
        else:
            await self._bots.join()

    def owed_seconds(self) -> float:
        """For how long we may lately have kept somebody, or their move."""
        worst = 0.0 if self._tick_due is None else max(*self._latest, self._late_now())
        if worst <= _UNNOTICED_SECONDS:
            return 0.0
        return min(worst * _WAITS_IN_A_MOVE, _MOST_MADE_UP_SECONDS)

    async def make_up_lateness(self) -> None:
        """Before calling somebody's time."""
        if owed := self.owed_seconds():
            await asyncio.sleep(owed)

    def retry_seconds(self) -> int:
        """For one who is turned away. They are spaced out, so that asking again is no new flood."""
        now = time.monotonic()
        self._retry_at = max(self._retry_at + 1 / _RETRIES_PER_SECOND, now + _SOONEST_RETRY_SECONDS)
        if self._retry_at <= now + _LATEST_RETRY_SECONDS:
            return round(self._retry_at - now)
        self._retry_at = now + _LATEST_RETRY_SECONDS
        return random.randint(_LATEST_RETRY_SECONDS // 2, 2 * _LATEST_RETRY_SECONDS)

    def _late_now(self) -> float:
        overdue = 0.0 if self._tick_due is None else time.monotonic() - self._tick_due
        return max(overdue, self._store_wait() / _WAITS_IN_A_MOVE, 0.0)

    def _let_tables_in(self, late: float) -> None:
        room = max(1 - max(self.lateness, self.workers_lateness, late) / FULL_SECONDS, 0)
        if self._attended < FEW and late < SWAMPED_SECONDS:
            room = max(room, _LEAST_ROOM)
        self._tables = 0 if self.is_full else self._tables + room * _TABLES_PER_TICK
        if self.is_full and not self.is_swamped:
            self._gathered.call_next()
        while self._tables >= 1 and (self._gathered.call_next() or self._newcomers.call_next()):
            self._tables -= 1
        self._tables = min(self._tables, _TABLES_AT_ONCE)

    def _let_bots_move(self, late: float) -> None:
        """Their share halves when we are late, and creeps up while they use it all."""
        if late > BUSY_SECONDS:
            self._bot_moves = max(self._bot_moves / 2, 1)
        elif self._bots:
            self._bot_moves += 1 + self._bot_moves / 10
        self._bot_moves_left = self._bot_moves if self._attended else len(self._bots) + 1
        while self._bot_moves_left >= 1 and self._bots.call_next():
            self._bot_moves_left -= 1

    def _let_readers_in(self) -> None:
        now, most = time.monotonic(), 1 if self._is_busy_here else _PAGES_AT_ONCE
        self._pages = {turn: at for turn, at in self._pages.items() if now - at < _PAGE_SECONDS}
        while len(self._pages) < most and (turn := self._readers.call_next()):
            self._pages[turn] = now
