"""Running totals of the matches that people play. All can be counted again from the matches."""

from sqlalchemy import BigInteger, Index, UniqueConstraint
from sqlmodel import Field

from arena.store.tables.base import CLUSTERED, Row, with_default


class CareerMatchRow(Row, table=True):
    """A match that is in a player's totals. Streaks rest on the order, which clocks cannot give."""

    __tablename__ = "career_match"
    __table_args__ = (UniqueConstraint("player_id", "number"), CLUSTERED)

    match_id: int = Field(foreign_key="match.id", primary_key=True)
    player_id: int = Field(foreign_key="player.id", primary_key=True)
    number: int
    """Its place, from 1, in the order in which the player's matches were counted."""


class TallyRow(Row, table=True):
    """A player's results in one game against one kind of rival. Either may be `all`."""

    __tablename__ = "tally"
    __table_args__ = (Index(None, "game", "against", "earned", "won_at"), CLUSTERED)

    player_id: int = Field(foreign_key="player.id", primary_key=True)
    game: str = Field(primary_key=True)
    against: str = Field(primary_key=True)
    """`people`, a house bot's id such as `house-easy`, or `bots` for any other."""
    played: int = 0
    won: int = 0
    earned: int = with_default(0)
    """A person's wins, less those that were handed over. The leaderboard goes by these."""
    won_at: int = Field(default=0, sa_type=BigInteger)
    """The latest win, or 0."""
    streak: int = 0
    best_streak: int = 0


class FigureRow(Row, table=True):
    """A count, such as `envidos_won`, or a personal best, whose name begins with `best_`."""

    __tablename__ = "figure"
    __table_args__ = CLUSTERED

    player_id: int = Field(foreign_key="player.id", primary_key=True)
    game: str = Field(primary_key=True)
    name: str = Field(primary_key=True)
    value: int = 0


class AchievementRow(Row, table=True):
    __tablename__ = "achievement"
    __table_args__ = CLUSTERED

    player_id: int = Field(foreign_key="player.id", primary_key=True)
    name: str = Field(primary_key=True)
    match_id: int = Field(foreign_key="match.id")
    """The match that earned it."""
