"""Saying that this process is alive, and clearing up after those that are not."""

import asyncio
import contextlib
import logging
import time
from collections.abc import AsyncIterator

from arena.authors.checks import release_checks
from arena.core.changes import wait_for_change
from arena.core.context import Arena
from arena.core.presence import BEAT_SECONDS, ROLL_CALL_TOPIC
from arena.core.tasks import in_background, surviving
from arena.errors import StorageError
from arena.leagues.clock import release_fixtures

_SHORTEST_GAP_SECONDS = 0.05
_WARN_AGAIN_SECONDS = 30.0

_log = logging.getLogger(__name__)


@contextlib.asynccontextmanager
async def heartbeat(arena: Arena, *, serves_site: bool, runs_matches: bool) -> AsyncIterator[None]:
    arena.presence.join(serves_site=serves_site, runs_matches=runs_matches)
    try:
        await arena.presence.beat()
        # Apart, since clearing up can wait for other writers, and a beat must not.
        async with (
            in_background(_beat(arena, serves_site)),
            in_background(_watch(arena, has_workers=not runs_matches)),
        ):
            yield
    finally:
        with contextlib.suppress(StorageError):
            await arena.presence.leave()


async def _beat(arena: Arena, serves_site: bool) -> None:
    with arena.changes.listening(*[ROLL_CALL_TOPIC] * serves_site) as called:
        while True:
            await asyncio.sleep(_SHORTEST_GAP_SECONDS)
            await wait_for_change(called, BEAT_SECONDS)
            arena.presence.note_lateness(arena.capacity.crowding, arena.capacity.owed_seconds())
            with surviving("could not say that this process is alive"):
                await arena.presence.beat()


async def miss_workers(arena: Arena) -> None:
    """For a site that runs no matches itself."""
    if not await arena.presence.workers():
        _log.warning("no worker is running, so no match can be played: start `arena worker`")


async def _watch(arena: Arena, has_workers: bool) -> None:
    database, failures, quiet_until = arena.database, 0, 0.0
    while True:
        await asyncio.sleep(BEAT_SECONDS)
        if database.failures != failures and time.monotonic() >= quiet_until:
            _log.error("the store failed, and play waits for it: %s", database.last_failure)
            quiet_until = time.monotonic() + _WARN_AGAIN_SECONDS
        failures = database.failures
        if has_workers and database.is_shared:
            with surviving("could not ask how late the workers are"):
                arena.capacity.workers_lateness = await arena.presence.workers_lateness()
        with surviving("could not look for dead processes"):
            if await arena.presence.forget_the_dead():
                _log.warning("a site process has fallen silent, and its work is handed on")
                await release_checks(arena)
                await release_fixtures(arena)
