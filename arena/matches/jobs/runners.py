"""Seeing a match through whatever fails, and matches as tasks of the server's own process."""

import asyncio
import contextlib
import logging
from functools import partial

from sqlmodel import Session

from arena.core.context import Arena
from arena.core.tasks import stop_all
from arena.errors import StorageError
from arena.matches.hosting import queued_matches, run_hosted_match
from arena.matches.setting_aside import CRASH_RETRY_SECONDS, set_match_aside
from arena.store.database import after_commit
from arena.store.matches import StoredMatch, Unplayable

STORE_RETRY_SECONDS = 1.0

_log = logging.getLogger(__name__)


async def see_through(arena: Arena, match_key: int, dealt: StoredMatch | None = None) -> None:
    """Until the match is over, parked or another runner's. It waits out any outage of the store."""
    pauses = iter(CRASH_RETRY_SECONDS)
    while True:
        try:
            fresh, dealt = dealt, None
            return await run_hosted_match(arena, match_key, fresh)
        except StorageError:
            await arena.clock.sleep(STORE_RETRY_SECONDS)
        except Exception as error:
            pause = None if isinstance(error, Unplayable) else next(pauses, None)
            if pause is not None:
                _log.exception("match %s stopped, and resumes in %g s", match_key, pause)
            elif await _set_aside(arena, match_key, error):
                return None
            await arena.clock.sleep(pause or CRASH_RETRY_SECONDS[-1])


async def _set_aside(arena: Arena, match_key: int, error: Exception) -> bool:
    try:
        await set_match_aside(arena, match_key, error)
    except Exception:
        _log.exception("match %s could not be set aside", match_key)
        return False
    return True


class LocalRunners:
    def __init__(self, arena: Arena) -> None:
        self._arena = arena
        self._loop = asyncio.get_running_loop()
        self._tasks: dict[int, asyncio.Task[None]] = {}
        self._woken: set[int] = set()
        self._closed = False

    def enqueue(
        self, session: Session, match_key: int, *, urgent: bool, dealt: StoredMatch | None = None
    ) -> None:
        wake = partial(self._wake, match_key, dealt)
        after_commit(session, lambda: self._loop.call_soon_threadsafe(wake))

    async def resume(self) -> None:
        """Run the matches that were left by the last server, or queued by another process."""
        with contextlib.suppress(StorageError):
            for match_key in await queued_matches(self._arena):
                if match_key not in self._tasks:
                    self._wake(match_key)

    async def close(self) -> None:
        """Matches stop where they are. Their logs are all that the next start needs."""
        self._closed = True
        await stop_all(self._tasks.values())

    def _wake(self, match_key: int, dealt: StoredMatch | None = None) -> None:
        if self._closed:
            return
        self._woken.add(match_key)
        if match_key not in self._tasks:
            if dealt is not None:
                # Its people are about to ask for it.
                self._arena.followed.follow(dealt)
            self._tasks[match_key] = asyncio.create_task(self._run(match_key, dealt))

    async def _run(self, match_key: int, dealt: StoredMatch | None) -> None:
        try:
            # A move may arrive just as the runner parks, so a wake-up during a run earns another.
            while match_key in self._woken:
                self._woken.discard(match_key)
                await see_through(self._arena, match_key, dealt)
                dealt = None
        finally:
            del self._tasks[match_key]
