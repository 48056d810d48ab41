"""Being the server of a store: resuming its matches and keeping house."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable
from datetime import UTC, datetime

from apscheduler.schedulers.asyncio import AsyncIOScheduler

from arena.errors import ArenaError
from arena.jobs import leagues
from arena.jobs.bot_checks import run_due_checks
from arena.jobs.ladders import run_ladders
from arena.jobs.runners import LocalRunners
from arena.service.account_deletion import clear_expired_people
from arena.service.bot_checks import release_checks
from arena.service.bot_streams import close_streams
from arena.service.context import Arena
from arena.service.hosted_matches import matches_to_resume
from arena.service.ladder_entry import prepare_ladders
from arena.service.ladder_search import clear_old_searches
from arena.service.table_clearing import clear_abandoned_tables
from arena.service.talk_presence import forget_lost_listeners

# Each is called with the arena, at the start and then every so many seconds.
_CHORES = [
    (clear_abandoned_tables, 600),
    (clear_expired_people, 3600),
    (clear_old_searches, 600),
    (forget_lost_listeners, 60),
    (leagues.tick, leagues.TICK_SECONDS),
]


@contextlib.asynccontextmanager
async def hosting(arena: Arena) -> AsyncIterator[None]:
    """For the length of the block, this process runs the arena's tables."""
    async with contextlib.AsyncExitStack() as stack:
        if not stack.enter_context(arena.database.exclusive("server")):
            raise ArenaError(f"{arena.database.store}: another server is using this folder")

        await close_streams(arena)
        await release_checks(arena)
        stack.push_async_callback(_stop, asyncio.create_task(run_due_checks(arena)))

        arena.queue = runners = LocalRunners(arena)
        stack.push_async_callback(runners.close)
        for match_key in await matches_to_resume(arena):
            runners.wake(match_key)

        await prepare_ladders(arena)
        stack.push_async_callback(_stop, asyncio.create_task(run_ladders(arena)))

        stack.push_async_callback(_stop, asyncio.create_task(leagues.run_leagues(arena)))

        scheduler = AsyncIOScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None})
        for chore, seconds in _CHORES:
            scheduler.add_job(
                _do,
                "interval",
                [chore, arena],
                name=chore.__name__,
                seconds=seconds,
                next_run_time=datetime.now(UTC),
            )
        scheduler.start()
        stack.callback(scheduler.shutdown, wait=False)
        yield


async def _do(chore: Callable[[Arena], Awaitable[None]], arena: Arena) -> None:
    # APScheduler would log a chore that is cut short by our stopping as a failure.
    with contextlib.suppress(asyncio.CancelledError):
        await chore(arena)


async def _stop(task: asyncio.Task[None]) -> None:
    task.cancel()
    await asyncio.wait([task])
