"""Matches, their seats and their logs."""

from sqlalchemy import BigInteger, Index, UniqueConstraint, true
from sqlmodel import Field

from arena.store.tables.base import CLUSTERED, Row, serial_key, with_default


class MatchRow(Row, table=True):
    __tablename__ = "match"
    __table_args__ = (
        UniqueConstraint("fixture_id", "fixture_match"),
        Index(None, "league_id", "id"),
        Index(None, "league_id", "finished_at"),
        Index(None, "league_id", "luck_edition"),
        Index(None, "table_id", "id"),
        Index(None, "listed", "id"),
        Index(None, "variant", "listed", "id"),
    )

    id: int = serial_key()
    public_id: str = Field(unique=True)
    kind: str = Field(default="league", sa_column_kwargs={"server_default": "league"})
    """`league` is played by `arena league run`. The server runs the rest: `table`, `practice`,
    `ranked`, `class` (a class's practice) and `fixture`."""
    variant: str
    rules: int
    seed: bytes
    """Secret until `finished_at` is set."""
    bot_turn_ms: int
    league_id: int | None = Field(default=None, foreign_key="league.id")
    fixture_id: int | None = Field(default=None, foreign_key="fixture.id")
    fixture_match: int | None = None
    """Which match of its fixture this is, from 0."""
    table_id: int | None = Field(default=None, foreign_key="card_table.id")
    person_turn_ms: int | None = None
    """None if people have all the time that they want."""
    stand_in: str | None = None
    """The house bot that takes over from a person who leaves. With none, leaving loses."""
    listed: bool = Field(default=True, sa_column_kwargs={"server_default": true()})
    """An unlisted match is found only by its id, and by those who played it."""
    attempt: int = 1
    """Raised by each runner that takes the match over. Only the latest may write."""
    queued: bool = with_default(False)
    """The server owes it a runner. Not so if it is parked, or `arena league run` plays it."""
    started_at: int = Field(sa_type=BigInteger)
    resumed_at: int = Field(sa_type=BigInteger)
    finished_at: int | None = Field(default=None, sa_type=BigInteger, index=True)
    ended: str | None = None
    winner: int | None = None
    left_seat: int | None = None
    luck_edition: int = with_default(0)
    """Of its seats' `deal_luck`, or 0 until that is measured."""


class SeatRow(Row, table=True):
    __tablename__ = "seat"
    __table_args__ = (
        Index(None, "player_id", "match_id"),
        Index(None, "player_id", "listed", "match_id"),
        Index(None, "player_id", "variant", "match_id"),
        Index(None, "player_id", "variant", "listed", "match_id"),
        Index(None, "player_id", "entrant_id", "match_id"),
        CLUSTERED,
    )

    match_id: int = Field(foreign_key="match.id", primary_key=True)
    seat: int = Field(primary_key=True)
    player_id: int = Field(foreign_key="player.id")
    entrant_id: int | None = Field(default=None, foreign_key="entrant.id")
    variant: str
    listed: bool
    """This and `variant` are the match's, repeated so that a player's matches can be indexed."""
    version: str | None = None
    luck: int = Field(sa_type=BigInteger)
    score: int | None = None
    """The final score of the seat's side, and `place` its place."""
    place: int | None = None
    faults: int = 0
    deal_luck: int = with_default(0)
    """Its side's, in millionths. It tells of hidden cards, so it is as secret as the record."""


class EntryRow(Row, table=True):
    """The key is what settles a race: of two entries with one number, one is stored.

    These rows are most of a store, so they are kept short. `entries.LOGS` reads them as `Entry`s.
    """

    __tablename__ = "entry"
    __table_args__ = CLUSTERED

    match_id: int = Field(foreign_key="match.id", primary_key=True)
    number: int = Field(primary_key=True)
    kind: str | None = None
    """None for an action."""
    seat: int
    elapsed_ms: int = Field(sa_type=BigInteger)
    """Since the match's `started_at`."""
    action: str | None = None
    took_ms: int | None = None
    fault: str | None = None
    note: str | None = None


class SetAsideRow(Row, table=True):
    """A match that could not be played on, and was cancelled."""

    __tablename__ = "set_aside"

    match_id: int = Field(
        foreign_key="match.id", primary_key=True, sa_column_kwargs={"autoincrement": False}
    )
    at_ms: int = Field(sa_type=BigInteger)
    cause: str
    log: str
    """Every entry as it was found, in JSON. The match keeps those that could be replayed."""
