"""Matches as asyncio tasks of the server's own process."""

import asyncio
import logging

from arena.service.context import Arena
from arena.service.hosted_matches import run_hosted_match

_FIRST_RETRY_SECONDS = 1.0
_LAST_RETRY_SECONDS = 60.0

_log = logging.getLogger(__name__)


class LocalRunners:
    def __init__(self, arena: Arena) -> None:
        self._arena = arena
        self._tasks: dict[int, asyncio.Task[None]] = {}
        self._woken: set[int] = set()
        self._closed = False

    def wake(self, match_key: int) -> None:
        if self._closed:
            return
        self._woken.add(match_key)
        if match_key not in self._tasks:
            self._tasks[match_key] = asyncio.create_task(self._run(match_key))

    async def close(self) -> None:
        """Matches stop where they are. Their logs are all that the next start needs."""
        self._closed = True
        tasks = list(self._tasks.values())
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _run(self, match_key: int) -> None:
        pause = _FIRST_RETRY_SECONDS
        try:
            # A move may arrive just as the runner parks, so a wake-up during a run earns another.
            while match_key in self._woken:
                self._woken.discard(match_key)
                try:
                    await run_hosted_match(self._arena, match_key)
                except Exception:
                    _log.exception("match %s stopped, and resumes in %g s", match_key, pause)
                    self._woken.add(match_key)
                    await asyncio.sleep(pause)
                    pause = min(pause * 2, _LAST_RETRY_SECONDS)
        finally:
            del self._tasks[match_key]
