"""Appending to matches' logs. Entries from all matches share commits."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from itertools import compress

from sqlmodel import Session

from arena import metrics
from arena.core.changes import Changes, match_topic
from arena.core.followed import FollowedLogs
from arena.core.grouping import Grouped
from arena.errors import StorageError
from arena.store.database import Database
from arena.store.entries import MAX_APPENDS, Append, append_entries
from arena.store.matches import queue_matches

_GAP_SECONDS = 0.012
_BOTS_GAP_SECONDS = 0.04


class _Conflict(Exception):
    """Rolls back a group in which some entry was not stored."""


class Appender:
    def __init__(
        self,
        database: Database,
        changes: Changes,
        followed: FollowedLogs,
        enqueue: Callable[[Session, int], None],
    ) -> None:
        self._enqueue = enqueue
        self._database = database
        self._changes = changes
        self._followed = followed
        self._serves_bots_only = False
        self._groups = Grouped(self._commit, most=MAX_APPENDS, gap_seconds=_GAP_SECONDS)

    def in_play(self) -> AbstractContextManager[None]:
        """Around the playing of a match: the more there are, the more entries share a commit."""
        return self._groups.member()

    def serve_bots_only(self) -> None:
        """No person waits on this process's entries, so its commits may be fewer and larger."""
        self._serves_bots_only = True
        self._groups.gap_seconds = _BOTS_GAP_SECONDS

    def serve_single_turns(self) -> None:
        """A bot that takes one turn a call would run dry while a whole group's turns were made."""
        self._groups.trickles = self._serves_bots_only

    def append(self, append: Append) -> asyncio.Future[bool]:
        """True once the entry is on disk; False if it was not taken."""
        return self._groups.submit(append)

    async def drain(self) -> None:
        await self._groups.drain()

    async def _commit(self, appends: Sequence[Append]) -> list[bool]:
        try:
            taken = await self._store(appends)
        except StorageError:
            # The commit may have been made all the same, and a rival's clock be running.
            for append in appends:
                self._changes.publish(match_topic(append.match_key))
            raise
        stored = list(compress(appends, taken))
        metrics.count_actions([append.entry.fault for append in stored if append.entry.action])
        for append in stored if self._changes.is_heard else ():
            self._followed.announce(append.match_key, append.entry)
        return taken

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
