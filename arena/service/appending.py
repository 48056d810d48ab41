"""Appending to matches' logs. Entries from all matches share commits."""

import asyncio
from collections.abc import Callable, Sequence
from itertools import compress

from sqlmodel import Session

from arena import metrics
from arena.service.changes import Changes, match_topic
from arena.store.database import Database
from arena.store.entries import MAX_APPENDS, Append, append_entries
from arena.store.matches import queue_matches


class _Conflict(Exception):
    """Rolls back a group in which some entry was not stored."""


class Appender:
    def __init__(
        self, database: Database, changes: Changes, enqueue: Callable[[Session, int], None]
    ) -> None:
        self._enqueue = enqueue
        self._database = database
        self._changes = changes
        self._waiting: list[tuple[Append, asyncio.Future[bool]]] = []
        self._flushing: asyncio.Task[None] | None = None

    def append(self, append: Append) -> asyncio.Future[bool]:
        """True once the entry is on disk; False if it was not taken."""
        stored: asyncio.Future[bool] = asyncio.get_running_loop().create_future()
        self._waiting.append((append, stored))
        if self._flushing is None:
            self._flushing = asyncio.create_task(self._flush())
        return stored

    async def drain(self) -> None:
        if self._flushing is not None:
            await self._flushing

    async def _flush(self) -> None:
        try:
            while self._waiting:
                group, self._waiting = self._waiting[:MAX_APPENDS], self._waiting[MAX_APPENDS:]
                await self._commit(group)
        finally:
            self._flushing = None

    async def _commit(self, group: Sequence[tuple[Append, asyncio.Future[bool]]]) -> None:
        try:
            results = await self._store([append for append, _ in group])
        except Exception as error:
            for _, stored in group:
                if not stored.done():
                    stored.set_exception(error)
            return
        metrics.count_actions(
            [a.entry.fault for a, _ in compress(group, results) if a.entry.action]
        )
        for (append, stored), taken in zip(group, results, strict=True):
            if not stored.done():
                stored.set_result(taken)
            if taken:
                self._changes.publish(match_topic(append.match_key))

    async def _store(self, appends: Sequence[Append]) -> list[bool]:
        def all_at_once(session: Session) -> list[bool]:
            if append_entries(session, appends) != len(appends):
                raise _Conflict
            self._unpark(session, appends)
            return [True] * len(appends)

        def one_by_one(session: Session) -> list[bool]:
            taken = [append_entries(session, [append]) == 1 for append in appends]
            self._unpark(session, list(compress(appends, taken)))
            return taken

        try:
            return await self._database.write_rows(all_at_once)
        except _Conflict:
            return await self._database.write_rows(one_by_one)

    def _unpark(self, session: Session, appends: Sequence[Append]) -> None:
        if keys := [append.match_key for append in appends if append.attempt is None]:
            for key in queue_matches(session, keys):
                self._enqueue(session, key)
