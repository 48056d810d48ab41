"""Every table. Times are milliseconds since 1970 in UTC; integer ids never leave the server."""

from arena.store.tables.base import METADATA
from arena.store.tables.leagues import (
    EntrantPlayerRow,
    EntrantRow,
    FixtureRow,
    FixtureSideRow,
    LeagueRow,
    MeetingRow,
)
from arena.store.tables.matches import EntryRow, MatchRow, SeatRow
from arena.store.tables.players import PlayerRow

__all__ = [
    "METADATA",
    "EntrantPlayerRow",
    "EntrantRow",
    "EntryRow",
    "FixtureRow",
    "FixtureSideRow",
    "LeagueRow",
    "MatchRow",
    "MeetingRow",
    "PlayerRow",
    "SeatRow",
]
