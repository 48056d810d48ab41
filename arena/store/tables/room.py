"""Matches played with real cards: their scores, the sides' reports, and who may enter them."""

from sqlalchemy import BigInteger
from sqlmodel import Field

from arena.store.tables.base import CLUSTERED, Row


class RoomScoreRow(Row, table=True):
    """It takes one of its fixture's matches, in place of a `MatchRow`. The log says whose it is."""

    __tablename__ = "room_score"
    __table_args__ = CLUSTERED

    fixture_id: int = Field(foreign_key="fixture.id", primary_key=True)
    fixture_match: int = Field(primary_key=True)
    scores: str
    """A JSON list, by the fixture's sides."""
    stopped: bool
    """It ended before anybody reached the target."""
    at_ms: int = Field(sa_type=BigInteger)


class ScoreReportRow(Row, table=True):
    """What one side says that a match came to. It counts for nothing until all say the same."""

    __tablename__ = "score_report"
    __table_args__ = CLUSTERED

    fixture_id: int = Field(foreign_key="fixture.id", primary_key=True)
    side: int = Field(primary_key=True)
    fixture_match: int
    scores: str
    stopped: bool
    player_id: int = Field(foreign_key="player.id")


class AssistantRow(Row, table=True):
    """An account that may enter one league's scores."""

    __tablename__ = "assistant"
    __table_args__ = CLUSTERED

    league_id: int = Field(foreign_key="league.id", primary_key=True)
    player_id: int = Field(foreign_key="player.id", primary_key=True, index=True)
