"""The logs of the matches that this process follows, kept once for all who read them.

An entry that this process stores is handed over after its commit. Any other is read from the
store, once, when a notice comes or nothing has been heard for a while.
"""

import asyncio
import math
from collections.abc import Callable
from typing import Any, TypeVar

from arena.core.changes import Changes, match_topic
from arena.referee.match import Entry
from arena.store.database import Database
from arena.store.entries import progress_of
from arena.store.matches import StoredMatch

_BELIEVED_SECONDS = 2.0
_IDLE_SECONDS = 30.0

T = TypeVar("T")


def _now() -> float:
    return asyncio.get_running_loop().time()


class FollowedLog:
    """It holds stored entries alone, and may be behind the store."""

    def __init__(self, database: Database, stored: StoredMatch) -> None:
        self.stored = stored
        """For what never changes. Its `match` is somebody else's, and stands anywhere."""
        self.topic = match_topic(stored.key)
        self.entries = list(stored.match.entries)
        self.resumed_at = stored.resumed_at
        self.is_finished = stored.finished_at is not None
        self.is_doubted = True
        self.is_kept = True
        """Once it is let go it hears of nothing, and asks the store every time."""
        self.used_at = self._confirmed_at = _now()
        self._database = database
        self._reading = asyncio.Lock()
        self._derived: dict[object, Any] = {}

    def doubt(self) -> None:
        self.is_doubted = True

    async def refresh(self, believed_seconds: float = _BELIEVED_SECONDS) -> None:
        self.used_at = _now()
        if not self._reading.locked() and self._is_believed(believed_seconds):
            return
        async with self._reading:
            if self._is_believed(believed_seconds):
                return
            # Beforehand, so that a notice that comes meanwhile earns another look.
            self.is_doubted, self._confirmed_at = False, _now()
            try:
                progress = await progress_of(self._database, self.stored.key, len(self.entries))
            except BaseException:
                self.doubt()
                raise
            self.entries += (e for e in progress.entries if e.number > len(self.entries))
            self.resumed_at, self.is_finished = progress.resumed_at, progress.is_finished

    async def heed_notices(self) -> None:
        """For a writer: if a notice was missed, the store refuses what it then appends."""
        await self.refresh(math.inf)

    def take(self, entry: Entry) -> bool:
        """One that has just been stored. False if others are missing before it."""
        if entry.number == len(self.entries) + 1:
            self.entries.append(entry)
            self._confirmed_at = _now()
        return entry.number <= len(self.entries)

    def derived(self, make: Callable[["FollowedLog"], T]) -> T:
        """What `make` gives for this log, made once."""
        if make not in self._derived:
            self._derived[make] = make(self)
        made: T = self._derived[make]
        return made

    def _is_believed(self, seconds: float) -> bool:
        return self.is_kept and not self.is_doubted and self.used_at - self._confirmed_at < seconds


class FollowedLogs:
    def __init__(self, database: Database, changes: Changes) -> None:
        self._database = database
        self._changes = changes
        self._by_key: dict[int, FollowedLog] = {}
        self._by_id: dict[str, FollowedLog] = {}
        self._swept_at = -math.inf

    def find(self, match_id: str) -> FollowedLog | None:
        return self._by_id.get(match_id)

    def follow(self, stored: StoredMatch) -> FollowedLog:
        """It has at least the entries of `stored`. One that nobody refreshes is let go."""
        self._sweep()
        log = self._by_key.get(stored.key)
        if log is not None and _is_continued_by(log, stored):
            log.entries += stored.match.entries[len(log.entries) :]
            log.resumed_at, log.used_at = max(log.resumed_at, stored.resumed_at), _now()
            log.is_finished |= stored.finished_at is not None
            return log
        if log is not None:
            self._drop(log)
        log = FollowedLog(self._database, stored)
        self._by_key[stored.key] = self._by_id[stored.match.id] = log
        self._changes.subscribe(log.topic, log.doubt)
        return log

    def announce(self, match_key: int, entry: Entry) -> None:
        """An entry that this process has stored. Its readers here need not ask the store for it."""
        if (log := self._by_key.get(match_key)) is None:
            self._changes.publish(match_topic(match_key))
            return
        is_doubted = not log.take(entry) or log.is_doubted
        self._changes.publish(log.topic)
        log.is_doubted = is_doubted

    def _sweep(self) -> None:
        if (now := _now()) - self._swept_at >= _IDLE_SECONDS / 3:
            self._swept_at = now
            for log in [log for log in self._by_key.values() if now - log.used_at > _IDLE_SECONDS]:
                self._drop(log)

    def _drop(self, log: FollowedLog) -> None:
        log.is_kept = False
        self._changes.unsubscribe(log.topic, log.doubt)
        del self._by_key[log.stored.key], self._by_id[log.stored.match.id]


def _is_continued_by(log: FollowedLog, stored: StoredMatch) -> bool:
    """Setting a match aside rewrites its log, and a deleted match's key may be used again."""
    pairs = zip(log.entries, stored.match.entries, strict=False)
    return log.stored.match.id == stored.match.id and all(ours == its for ours, its in pairs)
