"""Processes that can be killed, each with a database connection that can fail.

All of them share one event loop, whose time passes only when nothing is ready to run. Transactions
are real, but run on that loop at seeded moments, so a seed decides the order of everything.
"""

import asyncio
import contextvars
import sqlite3
from functools import partial

import psycopg
from sqlalchemy.exc import DBAPIError

from arena.store.database import Database

EPOCH_MS = 1_804_000_000_000

_current = contextvars.ContextVar("process", default=None)


class LoopClock:
    """Serves as the arena's clock, and in place of the `time` module."""

    def __init__(self, loop):
        self.monotonic = loop.time

    def now_ms(self):
        return EPOCH_MS + round(self.monotonic() * 1000)

    def time(self):
        return self.now_ms() / 1000

    async def sleep(self, seconds):
        await asyncio.sleep(seconds)


class Disconnected(Exception):
    """The process died before it answered."""


class Process:
    def __init__(self, name, *, is_sheltered=False):
        self.name = name
        self.is_sheltered = is_sheltered
        self.arena = None
        """Set once it has started."""
        self.is_dead = False
        self.cut_off_until = self.writes_fail_until = 0
        self.tasks = {}

    def spawn(self, work):
        """The task, and every task that it starts, dies with the process."""
        context = contextvars.copy_context()
        context.run(_current.set, self)
        return context.run(asyncio.create_task, work)

    async def answer(self, call, *arguments, **options):
        """A request from outside, which calls a service."""
        if self.is_dead:
            raise Disconnected
        task = self.spawn(call(self.arena, *arguments, **options))
        await asyncio.wait([task])
        if task.cancelled():
            raise Disconnected
        return task.result()

    def kill(self):
        """Its tasks unwind, but nothing that they do then reaches the store or a bot."""
        self.is_dead = True
        if self.tasks:
            for task in self.tasks:
                task.cancel()
            asyncio.get_running_loop().call_later(0.001, self.kill)


def owned_task(loop, work, **options):
    """A task factory that tells each process which tasks are its own."""
    task = asyncio.Task(work, loop=loop, **options)
    if (process := _current.get()) is not None:
        process.tasks[task] = None
        task.add_done_callback(process.tasks.pop)
        if process.is_dead:
            process.kill()
    return task


class FaultyDatabase(Database):
    def __init__(self, store, process, faults):
        super().__init__(store)
        self._process = process
        self._faults = faults
        self._writer_free_at = 0

    def glance(self, query, **values):
        return self.read(lambda session: session.connection().execute(query, values).all())

    def _run(self, threads, engine, work):
        loop, faults, process = asyncio.get_running_loop(), self._faults, self._process
        outcome = loop.create_future()
        is_write = threads is not self._readers
        begins_at = loop.time() + faults.delay()
        if threads is self._writer:
            begins_at = self._writer_free_at = max(begins_at, self._writer_free_at + 0.0001)

        def report(settle, value):
            if not outcome.done() and not process.is_dead:
                settle(value)

        def transact():
            if process.is_dead:
                return
            fate = None if process.is_sheltered else faults.fate(process, is_write)
            # The store may try again a transaction that was interrupted, and that goes well.
            fates = [fate]
            try:
                result = self._transact(engine, partial(self._meet, fates, work))
            except Exception as error:
                loop.call_later(faults.delay(), report, outcome.set_exception, error)
            else:
                loop.call_later(faults.delay(), report, outcome.set_result, result)
            if fate in ("killed before commit", "killed after commit"):
                process.kill()

        loop.call_at(begins_at, transact)
        return outcome

    def _meet(self, fates, work, session):
        fate = fates.pop() if fates else None
        if fate in ("cut off", "failed read"):
            raise driver_error(self)
        result = work(session)
        if fate in ("failed after commit", "killed after commit"):
            session.flush()
            session.connection().exec_driver_sql("COMMIT")
        if fate is not None:
            raise driver_error(self, is_passing=fate == "interrupted once" and self.is_shared)
        return result


def driver_error(database, *, is_passing=False):
    """What the driver raises for a lost connection or a failing disk."""
    if database.is_shared:
        lost = psycopg.OperationalError("the connection was lost")
        return DBAPIError(None, None, lost, connection_invalidated=is_passing)
    error = sqlite3.OperationalError("disk I/O error")
    error.sqlite_errorcode = sqlite3.SQLITE_IOERR
    return DBAPIError(None, None, error)
