"""Matches' logs."""

from collections.abc import Sequence

from msgspec import Struct, json
from msgspec.structs import astuple
from sqlalchemy import and_, bindparam, func, select
from sqlmodel import Session

from arena.referee.match import Entry
from arena.store.database import Database
from arena.store.tables import EntryRow, MatchRow

MAX_APPENDS = 512

_COLUMNS = EntryRow.__table__.c
AT_MS = MatchRow.__table__.c.started_at + _COLUMNS.elapsed_ms
"""When an entry was made, in a query that joins its match."""
_AS_FIELDS = {**_COLUMNS, "kind": func.coalesce(_COLUMNS.kind, "action"), "at_ms": AT_MS}
LOGS = (
    select(*(_AS_FIELDS[name] for name in Entry.__struct_fields__))
    .join_from(EntryRow, MatchRow)
    .order_by(_COLUMNS.match_id, _COLUMNS.number)
)
"""The fields of every `Entry`, in order."""
_READ = LOGS.where(_COLUMNS.match_id == bindparam("match"), _COLUMNS.number > bindparam("after"))
_MATCH = MatchRow.__table__.c
_PROGRESS = (
    select(_MATCH.resumed_at, _MATCH.finished_at, *LOGS.selected_columns)
    .outerjoin_from(
        MatchRow,
        EntryRow,
        and_(_COLUMNS.match_id == _MATCH.id, _COLUMNS.number > bindparam("after")),
    )
    .where(_MATCH.id == bindparam("match"))
    .order_by(_COLUMNS.number)
)


class Progress(Struct, frozen=True):
    entries: list[Entry]
    resumed_at: int
    is_finished: bool


class Append(Struct, frozen=True):
    match_key: int
    attempt: int | None
    """A runner's attempt number. None for an entry that does not come from a runner."""
    entry: Entry


_FIELDS = "number, kind, seat, elapsed_ms, action, took_ms, fault, note"
_GIVEN = (
    "v.number, NULLIF(v.kind, 'action'), v.seat, v.at_ms - m.started_at,"
    " v.action, v.took_ms, v.fault, v.note"
)
_STILL_OPEN = "m.finished_at IS NULL AND m.attempt = COALESCE(v.attempt, m.attempt)"

# The rows are locked, and in one order, so that a takeover or an ending cannot pass an append.
_POSTGRESQL_APPEND = f"""
    WITH v AS (
        SELECT * FROM json_to_recordset(%s::json) AS given (
            match_id int, attempt int, number int, kind text, seat int, at_ms bigint,
            action text, took_ms int, fault text, note text
        )
    ), m AS MATERIALIZED (
        SELECT id, attempt, started_at, finished_at FROM "match"
        WHERE id = ANY (ARRAY(SELECT match_id FROM v)) ORDER BY id FOR NO KEY UPDATE
    )
    INSERT INTO entry (match_id, {_FIELDS})
    SELECT match_id, {_GIVEN} FROM v JOIN m ON m.id = v.match_id WHERE {_STILL_OPEN}
    ON CONFLICT DO NOTHING
"""
_NAMES = ("match_id", "attempt", *Entry.__struct_fields__)
# One statement for all rows: `executemany` gives up the interpreter lock for each, and must then
# win it back from a busy event loop.
_FROM_JSON = ", ".join(f"json_extract(value, '$[{n}]') AS {name}" for n, name in enumerate(_NAMES))
_SQLITE_APPEND = f"""
    INSERT INTO entry (match_id, {_FIELDS})
    SELECT match_id, {_GIVEN} FROM (SELECT {_FROM_JSON} FROM json_each(?)) AS v
    CROSS JOIN "match" AS m ON m.id = v.match_id WHERE {_STILL_OPEN}
    ON CONFLICT DO NOTHING
"""


def append_entries(session: Session, appends: Sequence[Append]) -> int:
    """Returns how many were stored: not one whose number is taken or whose runner is superseded."""
    connection = session.connection()
    rows = [(append.match_key, append.attempt, *astuple(append.entry)) for append in appends]
    if connection.dialect.name == "sqlite":
        return connection.exec_driver_sql(_SQLITE_APPEND, (json.encode(rows).decode(),)).rowcount
    objects = json.encode([dict(zip(_NAMES, row, strict=True)) for row in rows]).decode()
    return connection.exec_driver_sql(_POSTGRESQL_APPEND, (objects,)).rowcount


def read_entries(session: Session, match_key: int, after: int = 0) -> list[Entry]:
    rows = session.connection().execute(_READ, {"match": match_key, "after": after})
    return [Entry(*row) for row in rows.all()]


async def progress_of(database: Database, match_key: int, after: int) -> Progress:
    """What has become of a match since its entry `after`."""
    rows = await database.glance(_PROGRESS, match=match_key, after=after)
    resumed_at, finished_at, first_number = rows[0][:3]
    entries = [] if first_number is None else [Entry(*row[2:]) for row in rows]
    return Progress(entries, resumed_at, finished_at is not None)
