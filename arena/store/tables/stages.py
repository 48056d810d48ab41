"""A league's stages: who is in each, its running totals, and the draws that made its fixtures."""

from sqlalchemy import BigInteger, Index
from sqlmodel import Field

from arena.store.tables.base import CLUSTERED, Row, with_default


class StageEntrantRow(Row, table=True):
    """An entrant in a stage that has begun, with its totals there. Play-offs add nothing."""

    __tablename__ = "stage_entrant"
    __table_args__ = (Index(None, "league_id", "stage"), CLUSTERED)

    entrant_id: int = Field(foreign_key="entrant.id", primary_key=True)
    stage: int = Field(primary_key=True)
    league_id: int = Field(foreign_key="league.id")
    seed: int
    """From 1."""
    group: int | None = None
    first_round: int = with_default(1)
    """Later for a late entry."""
    played: int = with_default(0)
    won: int = with_default(0)
    score_for: int = with_default(0)
    score_against: int = with_default(0)
    faults: int = with_default(0)
    walkovers_won: int = with_default(0)
    walkovers_lost: int = with_default(0)


class MeetingRow(Row, table=True):
    """An entrant's results against one rival in one stage."""

    __tablename__ = "meeting"
    __table_args__ = CLUSTERED

    entrant_id: int = Field(foreign_key="entrant.id", primary_key=True)
    stage: int = Field(default=1, primary_key=True)
    rival_id: int = Field(foreign_key="entrant.id", primary_key=True)
    played: int = 0
    won: int = 0
    lost: int = 0


class DrawRow(Row, table=True):
    """A Swiss or knock-out round, a play-off, or all the rounds of a round-robin.

    Its key is what makes a round be drawn only once.
    """

    __tablename__ = "draw"
    __table_args__ = CLUSTERED

    league_id: int = Field(foreign_key="league.id", primary_key=True)
    stage: int = Field(primary_key=True)
    round: int = Field(primary_key=True)
    """The first that it drew."""
    at_ms: int = Field(sa_type=BigInteger)
    basis: str = "{}"
    """JSON: what it was made from, so far as the stored results may later say otherwise."""


class ByeRow(Row, table=True):
    """A Swiss round that an entrant sits out, and wins."""

    __tablename__ = "bye"
    __table_args__ = CLUSTERED

    league_id: int = Field(foreign_key="league.id", primary_key=True)
    stage: int = Field(primary_key=True)
    round: int = Field(primary_key=True)
    entrant_id: int = Field(foreign_key="entrant.id", primary_key=True)
