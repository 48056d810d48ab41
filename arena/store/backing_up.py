"""Copying one moment of a store into a backup.

The store is read as it is and not opened as a `Database`, which would migrate it: the backup that
is wanted most is the one from just before an upgrade.
"""

import contextlib
import os
import sqlite3
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import psycopg
from alembic import command
from msgspec import Struct
from psycopg import sql
from sqlalchemy import inspect
from sqlalchemy.exc import DBAPIError

from arena.errors import ArenaError
from arena.settings import DatabaseUrl, Store
from arena.store import backup_format
from arena.store.database import require_store
from arena.store.embedded import FILE_NAME
from arena.store.migrating import alembic_config
from arena.store.shared.connecting import cause_of, options_for
from arena.store.soundness import damage_in

_BUSY_SECONDS = 30


class Backup(Struct, frozen=True):
    matches: int
    size: int
    damage: list[str]
    """What was wrong in the store, and so is in its copy."""


def back_up(store: Store, path: Path, *, overwrite: bool = False) -> Backup:
    """The file appears whole or not at all, and only its owner may read it."""
    require_tables(store)
    try:
        _require_room_for(path, overwrite)
        with _draft_beside(path) as draft:
            if isinstance(store, Path):
                _copy_embedded(store, draft)
            else:
                _copy_shared(store, draft)
            with backup_format.connected(draft) as copy:
                matches = copy.exec_driver_sql('SELECT count(*) FROM "match"').scalar_one()
                damage = list(damage_in(copy))
            backup_format.seal(draft)
            size = draft.stat().st_size
            _publish(draft, path, overwrite)
    except OSError as error:
        raise ArenaError(f"{path}: cannot write here: {error.strerror}") from None
    except (sqlite3.Error, DBAPIError) as error:
        cause = getattr(error, "orig", error)
        raise ArenaError(f"{path}: no backup of {store} was made: {cause}") from None
    return Backup(matches, size, damage)


def require_tables(store: Store) -> Store:
    """A mistyped place must not pass for a store with nothing in it."""
    if isinstance(store, DatabaseUrl):
        with _snapshot(store) as source:
            _revision(source, store)
    return require_store(store)


def _require_room_for(path: Path, overwrite: bool) -> None:
    if path.is_dir():
        raise ArenaError(f"{path}: this is a folder; name a file in it")
    if not os.path.lexists(path):
        return
    is_file = path.is_file() and not path.is_symlink()
    if not is_file or (path.stat().st_size and not backup_format.is_backup(path)):
        raise ArenaError(f"{path}: this exists and is not a backup; choose another name")
    if not overwrite:
        raise ArenaError(f"{path}: this exists; choose another name, or give --overwrite")


@contextlib.contextmanager
def _draft_beside(path: Path) -> Iterator[Path]:
    handle, name = tempfile.mkstemp(".part", f"{path.name[:50]}.", path.parent)
    os.close(handle)
    try:
        yield Path(name)
    finally:
        for leftover in (name, f"{name}-journal"):
            Path(leftover).unlink(missing_ok=True)


def _publish(draft: Path, path: Path, overwrite: bool) -> None:
    try:
        # Unlike a rename, this cannot replace a file that has appeared meanwhile.
        os.link(draft, path)
    except OSError:
        # The name is taken, or the file system has no links.
        _require_room_for(path, overwrite)
        draft.replace(path)
    # Not every system can sync a folder.
    with contextlib.suppress(OSError):
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def _copy_embedded(folder: Path, draft: Path) -> None:
    uri = f"{(folder / FILE_NAME).absolute().as_uri()}?mode=rw"
    with contextlib.closing(sqlite3.connect(uri, uri=True, timeout=_BUSY_SECONDS)) as source:
        source.execute("VACUUM INTO ?", [str(draft.absolute())])
    with backup_format.connected(draft, to_write=True) as copy:
        for table in set(inspect(copy).get_table_names()) & {*backup_format.TRANSIENT_TABLES}:
            copy.exec_driver_sql(f'DELETE FROM "{table}"')


def _copy_shared(url: DatabaseUrl, draft: Path) -> None:
    with _snapshot(url) as source, backup_format.connected(draft, to_write=True) as copy:
        revision = _revision(source, url)
        if revision not in backup_format.known_revisions(copy):
            raise ArenaError(f"{url}: a newer Naipes Arena wrote this database; upgrade to copy it")
        command.upgrade(alembic_config(copy), revision)
        tables = inspect(copy)
        for table in tables.get_table_names():
            if table in ("alembic_version", *backup_format.TRANSIENT_TABLES):
                continue
            columns = [column["name"] for column in tables.get_columns(table)]
            query = sql.SQL("SELECT {} FROM {}").format(
                sql.SQL(", ").join(map(sql.Identifier, columns)), sql.Identifier(table)
            )
            insert = f'INSERT INTO "{table}" VALUES ({", ".join("?" * len(columns))})'
            with source.cursor("backup", binary=True) as rows:
                rows.execute(query)
                while batch := rows.fetchmany(backup_format.rows_at_once(table)):
                    copy.exec_driver_sql(insert, batch)


@contextlib.contextmanager
def _snapshot(url: DatabaseUrl) -> Iterator[psycopg.Connection[Any]]:
    try:
        with psycopg.connect(**options_for(url)) as connection:
            connection.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
            connection.read_only = True
            yield connection
    except psycopg.Error as error:
        raise ArenaError(cause_of(url, error)) from None


def _revision(source: psycopg.Connection[Any], url: DatabaseUrl) -> str:
    with contextlib.suppress(psycopg.errors.UndefinedTable):
        for (revision,) in source.execute("SELECT version_num FROM alembic_version"):
            return str(revision)
    raise ArenaError(f"{url}: there is no store here; see --database")
