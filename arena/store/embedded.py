"""The embedded store: SQLite in a folder."""

import contextlib
import shutil
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from sqlalchemy import URL, Connection, Engine, create_engine, event
from sqlalchemy.dialects import sqlite
from sqlalchemy.exc import DBAPIError

from arena.errors import ArenaError, StorageError
from arena.store.backend import Query, Rows, beginning_with
from arena.store.migrating import migrate
from arena.store.right_of_way import RightOfWay

FILE_NAME = "arena.sqlite3"
_BUSY_SECONDS = 30
_LEAST_FREE_BYTES = 1 << 20
_OUTAGES = {
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_CORRUPT,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_NOMEM,
    sqlite3.SQLITE_NOTADB,
    sqlite3.SQLITE_PROTOCOL,
    sqlite3.SQLITE_READONLY,
}


class Embedded:
    def __init__(self, folder: Path) -> None:
        self._path = path = folder / FILE_NAME
        try:
            # The seeds of matches in play are in here, so it is not for other users to read.
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(folder / "migrate.lock"):
                # Closing any handle on the file would drop this process's SQLite locks on it.
                if not path.exists():
                    path.touch(mode=0o600)
                _migrate(path)
        except FileExistsError:
            raise ArenaError(f"{folder}: this is a file, and the data needs a folder") from None
        except OSError as error:
            raise ArenaError(f"{folder}: cannot keep data here: {error.strerror}") from None
        except (DBAPIError, sqlite3.Error) as error:
            raise ArenaError(f"{path}: {getattr(error, 'orig', error)}") from None
        self.reading = _engine(path, "BEGIN", "query_only=ON")
        self.writing = _engine(path, "BEGIN IMMEDIATE", "foreign_keys=ON")
        self.patient = self.side_writing = self.row_writing = self.writing
        self._glancing: sqlite3.Connection | None = None
        self._way = way = RightOfWay(folder / "writing.lock")
        event.listen(self.writing, "checkout", lambda *_: way.approach())
        event.listen(self.writing, "checkin", lambda *_: way.leave())

    def take_locks(self, connection: Connection, numbers: Sequence[int]) -> None:
        """Every write has the whole store to itself."""

    def try_locks(self, connection: Connection, numbers: Sequence[int]) -> bool:
        return True

    def rows_at_once(self, query: Query, values: Mapping[str, object]) -> Rows | None:
        # A reader never waits for a writer, and the look-up costs far less than a thread would.
        text, constants = _compiled(query)
        try:
            if self._glancing is None:
                self._glancing = sqlite3.connect(
                    f"{self._path.resolve().as_uri()}?mode=rw",
                    timeout=0,
                    isolation_level=None,
                    check_same_thread=False,
                    uri=True,
                )
            return self._glancing.execute(text, {**constants, **values}).fetchall()
        except sqlite3.Error:
            return None

    def probe(self, connection: Connection) -> None:
        # The log reuses its own space, so a small write can succeed for a while on a full disk.
        if shutil.disk_usage(self._path.parent).free < _LEAST_FREE_BYTES:
            raise StorageError(f"{self._path}: the disk is full")
        connection.exec_driver_sql("PRAGMA user_version = 0")

    def give_way(self) -> None:
        self._way.gives_way = True

    def close(self) -> None:
        if self._glancing is not None:
            self._glancing.close()
            self._glancing = None

    def outage(self, error: DBAPIError) -> str | None:
        primary_code = getattr(error.orig, "sqlite_errorcode", 0) & 0xFF
        return f"{self._path}: {error.orig}" if primary_code in _OUTAGES else None

    def is_deadlock(self, error: DBAPIError) -> bool:
        return False

    @contextlib.contextmanager
    def exclusive(self, name: str) -> Iterator[bool]:
        with contextlib.ExitStack() as held:
            try:
                held.enter_context(FileLock(self._path.with_name(f"{name}.lock"), blocking=False))
                is_ours = True
            except Timeout:
                is_ours = False
            yield is_ours


@lru_cache(maxsize=64)
def _compiled(query: Query) -> tuple[str, Mapping[str, object]]:
    compiled = query.compile(dialect=sqlite.dialect(paramstyle="named"))
    return compiled.string, compiled.params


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
        # Left alone, the driver begins only at the first write, after the reads that it rests on.
        connect_args={"timeout": _BUSY_SECONDS, "isolation_level": None},
        # An error's text would otherwise carry seeds and cards into the logs.
        hide_parameters=True,
    )

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: Any) -> None:
        connection.execute("PRAGMA synchronous=FULL")
        # On macOS, a plain fsync leaves the data in the drive's cache. Elsewhere this does nothing.
        connection.execute("PRAGMA fullfsync=ON")
        connection.execute(f"PRAGMA {pragma}")

    return beginning_with(engine, begin)
