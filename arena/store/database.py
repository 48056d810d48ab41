"""The embedded store: SQLite in a folder, with one writer thread and a few readers."""

import asyncio
import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock
from sqlalchemy import URL, Connection, Engine, create_engine, event
from sqlalchemy.exc import DBAPIError
from sqlmodel import Session

from arena.errors import ArenaError
from arena.store.migrating import migrate

FILE_NAME = "arena.sqlite3"
_READERS = 4
_BUSY_SECONDS = 30

T = TypeVar("T")


class StorageError(ArenaError):
    """The store failed. Nothing of the transaction was kept."""


class Database:
    """Runs each piece of work in a transaction of its own, off the event loop."""

    def __init__(self, folder: Path) -> None:
        self._path = path = folder / FILE_NAME
        try:
            # The seeds of matches in play are in here, so it is not for other users to read.
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.touch(mode=0o600)
            with FileLock(folder / "migrate.lock"):
                _migrate(path)
        except FileExistsError:
            raise StorageError(f"{folder}: this is a file, and the data needs a folder") from None
        except OSError as error:
            raise StorageError(f"{folder}: cannot keep data here: {error.strerror}") from None
        except (DBAPIError, sqlite3.Error) as error:
            raise StorageError(f"{path}: {getattr(error, 'orig', error)}") from None
        self._writing = _engine(path, "BEGIN IMMEDIATE", "foreign_keys=ON")
        self._reading = _engine(path, "BEGIN", "query_only=ON")
        self._writer = ThreadPoolExecutor(1, thread_name_prefix="store-write")
        self._readers = ThreadPoolExecutor(_READERS, thread_name_prefix="store-read")

    async def write(self, work: Callable[[Session], T]) -> T:
        """Returns once the work is on disk. If it raises, nothing of it is kept."""
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._writer, self._transact, self._writing, work)

    async def read(self, work: Callable[[Session], T]) -> T:
        """The work sees one consistent moment."""
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._readers, self._transact, self._reading, work)

    def close(self) -> None:
        self._readers.shutdown()
        self._writer.shutdown()
        self._reading.dispose()
        self._writing.dispose()

    def _transact(self, engine: Engine, work: Callable[[Session], T]) -> T:
        try:
            with Session(engine, expire_on_commit=False) as session, session.begin():
                return work(session)
        except DBAPIError as error:
            if isinstance(error.orig, sqlite3.OperationalError):
                raise StorageError(f"{self._path}: {error.orig}") from error
            raise


def _migrate(path: Path) -> None:
    # Foreign keys stay off here: SQLite alters a table by copying it and dropping the old one.
    engine = _engine(path, "BEGIN IMMEDIATE", "journal_mode=WAL")
    try:
        with engine.begin() as connection:
            migrate(connection, str(path))
    finally:
        engine.dispose()


def _engine(path: Path, begin: str, pragma: str) -> Engine:
    engine = create_engine(
        URL.create("sqlite", database=str(path)),
        connect_args={"timeout": _BUSY_SECONDS, "isolation_level": None},
        # An error's text would otherwise carry seeds and cards into the logs.
        hide_parameters=True,
    )

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: Any) -> None:
        connection.execute("PRAGMA synchronous=FULL")
        connection.execute(f"PRAGMA {pragma}")

    @event.listens_for(engine, "begin")
    def begin_at_once(connection: Connection) -> None:
        # Left alone, the driver begins only at the first write, after the reads that it rests on.
        connection.exec_driver_sql(begin)

    return engine
