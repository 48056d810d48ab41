"""Transactions, on either kind of store."""

import asyncio
import contextlib
import time
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar
from weakref import WeakValueDictionary

from sqlalchemy import Connection, Engine
from sqlalchemy.exc import DBAPIError
from sqlmodel import Session

from arena.errors import ArenaError, StorageError
from arena.settings import Store
from arena.store.backend import READERS, ROW_WRITERS, SIDE_WRITERS, Backend, Query, Rows
from arena.store.embedded import FILE_NAME, Embedded
from arena.store.lanes import two_lanes
from arena.store.locks import Contended, Held, Subject, numbers_of

if TYPE_CHECKING:
    from arena.store.shared.direct import Direct

_TRIES = 3

T = TypeVar("T")


class _Session(Session):
    """Within a connection's own transaction. Work that leaves the ORM alone does not pay for it."""

    def __init__(self, connection: Connection) -> None:
        super().__init__(connection, expire_on_commit=False, join_transaction_mode="rollback_only")
        self._given = connection

    def connection(self, *given: Any, **named: Any) -> Connection:
        return super().connection(*given, **named) if self.in_transaction() else self._given


class Database:
    """Runs each piece of work in a transaction of its own, off the event loop."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.is_shared = not isinstance(store, Path)
        self.failures = 0
        """How many transactions have ended in a `StorageError`."""
        self.last_failure = ""
        self._backend, self.direct = _open(store)
        self._readers: Executor = ThreadPoolExecutor(READERS, thread_name_prefix="store-read")
        self._writer, self._bystander = two_lanes("store-write")
        self._side_writers = self._writer
        if self.is_shared:
            self._side_writers = ThreadPoolExecutor(SIDE_WRITERS, thread_name_prefix="store-side")
            self._bystander = ThreadPoolExecutor(ROW_WRITERS, thread_name_prefix="store-rows")
        self._asked_at: dict[Executor, dict[asyncio.Future[Any], float]] = {
            self._bystander: {},
            self._side_writers: {},
        }
        self._lines: WeakValueDictionary[Subject, asyncio.Lock] = WeakValueDictionary()

    async def write(
        self,
        work: Callable[[Session], T],
        *,
        about: Sequence[Subject] | None = None,
        patient: bool = False,
    ) -> T:
        """Returns once the work is on disk. If the work raises, nothing of it is kept.

        With no `about`, it has the store to itself, across processes too. PostgreSQL ends one that
        falls silent, so that a paused process holds up no other, unless it is `patient`.

        A write `about` some things, the most contended first, goes beside those about others. It
        must `locks.hold` or lock the row of whatever else it changes by what it has read.
        """
        if about is None:
            engine = self._backend.patient if patient else self._backend.writing
            return await self._run(self._writer, engine, partial(_alone, work))
        async with self._line_for(about):
            subjects: Collection[Subject] = about
            while True:
                locked = partial(self._under_locks, subjects, work)
                try:
                    return await self._run(self._side_writers, self._backend.side_writing, locked)
                except Contended as contended:
                    subjects = contended.subjects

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

    def wait_seconds(self) -> float:
        """The age of the oldest move, start or finish that has yet to be stored.

        One that PostgreSQL keeps waiting for a lock holds up no other, while there are threads.
        """
        now, moves, others = time.monotonic(), *self._asked_at.values()
        queued = islice(others.values(), SIDE_WRITERS if self.is_shared else 0, None)
        return now - min(next(iter(moves.values()), now), next(queued, now))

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
        for threads in (self._readers, self._writer, self._side_writers, self._bystander):
            threads.shutdown()
        backend = self._backend
        for engine in (backend.reading, backend.patient, *self._repeatable()):
            engine.dispose()
        backend.close()

    def _repeatable(self) -> tuple[Engine, ...]:
        """A read or a patient write may feed a file, which is not rolled back."""
        return self._backend.writing, self._backend.side_writing, self._backend.row_writing

    def _line_for(self, about: Sequence[Subject]) -> contextlib.AbstractAsyncContextManager[None]:
        """Writes about one thing wait here, or a league that is held up would take every thread."""
        if not about or self._side_writers is self._writer:
            return contextlib.nullcontext()
        return self._lines.setdefault(about[0], asyncio.Lock())

    def _under_locks(
        self, subjects: Collection[Subject], work: Callable[[Session], T], session: Session
    ) -> T:
        if subjects:
            self._backend.take_locks(session.connection(), numbers_of(subjects))
        session.info[Held] = Held(subjects, self._backend.try_locks)
        return work(session)

    def _run(
        self, threads: Executor, engine: Engine, work: Callable[[Session], T]
    ) -> asyncio.Future[T]:
        done = asyncio.get_running_loop().run_in_executor(threads, self._transact, engine, work)
        if (asked_at := self._asked_at.get(threads)) is not None:
            asked_at[done] = time.monotonic()
            done.add_done_callback(asked_at.pop)
        return done

    def _transact(self, engine: Engine, work: Callable[[Session], T], tries: int = _TRIES) -> T:
        may_repeat = True
        try:
            with engine.connect() as connection, _Session(connection) as session:
                with connection.begin():
                    may_repeat = engine in self._repeatable()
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


def _alone(work: Callable[[Session], T], session: Session) -> T:
    session.info[Held] = None
    return work(session)


def after_commit(session: Session, follow_up: Callable[[], object]) -> None:
    """Called in the transaction's thread, even if whoever awaited it has been cancelled."""
    session.info.setdefault(after_commit, []).append(follow_up)


def require_store(store: Store) -> Store:
    """For a command that has no use for a new, empty store."""
    if isinstance(store, Path) and not (store / FILE_NAME).exists():
        raise ArenaError(f"{store}: there is no store here; see --data")
    return store


def _open(store: Store) -> tuple[Backend, "Direct | None"]:
    if isinstance(store, Path):
        return Embedded(store), None
    # Here, so that the embedded store does not pay for loading the driver.
    from arena.store.shared.backend import Shared

    shared = Shared(store)
    return shared, shared.direct
