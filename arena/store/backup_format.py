"""A backup is an SQLite database with a store's tables, marked and summed in its header.

Its `alembic_version` table says which tables those are, so a later version can migrate it.
"""

import contextlib
import os
import sqlite3
import stat
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from alembic.script import ScriptDirectory
from sqlalchemy import Connection, NullPool, create_engine

from arena.errors import ArenaError
from arena.store.backend import beginning_with
from arena.store.migrating import alembic_config

TRANSIENT_TABLES = ("call_ticket", "process", "voice_signal", "listener", "guess")
"""They tell of processes, connections and the last minutes, so a backup holds none of them."""

_SQLITE = b"SQLite format 3\0"
_MARK = b"Naip"
# In SQLite's header. The sum is in `user_version` and the mark in `application_id`.
_HEADER_BYTES = 100
_PAGE_SIZE, _JOURNAL, _PAGES = slice(16, 18), slice(18, 19), slice(28, 32)
_SUM, _APPLICATION = slice(60, 64), slice(68, 72)
_PACKED = (b"\x1f\x8b", b"PK\x03\x04", b"\x28\xb5\x2f\xfd", b"\xfd7zXZ", b"BZh")


def rows_at_once(table: str) -> int:
    """How many to hold in memory while copying. A hand-in's row has its whole archive."""
    return 1 if table == "hand_in" else 5000


@contextlib.contextmanager
def connected(path: Path, *, to_write: bool = False) -> Iterator[Connection]:
    """One transaction. There is no journal, since a draft that fails is thrown away."""

    def connect() -> sqlite3.Connection:
        uri = f"{path.absolute().as_uri()}?{'mode=rw' if to_write else 'immutable=1'}"
        connection = sqlite3.connect(uri, uri=True, isolation_level=None, check_same_thread=False)
        if to_write:
            connection.executescript("PRAGMA journal_mode=OFF; PRAGMA secure_delete=ON")
        return connection

    engine = create_engine("sqlite://", creator=connect, poolclass=NullPool, hide_parameters=True)
    with beginning_with(engine, "BEGIN").begin() as connection:
        yield connection


def known_revisions(connection: Connection) -> list[str]:
    """The latest first."""
    scripts = ScriptDirectory.from_config(alembic_config(connection))
    return [script.revision for script in scripts.walk_revisions()]


def seal(path: Path) -> None:
    """Make a finished draft a backup, and see it to the disk."""
    with path.open("r+b") as file:
        checksum = _checksum(file)
        for place, value in ((_SUM, checksum), (_APPLICATION, _MARK)):
            file.seek(place.start)
            file.write(value)
        file.flush()
        os.fsync(file.fileno())


def is_backup(path: Path) -> bool:
    with path.open("rb") as file:
        return _is_marked(file.read(_HEADER_BYTES))


def require_whole(path: Path) -> None:
    """Raises `ArenaError` unless it is a backup, and just as it was written."""
    try:
        mode = path.stat().st_mode
        if not stat.S_ISREG(mode):
            what = "a folder" if stat.S_ISDIR(mode) else "a pipe or a device"
            raise ArenaError(f"{path}: this is {what}; name a file that `arena backup` wrote")
        with path.open("rb") as file:
            objection = _objection(file)
    except OSError as error:
        raise ArenaError(f"{path}: cannot read it: {error.strerror}") from None
    if objection is not None:
        raise ArenaError(f"{path}: {objection}")


def _objection(file: BinaryIO) -> str | None:
    header, size = file.read(_HEADER_BYTES), os.fstat(file.fileno()).st_size
    if not header:
        return "the file is empty"
    if header.startswith(_PACKED):
        return "the file is compressed; unpack it first"
    if not _SQLITE.startswith(header[: len(_SQLITE)]):
        return "this is not a backup that `arena backup` wrote"
    if size < _HEADER_BYTES:
        return f"the backup is cut short, at {size} bytes"
    if not _is_marked(header):
        return (
            "this is an SQLite database, but not a backup; "
            "if it is a store, make one with `arena backup FILE --data ITS-FOLDER`"
        )
    # A page of 65,536 bytes is written as 1.
    page_size = int.from_bytes(header[_PAGE_SIZE])
    whole = int.from_bytes(header[_PAGES]) * (65536 if page_size == 1 else page_size)
    if size < whole:
        return f"the backup is cut short: it has {size:,} of its {whole:,} bytes"
    if _checksum(file) != header[_SUM]:
        return "the backup was damaged or changed after it was written: its checksum is wrong"
    return None


def _is_marked(header: bytes) -> bool:
    # A backup that was put in a data folder and served keeps its mark, but gains a write-ahead log.
    is_served = header[_JOURNAL] == b"\2"
    return header.startswith(_SQLITE) and header[_APPLICATION] == _MARK and not is_served


def _checksum(file: BinaryIO) -> bytes:
    file.seek(_HEADER_BYTES)
    checksum = 0
    while block := file.read(1 << 20):
        checksum = zlib.crc32(block, checksum)
    return checksum.to_bytes(4)
