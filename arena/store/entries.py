"""Matches' logs."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from msgspec import Struct
from msgspec.structs import astuple
from sqlalchemy import bindparam, select
from sqlmodel import Session

from arena.referee.match import Entry
from arena.store.tables import EntryRow

MAX_APPENDS = 512

_COLUMNS = EntryRow.__table__.c
_READ = (
    select(*(_COLUMNS[name] for name in Entry.__struct_fields__))
    .where(_COLUMNS.match_id == bindparam("match"), _COLUMNS.number > bindparam("after"))
    .order_by(_COLUMNS.number)
)


class Append(Struct, frozen=True):
    match_key: int
    attempt: int | None
    """A runner's attempt number. None for an entry that does not come from a runner."""
    entry: Entry


@lru_cache(maxsize=MAX_APPENDS)
def _append_statement(rows: int) -> str:
    # One statement for all rows: `executemany` gives up the interpreter lock for each, and must
    # then win it back from a busy event loop.
    fields = Entry.__struct_fields__
    row = f"({', '.join('?' * (len(fields) + 2))})"
    return (
        f"INSERT INTO entry (match_id, {', '.join(fields)}) "
        f"SELECT v.column1, {', '.join(f'v.column{n + 3}' for n in range(len(fields)))} "
        f'FROM (VALUES {", ".join([row] * rows)}) AS v JOIN "match" AS m ON m.id = v.column1 '
        "WHERE m.finished_at IS NULL AND m.attempt = COALESCE(v.column2, m.attempt) "
        "ON CONFLICT DO NOTHING"
    )


def append_entries(session: Session, appends: Sequence[Append]) -> int:
    """Returns how many were stored: not one whose number is taken or whose runner is superseded."""
    values: list[Any] = []
    for append in appends:
        values += (append.match_key, append.attempt, *astuple(append.entry))
    statement = _append_statement(len(appends))
    return session.connection().exec_driver_sql(statement, tuple(values)).rowcount


def read_entries(session: Session, match_key: int, after: int = 0) -> list[Entry]:
    rows = session.connection().execute(_READ, {"match": match_key, "after": after})
    return [Entry(*row) for row in rows.all()]
