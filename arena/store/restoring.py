"""Copying a backup's rows into an empty store of either kind."""

import contextlib
import shutil
import sqlite3
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import psycopg
from alembic.runtime.migration import MigrationContext
from sqlalchemy import Connection, Table, func, select, update
from sqlalchemy.exc import DBAPIError

from arena.errors import ArenaError
from arena.settings import Store
from arena.store import backup_format
from arena.store.migrating import migrate
from arena.store.tables import METADATA, BotRow, MatchRow

_Batches = Iterator[Sequence[Sequence[Any]]]


@contextlib.contextmanager
def opened_backup(path: Path) -> Iterator[Connection]:
    """With this version's tables. An older one is migrated in a copy, and stays as it is."""
    backup_format.require_whole(path)
    with contextlib.ExitStack() as stack:
        try:
            backup = stack.enter_context(backup_format.connected(path))
            revision = MigrationContext.configure(backup).get_current_revision()
            known = backup_format.known_revisions(backup)
            if revision is None:
                raise ArenaError(f"{path}: the backup holds no store")
            if revision not in known:
                raise ArenaError(f"{path}: a newer Naipes Arena wrote this backup; upgrade first")
            if revision != known[0]:
                folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="arena-restore-"))
                copy = Path(shutil.copyfile(path, Path(folder) / "backup"))
                backup = stack.enter_context(backup_format.connected(copy, to_write=True))
                migrate(backup, str(path))
        except DBAPIError as error:
            raise ArenaError(f"{path}: cannot read the backup: {error.orig}") from None
        yield backup


def copy_in(
    backup: Connection, target: Connection, store: Store, is_wanted: Callable[[], bool]
) -> int:
    """In the target's transaction. Returns how many matches there are."""
    tables = [t for t in METADATA.sorted_tables if t.name not in backup_format.TRANSIENT_TABLES]
    if any(target.execute(table.select().limit(1)).first() for table in tables):
        raise ArenaError(
            f"{store}: this store is not empty; restore into a new folder or database, "
            "before any server has started on it"
        )
    add_rows = _insert if target.dialect.name == "sqlite" else _copy
    for table in tables:
        try:
            add_rows(target, table, _batches(backup, table, is_wanted))
        except (DBAPIError, sqlite3.Error, psycopg.Error) as error:
            # Later lines hold details, which can quote a row.
            cause = str(getattr(error, "orig", error)).strip().splitlines()[0]
            raise ArenaError(f"{store}: nothing was restored: table {table}: {cause}") from None
    # No bot has dialled in here yet, and the old addresses may be anybody's on this network.
    target.execute(update(BotRow.__table__).values(relay=None, relay_stream=None))
    return target.execute(select(func.count()).select_from(MatchRow.__table__)).scalar_one()


def _batches(backup: Connection, table: Table, is_wanted: Callable[[], bool]) -> _Batches:
    # The driver's own cursor, since there may be tens of millions of rows.
    rows = backup.connection.cursor()
    rows.execute(str(table.select().compile(backup)))
    while batch := rows.fetchmany(backup_format.rows_at_once(table.name)):
        if not is_wanted():
            raise ArenaError("the restore was interrupted")
        yield batch


def _insert(target: Connection, table: Table, batches: _Batches) -> None:
    insert = str(table.insert().compile(target))
    for batch in batches:
        target.exec_driver_sql(insert, list(batch))


def _copy(target: Connection, table: Table, batches: _Batches) -> None:
    quote = target.dialect.identifier_preparer.quote
    name, columns = quote(table.name), ", ".join(quote(column.name) for column in table.columns)
    driver = target.connection.driver_connection
    assert isinstance(driver, psycopg.Connection)
    with driver.cursor().copy(f"COPY {name} ({columns}) FROM STDIN") as copy:
        for batch in batches:
            for row in batch:
                copy.write_row(row)
    if (key := table.autoincrement_column) is not None:
        sequence = func.pg_get_serial_sequence(name, key.name)
        target.execute(select(func.setval(sequence, func.coalesce(func.max(key), 0) + 1, False)))
    # Until it has counted the rows, PostgreSQL plans every query as if the table were tiny.
    target.exec_driver_sql(f"ANALYZE {name}")
