"""Repeating a stretch of an embedded store's matches by SQL, far faster than they can be played.

Rows, indexes and running totals come to what that many matches would leave. Ratings, streaks and
figures are not worked out again, so such a store is for timing, and `arena audit` faults it.
"""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import Connection, Table, bindparam, func, insert, select, update

from arena.leagues.standings import TOTALS
from arena.store import tables

MATCH, TABLE = tables.MatchRow.__table__, tables.TableRow.__table__

_TOTALS = {
    tables.LeagueRow: ["matches_finished"],
    tables.FixtureRow: ["started"],
    tables.FixtureSideRow: list(TOTALS),
    tables.LadderRow: ["rated_matches"],
    tables.RatingRow: ["played", "won"],
    tables.RivalryRow: ["played", "won", "lost"],
    tables.TallyRow: ["played", "won"],
    tables.BotResultRow: ["played", "won"],
}
# The tables to repeat, each with any column that numbers its rows, and within what.
_REPEATED = {
    tables.TableRow: None,
    tables.MatchRow: ("fixture_match", "fixture_id"),
    tables.SeatRow: None,
    tables.EntryRow: None,
    tables.RankedMatchRow: ("number", "ladder_id"),
    tables.RatingChangeRow: ("number", "player_id", "ladder_id"),
    tables.CareerMatchRow: ("number", "player_id"),
    tables.BotFaultRow: None,
}


class Stretch:
    """Made before its matches are played."""

    def __init__(self, connection: Connection) -> None:
        self._before = _last_keys(connection)
        self._totals = {row: _totals(connection, row) for row in _TOTALS}

    def repeat(self, connection: Connection, copies: int, lasted_ms: int) -> None:
        """Add that many copies of all that has been played since."""
        after = _last_keys(connection)
        statements = [self._copying(row, after, lasted_ms) for row in _REPEATED]
        for copy in range(1, copies + 1):
            for statement in statements:
                connection.execute(statement, {"copy": copy})
        for row, names in _TOTALS.items():
            table, before = row.__table__, self._totals[row]
            for key, now in _totals(connection, row).items():
                gains = {name: now[name] - before.get(key, {}).get(name, 0) for name in names}
                connection.execute(
                    update(table)
                    .where(*(c == part for c, part in zip(table.primary_key, key, strict=True)))
                    .values({name: now[name] + copies * gains[name] for name in names})
                )

    def _copying(self, row: Any, after: Mapping[Table, int], lasted_ms: int) -> Any:
        table, copy = row.__table__, bindparam("copy")
        columns = {column.name: column for column in table.c if column.name != "id"}
        # Keys of matches and of card tables move on by as many as the stretch has.
        for keyed, name in ((TABLE, "table_id"), (MATCH, "match_id")):
            key = table.c.get("id" if table is keyed else name)
            if key is not None:
                columns[key.name] = key + copy * (after[keyed] - self._before[keyed])
                in_stretch = key.between(self._before[keyed] + 1, after[keyed])
        if numbering := _REPEATED[row]:
            number, *within = (table.c[name] for name in numbering)
            columns[number.name] = number + copy * func.count().over(partition_by=within)
        for name in [name for name in columns if name.endswith("_at")]:
            columns[name] += copy * lasted_ms
        if "public_id" in columns:
            columns["public_id"] = func.lower(func.hex(func.randomblob(8)))
        return insert(table).from_select(list(columns), select(*columns.values()).where(in_stretch))


def _last_keys(connection: Connection) -> dict[Table, int]:
    return {table: connection.scalar(select(func.max(table.c.id))) or 0 for table in (MATCH, TABLE)}


def _totals(connection: Connection, row: Any) -> dict[tuple[Any, ...], Mapping[str, int]]:
    found = connection.execute(select(row.__table__)).mappings()
    return {tuple(each[c.name] for c in row.__table__.primary_key): dict(each) for each in found}
