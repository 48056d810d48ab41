"""Being a server or a worker of a store: running its matches and keeping house."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from apscheduler.schedulers.asyncio import AsyncIOScheduler

from arena.authors.checks import release_checks
from arena.authors.gateway.streams import close_streams
from arena.authors.jobs import run_due_checks
from arena.core.context import Arena
from arena.core.tasks import in_background
from arena.errors import ArenaError, StorageError
from arena.ladders.entry import prepare_ladders
from arena.ladders.jobs import run_ladders
from arena.ladders.search import clear_old_searches
from arena.leagues import jobs
from arena.leagues.luck import keep_measuring_luck
from arena.matches.jobs.runners import LocalRunners
from arena.operations.account_deletion import clear_expired_people
from arena.server.heartbeat import heartbeat, miss_workers
from arena.tables.clearing import clear_abandoned_tables
from arena.tables.presence import (
    RENEW_SECONDS,
    excuse_absences,
    forget_lost_listeners,
    renew_listeners,
)

# Each is called with the arena, at the start and then every so many seconds.
_CHORES = [
    (clear_abandoned_tables, 600),
    (clear_expired_people, 3600),
    (clear_old_searches, 600),
    (forget_lost_listeners, 60),
    (renew_listeners, RENEW_SECONDS),
    (jobs.tick, jobs.TICK_SECONDS),
]
_RESUME_SECONDS = 30


@contextlib.asynccontextmanager
async def hosting(arena: Arena, *, runs_matches: bool = True) -> AsyncIterator[None]:
    """For the length of the block, this process is a site: it sees to all that falls due."""
    async with contextlib.AsyncExitStack() as stack:
        if not arena.database.is_shared:
            if not stack.enter_context(arena.database.exclusive("server")):
                raise ArenaError(f"{arena.database.store}: another server is using this folder")
            await close_streams(arena)
        await stack.enter_async_context(
            heartbeat(arena, serves_site=True, runs_matches=runs_matches)
        )
        await stack.enter_async_context(_matches(arena, runs_matches))
        await release_checks(arena)
        await excuse_absences(arena)
        await prepare_ladders(arena)
        for work in (run_due_checks, run_ladders, jobs.run_leagues, keep_measuring_luck):
            await stack.enter_async_context(in_background(work(arena)))

        scheduler = AsyncIOScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None})
        for chore, seconds in _CHORES if runs_matches else [*_CHORES, (miss_workers, 60)]:
            scheduler.add_job(
                _do,
                "interval",
                [partial(chore, arena)],
                name=chore.__name__,
                seconds=seconds,
                next_run_time=datetime.now(UTC),
            )
        scheduler.start()
        stack.callback(scheduler.shutdown, wait=False)
        yield


@contextlib.asynccontextmanager
async def working(arena: Arena) -> AsyncIterator[None]:
    """For the length of the block, this process runs a shared database's matches."""
    async with heartbeat(arena, serves_site=False, runs_matches=True), _matches(arena, True):
        yield


@contextlib.asynccontextmanager
async def _matches(arena: Arena, runs_them: bool) -> AsyncIterator[None]:
    store = arena.database.store
    if isinstance(store, Path):
        arena.queue = runners = LocalRunners(arena)
        try:
            async with in_background(_keep_resuming(runners)):
                yield
        finally:
            await runners.close()
        return
    # Here, so that the embedded store does not pay for loading Procrastinate.
    from arena.matches.jobs.job_queue import JobQueue
    from arena.matches.jobs.workers import running_jobs

    arena.queue = JobQueue(arena.changes)
    async with running_jobs(arena, store) if runs_them else contextlib.nullcontext():
        yield


async def _keep_resuming(runners: LocalRunners) -> None:
    while True:
        await runners.resume()
        await asyncio.sleep(_RESUME_SECONDS)


async def _do(chore: Callable[[], Awaitable[None]]) -> None:
    # APScheduler would log a chore that is cut short by our stopping as a failure.
    with contextlib.suppress(asyncio.CancelledError, StorageError):
        await chore()
