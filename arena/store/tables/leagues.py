"""Leagues, their entrants and fixtures, and the running totals that standings are made from."""

from sqlalchemy import BigInteger, UniqueConstraint
from sqlmodel import Field

from arena.store.tables.base import CLUSTERED, Row, serial_key


class LeagueRow(Row, table=True):
    __tablename__ = "league"

    id: int = serial_key()
    slug: str = Field(unique=True)
    name: str
    variant: str
    terms: str
    """`Terms` as JSON. It holds bots' files and addresses, which are for the operator alone."""
    matches_total: int = Field(sa_type=BigInteger)
    matches_finished: int = 0
    created_at: int = Field(sa_type=BigInteger)
    finished_at: int | None = Field(default=None, sa_type=BigInteger)


class EntrantRow(Row, table=True):
    __tablename__ = "entrant"
    __table_args__ = (UniqueConstraint("league_id", "position"),)

    id: int = serial_key()
    public_id: str = Field(unique=True)
    league_id: int = Field(foreign_key="league.id")
    position: int
    name: str
    played: int = 0
    won: int = 0
    score_for: int = 0
    score_against: int = 0
    faults: int = 0


class EntrantPlayerRow(Row, table=True):
    """Who fills each seat of an entrant's side: two rows in a four-player variant."""

    __tablename__ = "entrant_player"
    __table_args__ = CLUSTERED

    entrant_id: int = Field(foreign_key="entrant.id", primary_key=True)
    position: int = Field(primary_key=True)
    player_id: int = Field(foreign_key="player.id", index=True)


class FixtureRow(Row, table=True):
    __tablename__ = "fixture"

    id: int = serial_key()
    league_id: int = Field(foreign_key="league.id", index=True)
    round: int
    leg: int
    matches: int
    started: int = 0
    """A match gets its row only when it is dealt, so a long league costs nothing up front."""


class FixtureSideRow(Row, table=True):
    __tablename__ = "fixture_side"
    __table_args__ = CLUSTERED

    fixture_id: int = Field(foreign_key="fixture.id", primary_key=True)
    side: int = Field(primary_key=True)
    """In the fixture's first match; seats take turns after it."""
    entrant_id: int = Field(foreign_key="entrant.id")


class MeetingRow(Row, table=True):
    """An entrant's results against one rival."""

    __tablename__ = "meeting"
    __table_args__ = CLUSTERED

    entrant_id: int = Field(foreign_key="entrant.id", primary_key=True)
    rival_id: int = Field(foreign_key="entrant.id", primary_key=True)
    played: int = 0
    won: int = 0
    lost: int = 0
