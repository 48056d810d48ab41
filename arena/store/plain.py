"""Reading and writing without the ORM, whose objects cost several times what their rows do."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache
from itertools import chain
from typing import Any, TypeVar, cast

from msgspec import defstruct
from sqlalchemy import CursorResult, Executable, FunctionElement, Table
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlmodel import Session

from arena.store.tables.base import Row

# Both stores limit the values in a statement.
_MOST_ROWS = 500

R = TypeVar("R", bound=Row)
Outcome = CursorResult[*tuple[Any, ...]]


class InOneValue(FunctionElement[str]):
    """Gathers these columns of all the rows as the text of a JSON array of arrays.

    SQLite's driver gives up the interpreter at each row, and must win it back from the event loop.
    """

    inherit_cache = True


@compiles(InOneValue)
def _on_sqlite(gathered: InOneValue, compiler: SQLCompiler, **how: Any) -> str:
    return f"json_group_array(json_array({compiler.process(gathered.clauses, **how)}))"


@compiles(InOneValue, "postgresql")
def _on_postgresql(gathered: InOneValue, compiler: SQLCompiler, **how: Any) -> str:
    row = f"json_build_array({compiler.process(gathered.clauses, **how)})"
    return f"coalesce(json_agg({row})::text, '[]')"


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


def plain_kind(kind: type[R]) -> Callable[..., R]:
    """Takes all that kind's columns in order, and gives a row that cannot be changed."""
    names = [column.name for column in kind.__table__.columns]
    return cast(Callable[..., R], defstruct(kind.__name__, names, frozen=True, gc=False))


def put_rows(session: Session, kind: type[Row], rows: Sequence[Sequence[object]]) -> None:
    """Add or replace rows, each given as all its columns in order."""
    _with_values(session, _upsert(kind.__table__), rows)


def add_rows(session: Session, kind: type[Row], rows: Sequence[Mapping[str, object]]) -> None:
    """All name the same columns in the same order. Only the database's own defaults apply."""
    if rows:
        names = ", ".join(f'"{name}"' for name in rows[0])
        statement = f'INSERT INTO "{kind.__table__.name}" ({names}) {{values}}'
        _with_values(session, statement, [row.values() for row in rows])


def change_rows(session: Session, kind: type[Row], rows: Sequence[Mapping[str, object]]) -> None:
    """All name the same columns in the same order, those of the primary key among them."""
    if rows:
        statement = _update(kind.__table__, tuple(rows[0]))
        _with_values(session, statement, [row.values() for row in rows])


def _with_values(session: Session, statement: str, rows: Sequence[Collection[object]]) -> None:
    """Many rows to a statement, since each gives up the interpreter with the write lock held."""
    connection = session.connection()
    mark = "?" if connection.dialect.name == "sqlite" else "%s"
    for start in range(0, len(rows), _MOST_ROWS):
        some = rows[start : start + _MOST_ROWS]
        marks = ", ".join([f"({', '.join([mark] * len(some[0]))})"] * len(some))
        connection.exec_driver_sql(statement.format(values=f"VALUES {marks}"), tuple(chain(*some)))


@cache
def _upsert(table: Table) -> str:
    names = ", ".join(f'"{column.name}"' for column in table.columns)
    keys = ", ".join(f'"{column.name}"' for column in table.primary_key)
    changes = [f'"{c.name}" = excluded."{c.name}"' for c in table.columns if not c.primary_key]
    return (
        f'INSERT INTO "{table.name}" ({names}) {{values}}'
        f" ON CONFLICT ({keys}) DO UPDATE SET {', '.join(changes)}"
    )


@cache
def _update(table: Table, names: tuple[str, ...]) -> str:
    # Without a cast, PostgreSQL takes a column of nothing but NULL for text.
    given = {
        name: f'"{name}" = CAST(given.column{number} AS {table.c[name].type})'
        for number, name in enumerate(names, 1)
    }
    keys = " AND ".join(given.pop(column.name) for column in table.primary_key)
    return (
        f'UPDATE "{table.name}" SET {", ".join(given.values())}'
        f" FROM ({{values}}) AS given WHERE {keys}"
    )
