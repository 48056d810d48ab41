"""Matches as Procrastinate jobs: adding them. The match's own row says whether it is owed one."""

import asyncio

from procrastinate import SyncPsycopgConnector
from procrastinate.jobs import Job
from procrastinate.manager import JobManager
from sqlalchemy import text
from sqlmodel import Session

from arena.core.changes import Changes
from arena.store.database import after_commit
from arena.store.matches import StoredMatch

TASK = "run_match"
PEOPLE, BOTS = "people", "bots"
"""The queues. Each has places of its own on a worker, so people never wait behind bots."""

_JOBLESS = text("""
    SELECT id, table_id IS NOT NULL FROM "match" WHERE finished_at IS NULL AND queued
    EXCEPT
    SELECT (args ->> 'match_key')::int, queue_name = :people FROM procrastinate_jobs
    WHERE task_name = :task AND status IN ('todo', 'doing')
""").bindparams(people=PEOPLE, task=TASK)


def jobs_topic(queue: str) -> str:
    return f"jobs {queue}"


class JobQueue:
    def __init__(self, changes: Changes) -> None:
        self._changes = changes
        self._loop = asyncio.get_running_loop()
        # Its own pool is never opened: every job goes in on the caller's connection.
        self._jobs = JobManager(SyncPsycopgConnector())

    def enqueue(
        self, session: Session, match_key: int, *, urgent: bool, dealt: StoredMatch | None = None
    ) -> None:
        self._add(session, match_key, urgent, priority=0)

    def _add(self, session: Session, match_key: int, urgent: bool, priority: int) -> None:
        job = Job(
            queue=PEOPLE if urgent else BOTS,
            task_name=TASK,
            task_kwargs={"match_key": match_key},
            priority=priority,
            lock=None,
            queueing_lock=None,
        )
        connection = session.connection()
        try:
            self._jobs.defer_job(job, connection=connection.connection.driver_connection)
        except Exception:
            # The transaction is lost. Using it says so in the terms that `Database` knows.
            connection.exec_driver_sql("SELECT 1")
            raise
        topic = jobs_topic(job.queue)
        after_commit(session, lambda: self._loop.call_soon_threadsafe(self._changes.publish, topic))

    def enqueue_jobless(self, session: Session) -> None:
        """These were interrupted, so they go ahead of matches that have not begun."""
        for match_key, has_people in jobless_matches(session):
            self._add(session, match_key, has_people, priority=1)


def jobless_matches(session: Session) -> list[tuple[int, bool]]:
    return [(key, has_people) for key, has_people in session.connection().execute(_JOBLESS)]
