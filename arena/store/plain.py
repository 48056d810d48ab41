"""Reading and writing without the ORM, whose objects cost several times what their rows do."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, TypeVar, cast

from sqlalchemy import CursorResult, Executable, Table
from sqlmodel import Session

from arena.store.tables.base import Row

R = TypeVar("R", bound=Row)
Outcome = CursorResult[*tuple[Any, ...]]


def run(session: Session, statement: Executable, **values: object) -> Outcome:
    """It sees what the session's objects have changed, but they do not see what it changes."""
    session.flush()
    return session.connection().execute(statement, values)


def first_row(session: Session, _kind: type[R], query: Executable, **values: object) -> R | None:
    """For a query of all the columns of that kind of row. What it gives cannot be changed."""
    return cast(R | None, run(session, query, **values).first())


def rows_of(session: Session, _kind: type[R], query: Executable, **values: object) -> Sequence[R]:
    """As `first_row`, but all of them."""
    return cast(Sequence[R], run(session, query, **values).all())


def put_rows(session: Session, kind: type[Row], rows: Sequence[Sequence[object]]) -> None:
    """Add or replace rows, each given as all its columns in order.

    One statement does it, since each gives up the interpreter while the write lock is held.
    """
    if rows:
        connection = session.connection()
        mark = "?" if connection.dialect.name == "sqlite" else "%s"
        values = tuple(value for row in rows for value in row)
        connection.exec_driver_sql(_upsert(kind.__table__, len(rows), mark), values)


@lru_cache(maxsize=256)
def _upsert(table: Table, rows: int, mark: str) -> str:
    names = ", ".join(f'"{column.name}"' for column in table.columns)
    keys = ", ".join(f'"{column.name}"' for column in table.primary_key)
    changes = [f'"{c.name}" = excluded."{c.name}"' for c in table.columns if not c.primary_key]
    values = ", ".join([f"({', '.join([mark] * len(table.columns))})"] * rows)
    return (
        f'INSERT INTO "{table.name}" ({names}) VALUES {values}'
        f" ON CONFLICT ({keys}) DO UPDATE SET {', '.join(changes)}"
    )
