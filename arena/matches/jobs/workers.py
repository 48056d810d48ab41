"""Matches as Procrastinate jobs: running them, and taking over those of a worker that died."""

import asyncio
import contextlib
import logging
from collections.abc import AsyncIterator, Iterable
from typing import Any

import psycopg
from procrastinate import App, JobContext, PsycopgConnector
from procrastinate.connector import Notify
from procrastinate.exceptions import ConnectorException
from procrastinate.jobs import Status
from procrastinate.worker import Worker

from arena.core.changes import Changes
from arena.core.context import Arena
from arena.core.presence import BEAT_SECONDS
from arena.core.tasks import in_background
from arena.errors import StorageError
from arena.matches.jobs.job_queue import BOTS, PEOPLE, TASK, JobQueue, jobless_matches, jobs_topic
from arena.matches.jobs.runners import see_through
from arena.settings import DatabaseUrl
from arena.store.processes import GONE_SECONDS
from arena.store.shared.connecting import options_for

# A table waits for people nearly all the time, so a worker can hold thousands.
_PEOPLES_PLACES = 10_000
_SWEEP_SECONDS = 1.0
# Procrastinate can miss the notice of a job that is added while it fetches.
_POLL_SECONDS = 0.5
_POOL_SECONDS = 3.0
_UNREACHABLE = (ConnectorException, psycopg.Error, StorageError)

_log = logging.getLogger(__name__)


@contextlib.asynccontextmanager
async def running_jobs(arena: Arena, url: DatabaseUrl) -> AsyncIterator[None]:
    """At the end of the block matches stop where they are, and other workers take them up."""
    # The one would log every job, and the other every try at a database that is down.
    logging.getLogger("procrastinate").setLevel(logging.WARNING)
    logging.getLogger("psycopg.pool").setLevel(logging.ERROR)
    options = options_for(url)
    connector = _Connector(
        arena.changes,
        conninfo=options.pop("conninfo"),
        # A worker that is paused between a statement and its commit would hold locks.
        kwargs={**options, "autocommit": True},
        min_size=1,
        max_size=3,
        timeout=_POOL_SECONDS,
        # The pool's pauses between tries double, until it gives up and starts afresh.
        reconnect_timeout=_POOL_SECONDS,
    )
    async with App(connector=connector).open_async() as app:
        jobs = _Jobs(arena, app)
        async with (
            in_background(jobs.work(PEOPLE, _PEOPLES_PLACES)),
            in_background(jobs.work(BOTS, arena.settings.matches_at_once)),
            in_background(jobs.keep_sweeping()),
        ):
            yield


class _Connector(PsycopgConnector):
    """It learns of new jobs from change notices, and so needs no connection to listen on."""

    def __init__(self, changes: Changes, **pool: Any) -> None:
        super().__init__(**pool)
        self._changes = changes

    async def listen_notify(self, on_notification: Notify, channels: Iterable[str]) -> None:
        (channel,) = channels
        with self._changes.listening(jobs_topic(channel.rpartition("#")[2])) as added:
            while await added.wait():
                added.clear()
                await on_notification(channel=channel, payload='{"type": "job_inserted"}')


class _Jobs:
    def __init__(self, arena: Arena, app: App) -> None:
        self._arena = arena
        self._app = app
        self._queue = JobQueue(arena.changes)
        self._undeleted: set[int] = set()
        """Jobs that have ended here, but whose end could not be stored."""
        app.task(name=TASK, pass_context=True)(self._run_match)

    async def _run_match(self, context: JobContext, match_key: int) -> None:
        job_id, task = context.job.id, asyncio.current_task()
        assert job_id is not None and task is not None

        def note_end(_: object) -> None:
            if not task.cancelled() and task.exception() is not None:
                self._undeleted.add(job_id)

        task.add_done_callback(note_end)
        await see_through(self._arena, match_key)

    async def work(self, queue: str, places: int) -> None:
        """Procrastinate's worker stops when it loses the database, and is started again."""
        while True:
            worker = Worker(
                self._app,
                queues=[queue],
                name=queue,
                concurrency=places,
                fetch_job_polling_interval=_POLL_SECONDS,
                shutdown_graceful_timeout=0,
                delete_jobs="always",
                install_signal_handlers=False,
                update_heartbeat_interval=BEAT_SECONDS,
                stalled_worker_timeout=GONE_SECONDS,
            )
            try:
                await worker.run()  # type: ignore[no-untyped-call]
            except Exception as error:
                # While it is being stopped, a failure takes the place of the cancellation.
                if (task := asyncio.current_task()) is not None and task.cancelling():
                    return
                if not isinstance(error, _UNREACHABLE):
                    _log.exception("the worker for %s failed, and starts again", queue)
            await asyncio.sleep(_POLL_SECONDS)

    async def keep_sweeping(self) -> None:
        while True:
            try:
                await self._sweep()
            except _UNREACHABLE:
                pass
            except Exception:
                _log.exception("could not look for matches that have no runner")
            await asyncio.sleep(_SWEEP_SECONDS)

    async def _sweep(self) -> None:
        """A stalled job is replaced, not retried: its worker may wake and report it as done."""
        manager, database = self._app.job_manager, self._arena.database
        spent = set(self._undeleted)
        if self._arena.presence.is_steady():
            stalled = await manager.get_stalled_jobs(seconds_since_heartbeat=GONE_SECONDS)
            # A pooler holds a query through an outage, in which nobody could be heard.
            if self._arena.presence.is_steady():
                spent |= {job.id for job in stalled if job.id is not None}
        for job_id in spent:
            try:
                await manager.finish_job_by_id_async(job_id, Status.ABORTED, delete_job=True)
            except ConnectorException as error:
                # Anything but another worker having deleted it first.
                if not isinstance(error.__cause__, psycopg.errors.RaiseException):
                    raise
            self._undeleted.discard(job_id)
        if await database.read(jobless_matches):
            await database.write(self._queue.enqueue_jobless)
