"""A league's stages: who is in each, and the draws that made its fixtures."""

from sqlalchemy import BigInteger, Index
from sqlmodel import Field

from arena.store.tables.base import CLUSTERED, Row, with_default


class StageEntrantRow(Row, table=True):
    """An entrant in a stage that has begun."""

    __tablename__ = "stage_entrant"
    __table_args__ = (Index(None, "league_id", "stage"), CLUSTERED)

    entrant_id: int = Field(foreign_key="entrant.id", primary_key=True)
    stage: int = Field(primary_key=True)
    league_id: int = Field(foreign_key="league.id")
    seed: int
    """From 1."""
    from_group: int | None = None
    """Its group in the stage before."""
    status: str = with_default("entered")
    """Or `withdrawn` or `annulled`, if it left during this stage."""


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
    """A round that an entrant goes through without a rival."""

    __tablename__ = "bye"
    __table_args__ = CLUSTERED

    league_id: int = Field(foreign_key="league.id", primary_key=True)
    stage: int = Field(primary_key=True)
    round: int = Field(primary_key=True)
    slot: int = Field(primary_key=True)
    entrant_id: int = Field(foreign_key="entrant.id", index=True)
    bracket: str | None = None
    group: int | None = None
