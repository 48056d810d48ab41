"""Being the server of a store: resuming its matches and keeping house."""

import contextlib
from collections.abc import AsyncIterator
from datetime import UTC, datetime

from apscheduler.schedulers.asyncio import AsyncIOScheduler
from filelock import FileLock, Timeout

from arena.errors import ArenaError
from arena.jobs.runners import LocalRunners
from arena.service.context import Arena
from arena.service.table_clearing import clear_abandoned_tables, matches_to_resume

# Each is called with the arena, at the start and then every so many seconds.
_CHORES = [(clear_abandoned_tables, 600)]


@contextlib.asynccontextmanager
async def hosting(arena: Arena) -> AsyncIterator[None]:
    """For the length of the block, this process runs the arena's tables."""
    async with contextlib.AsyncExitStack() as stack:
        lock = FileLock(arena.data_dir / "server.lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise ArenaError(f"{arena.data_dir}: another server is using this folder") from None
        stack.callback(lock.release)

        arena.queue = runners = LocalRunners(arena)
        stack.push_async_callback(runners.close)
        for match_key in await matches_to_resume(arena):
            runners.wake(match_key)

        scheduler = AsyncIOScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None})
        for chore, seconds in _CHORES:
            scheduler.add_job(
                chore, "interval", [arena], seconds=seconds, next_run_time=datetime.now(UTC)
            )
        scheduler.start()
        stack.callback(scheduler.shutdown, wait=False)
        yield
