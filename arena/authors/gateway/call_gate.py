"""Keeping to a bot's `max_calls` when several processes call it.

Each call needs a ticket from one line in the database. A process keeps its tickets from call to
call, and gives them up when another is waiting.
"""

import asyncio
import contextlib
import hashlib
import time
from collections.abc import AsyncIterator

from msgspec import Struct

from arena.core.changes import Changes, wait_for_change
from arena.core.presence import Presence
from arena.errors import StorageError
from arena.store.call_tickets import give_up_tickets, may_call, take_ticket
from arena.store.database import Database

_SHARE_SECONDS = 0.2
_ASK_AGAIN_SECONDS = 0.25
_IDLE_SECONDS = 1.0


class _Ticket(Struct):
    number: int
    term: int
    held_since: float = 0.0


class CallGate:
    def __init__(self, database: Database, changes: Changes, presence: Presence, bot: str) -> None:
        self._database = database
        self._changes = changes
        self._presence = presence
        self._bot = hashlib.sha256(bot.encode()).hexdigest()[:16]
        self._wanted_topic, self._freed_topic = f"want {self._bot}", f"free {self._bot}"
        self._wanted_until = 0.0
        self._idle: list[_Ticket] = []
        self._idle_timer: asyncio.TimerHandle | None = None
        self._writes: set[asyncio.Task[None]] = set()
        changes.subscribe(self._wanted_topic, self._note_wanted)

    @contextlib.asynccontextmanager
    async def admitted(self, max_calls: int, *, whole: bool = False) -> AsyncIterator[None]:
        if self._presence.process is None:
            yield
            return
        ticket = None if whole else self._reuse()
        ticket = ticket or await self._wait_in_line(self._presence.process.id, max_calls, whole)
        try:
            yield
        finally:
            now = time.monotonic()
            if whole or (now < self._wanted_until and now > ticket.held_since + _SHARE_SECONDS):
                self._give_up([ticket])
            else:
                self._idle.append(ticket)
                # With no delay, a call that follows at once still has the ticket.
                self._give_up_idle_in(0 if now < self._wanted_until else _IDLE_SECONDS)

    def _reuse(self) -> _Ticket | None:
        term = self._presence.term()
        self._give_up([ticket for ticket in self._idle if ticket.term != term])
        self._idle = [ticket for ticket in self._idle if ticket.term == term]
        return self._idle.pop() if self._idle else None

    async def _wait_in_line(self, process_id: str, max_calls: int, whole: bool) -> _Ticket:
        with self._changes.listening(self._freed_topic) as freed:
            while True:
                term = self._presence.term()
                taking = asyncio.create_task(self._take(process_id, whole, term))
                try:
                    ticket = await asyncio.shield(taking)
                    while ticket and (may := await self._may_call(ticket, max_calls)) is not None:
                        if may:
                            ticket.held_since = time.monotonic()
                            return ticket
                        self._changes.publish(self._wanted_topic)
                        await wait_for_change(freed, _ASK_AGAIN_SECONDS)
                except BaseException:
                    taking.add_done_callback(self._abandon)
                    raise
                await asyncio.sleep(_ASK_AGAIN_SECONDS)

    async def _take(self, process_id: str, whole: bool, term: int) -> _Ticket | None:
        number = await self._database.write_rows(
            lambda session: take_ticket(session, self._bot, process_id, whole)
        )
        return None if number is None else _Ticket(number, term)

    async def _may_call(self, ticket: _Ticket, max_calls: int) -> bool | None:
        return await self._database.read(lambda s: may_call(s, ticket.number, max_calls))

    def _abandon(self, taking: asyncio.Task[_Ticket | None]) -> None:
        if not taking.cancelled() and not taking.exception() and (ticket := taking.result()):
            self._give_up([ticket])

    def _note_wanted(self) -> None:
        self._wanted_until = time.monotonic() + 2 * _ASK_AGAIN_SECONDS
        self._give_up_idle()

    def _give_up_idle_in(self, seconds: float) -> None:
        if self._idle_timer is not None:
            self._idle_timer.cancel()
        self._idle_timer = asyncio.get_running_loop().call_later(seconds, self._give_up_idle)

    def _give_up_idle(self) -> None:
        idle, self._idle = self._idle, []
        self._give_up(idle)

    def _give_up(self, tickets: list[_Ticket]) -> None:
        async def write() -> None:
            numbers = [ticket.number for ticket in tickets]
            # After a failure, the next heartbeat gives up all of this process's tickets.
            with contextlib.suppress(StorageError):
                await self._database.write_rows(lambda s: give_up_tickets(s, numbers))
                self._changes.publish(self._freed_topic)

        # A process that has left took its tickets with it.
        if tickets and self._presence.process is not None:
            self._writes.add(task := asyncio.create_task(write()))
            task.add_done_callback(self._writes.discard)
