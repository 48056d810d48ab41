"""Knowing when the arena itself has failed, here or in another process, so nobody pays for it."""

import asyncio
import math
import os
import socket
import time
from collections.abc import Callable, Sequence
from functools import partial

from msgspec.structs import replace
from sqlmodel import Session

from arena.core.changes import Changes
from arena.referee.match import new_id
from arena.referee.ports import Clock
from arena.store import processes
from arena.store.call_tickets import give_up_all_tickets
from arena.store.database import Database
from arena.store.processes import Process, Sites

BEAT_SECONDS = 1.0
ROLL_CALL_TOPIC = "roll call"

# A longer gap between two beats means that this process was paused, or its machine asleep.
_STALL_SECONDS = 5.0
# After a failure of the database, the others get this long to be heard from again.
_STEADY_SECONDS = 4.0


class Presence:
    def __init__(self, database: Database, changes: Changes, clock: Clock) -> None:
        self._database = database
        self._changes = changes
        self._clock = clock
        self.process: Process | None = None
        """Set while this process is a server or a worker."""
        self._term = 0
        self._was_late = False
        self._mended_at = 0
        self._is_reported = True
        self._failures = 0
        self._awake_at = self._steady_from = 0.0
        self._beating_since = math.inf

    def join(self, *, serves_site: bool, runs_matches: bool) -> None:
        """From now on, `beat` must be called every `BEAT_SECONDS`."""
        host, pid = socket.gethostname(), os.getpid()
        self.process = Process(new_id(), host, pid, serves_site, runs_matches)
        self._awake_at, self._steady_from = time.time(), time.monotonic() + _STEADY_SECONDS

    async def relay_from(self, address: str) -> None:
        """If this process dies, the bots that it relays at that address are known to be cut off."""
        if self.process is not None:
            self.process = replace(self.process, relay=address)
            await self.beat()

    def note_lateness(self, late_seconds: float, owed_seconds: float) -> None:
        """For the next beat to tell."""
        if self.process is not None:
            late_ms, owed_ms = round(late_seconds * 1000), round(owed_seconds * 1000)
            self.process = replace(self.process, late_ms=late_ms, owed_ms=owed_ms)

    async def beat(self) -> None:
        self._take_stock()
        if (process := self.process) is None or not self._database.is_shared:
            return
        has_failed, self._is_reported = not self._is_reported, True
        was_late, self._was_late = self._was_late, False

        def write(session: Session) -> bool:
            if is_new_term := not processes.beat(session, process) or has_failed:
                give_up_all_tickets(session, process.id)
            if process.serves_site and (is_new_term or was_late):
                processes.note_mended(session, self._clock.now_ms())
            return is_new_term

        self._beating_since = time.monotonic()
        try:
            self._term += await self._database.write_rows(write)
        finally:
            self._take_stock()
            self._beating_since = math.inf

    async def forget_the_dead(self) -> bool:
        """True if a site was among them."""
        if not self.is_steady() or not await self._database.read(processes.dead_processes):
            return False
        # Again, since that read may have waited out an outage.
        return self.is_steady() and await self._database.write(
            lambda s: processes.forget(s, processes.dead_processes(s), self._clock.now_ms())
        )

    async def leave(self) -> None:
        process, self.process = self.process, None
        if process is not None and self._database.is_shared:
            now = self._clock.now_ms()
            await self._database.write(lambda s: processes.forget(s, [process.id], now))

    async def workers(self) -> Sequence[str]:
        """The host of each live process that runs matches for a shared database."""
        if not self._database.is_shared:
            return []
        return [row.host for row in await self._database.read(processes.workers)]

    async def workers_lateness(self) -> float:
        """In seconds, of the one with most room, since new matches go to whichever asks first."""
        workers = await self._database.read(processes.workers)
        return min((row.late_ms for row in workers), default=0) / 1000

    def note_stall(self) -> None:
        """One too short for other processes to give us up, but long enough to cost a turn."""
        self._mended_at, self._was_late = self._clock.now_ms(), True

    def is_steady(self) -> bool:
        """Whether another process's silence is its own, and not ours or the database's."""
        self._take_stock()
        return self._database.is_shared and time.monotonic() >= self._steady_from

    def term(self) -> int:
        """Changes whenever what this process holds in the database may have been taken from it."""
        self._take_stock()
        return self._term

    def mended_here_at(self) -> int:
        """When this process was last stalled, or failed by the store."""
        self._take_stock()
        return self._mended_at

    async def mended_at(self, *, making_up: bool = False) -> int:
        """When people and dialled-in bots were last unable to reach us.

        Waits until every site has been heard from or given up on, and for as long as there is none.
        `making_up`, it also waits for as long as another site may have kept somebody.
        """
        if self.process is None or not self._database.is_shared:
            return self.mended_here_at()
        read = partial(processes.sites, asker=self.process.id)
        sites = await self._roll_call(read)
        if making_up and sites.owed_ms:
            await asyncio.sleep(sites.owed_ms / 1000)
            sites = await self._roll_call(read)
        return max(sites.mended_at, self.mended_here_at())

    async def _roll_call(self, read: Callable[[Session], Sites]) -> Sites:
        sites, pause = await self._database.read(read), 0.02
        asked_at = sites.now
        self._changes.publish(ROLL_CALL_TOPIC)
        while (sites.all_heard_at or 0) < asked_at:
            await asyncio.sleep(pause)
            sites, pause = await self._database.read(read), min(pause * 2, BEAT_SECONDS)
        return sites

    def _take_stock(self) -> None:
        # By the wall clock, which runs on while the machine sleeps.
        slept, self._awake_at = time.time() - self._awake_at, time.time()
        # Behind a pooler, a database that is down fails nothing, and only keeps us waiting.
        waited = time.monotonic() - self._beating_since
        was_stalled = self.process is not None and max(slept, waited) > _STALL_SECONDS
        if was_stalled or self._failures != self._database.failures:
            self._failures, self._mended_at = self._database.failures, self._clock.now_ms()
            self._steady_from = time.monotonic() + _STEADY_SECONDS
            self._is_reported = False
            self._term += 1
