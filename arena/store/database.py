"""Transactions, on either kind of store."""

import asyncio
import contextlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from sqlalchemy import Engine
from sqlalchemy.exc import DBAPIError
from sqlmodel import Session

from arena.errors import ArenaError, StorageError
from arena.settings import Store
from arena.store.backend import READERS, Backend, Query, Rows
from arena.store.embedded import FILE_NAME, Embedded

_TRIES = 3

T = TypeVar("T")


class Database:
    """Runs each piece of work in a transaction of its own, off the event loop."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.is_shared = not isinstance(store, Path)
        self.failures = 0
        """How many transactions have ended in a `StorageError`."""
        self.last_failure = ""
        self._backend = _open(store)
        self._writer = ThreadPoolExecutor(1, thread_name_prefix="store-write")
        self._readers = ThreadPoolExecutor(READERS, thread_name_prefix="store-read")
        self._bystander = (
            ThreadPoolExecutor(2, thread_name_prefix="store-rows")
            if self.is_shared
            else self._writer
        )

    async def write(self, work: Callable[[Session], T], *, patient: bool = False) -> T:
        """Returns once the work is on disk. If the work raises, nothing of it is kept.

        Writes take turns, across processes too. PostgreSQL ends one that falls silent, so that a
        paused process holds up no other, unless it is `patient`.
        """
        engine = self._backend.patient if patient else self._backend.writing
        return await self._run(self._writer, engine, work)

    async def write_rows(self, work: Callable[[Session], T]) -> T:
        """A write that need not wait its turn, since it locks every row that it depends on."""
        return await self._run(self._bystander, self._backend.row_writing, work)

    async def read(self, work: Callable[[Session], T]) -> T:
        """The work sees one consistent moment."""
        return await self._run(self._readers, self._backend.reading, work)

    async def glance(self, query: Query, **values: object) -> Rows:
        """A `read` of a few rows by key, for what is asked at every move.

        The query must be built once, with `bindparam`s for the values. Rows are plain tuples as
        the driver gives them, so a boolean may be 0 or 1. It may return without yielding.
        """
        rows = self._backend.rows_at_once(query, values)
        if rows is not None:
            return rows
        return await self.read(lambda session: session.connection().execute(query, values).all())

    def probe(self, session: Session) -> None:
        """Work that changes nothing, but fails on a store that has no room to grow."""
        self._backend.probe(session.connection())

    def give_way(self) -> None:
        """From now on this process's writes let those of others, where people wait, go first."""
        self._backend.give_way()

    def exclusive(self, name: str) -> contextlib.AbstractContextManager[bool]:
        """Holds the name for the block, or yields False if another process holds it."""
        return self._backend.exclusive(name)

    def close(self) -> None:
        for threads in (self._readers, self._writer, self._bystander):
            threads.shutdown()
        backend = self._backend
        for engine in (backend.reading, backend.writing, backend.patient, backend.row_writing):
            engine.dispose()
        backend.close()

    def _run(
        self, threads: ThreadPoolExecutor, engine: Engine, work: Callable[[Session], T]
    ) -> asyncio.Future[T]:
        return asyncio.get_running_loop().run_in_executor(threads, self._transact, engine, work)

    def _transact(self, engine: Engine, work: Callable[[Session], T], tries: int = _TRIES) -> T:
        may_repeat = True
        try:
            with Session(engine, expire_on_commit=False) as session:
                with session.begin():
                    session.connection()
                    # A read or a patient write may feed a file, which is not rolled back.
                    may_repeat = engine in (self._backend.writing, self._backend.row_writing)
                    result = work(session)
                    session.flush()
                    may_repeat = False
                for follow_up in session.info.get(after_commit, ()):
                    follow_up()
                return result
        except DBAPIError as error:
            # A pooled connection may have died long ago, or been ended for our silence. Unless
            # that shows only at the commit, it is certain that nothing was kept.
            is_passing = error.connection_invalidated or self._backend.is_deadlock(error)
            if tries > 1 and may_repeat and is_passing:
                return self._transact(engine, work, tries - 1)
            if (cause := self._backend.outage(error)) is None:
                raise
            self.failures, self.last_failure = self.failures + 1, cause
            raise StorageError(cause) from None


def after_commit(session: Session, follow_up: Callable[[], object]) -> None:
    """Called in the transaction's thread, even if whoever awaited it has been cancelled."""
    session.info.setdefault(after_commit, []).append(follow_up)


def require_store(store: Store) -> Store:
    """For a command that has no use for a new, empty store."""
    if isinstance(store, Path) and not (store / FILE_NAME).exists():
        raise ArenaError(f"{store}: there is no store here; see --data")
    return store


def _open(store: Store) -> Backend:
    if isinstance(store, Path):
        return Embedded(store)
    # Here, so that the embedded store does not pay for loading the driver.
    from arena.store.shared import Shared

    return Shared(store)
