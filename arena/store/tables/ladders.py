"""Ladders: ratings and every step that led to them, and the people who are waiting to play."""

from sqlalchemy import BigInteger, Double, Index, UniqueConstraint
from sqlmodel import Field

from arena.store.tables.base import CLUSTERED, Row, serial_key, with_default


class LadderRow(Row, table=True):
    """One season of a ladder. Whatever changes its ratings or deals its matches locks it first."""

    __tablename__ = "ladder"

    id: int = serial_key()
    variant: str = Field(index=True)
    pinned_id: int = Field(foreign_key="player.id")
    opened_at: int = Field(sa_type=BigInteger)
    paired_at: int = Field(sa_type=BigInteger)
    """When bots were last given a turn to be paired."""
    rated_matches: int = 0
    season: int = with_default(1)
    ended_at: int | None = Field(default=None, sa_type=BigInteger)
    """When the next season took over. Nothing of this one changes after that."""
    ends_at: int | None = Field(default=None, sa_type=BigInteger)
    season_plan: str | None = None
    """The `SeasonPlan` that `ends_at` follows from, as JSON."""
    closed_at: int | None = Field(default=None, sa_type=BigInteger)
    is_practice: bool = with_default(False)
    """It belongs to the class of one of the two below, or did until that was deleted."""
    league_id: int | None = Field(default=None, foreign_key="league.id", ondelete="SET NULL")
    series_id: int | None = Field(default=None, foreign_key="series.id", ondelete="SET NULL")


class RatingRow(Row, table=True):
    """The fields of a `Rating`, with running totals. It outlasts leaving the ladder."""

    __tablename__ = "rating"
    __table_args__ = (
        Index(None, "ladder_id", "enrolled", "value"),
        Index(None, "ladder_id", "enrolled", "is_person", "value"),
        CLUSTERED,
    )

    player_id: int = Field(foreign_key="player.id", primary_key=True)
    ladder_id: int = Field(foreign_key="ladder.id", primary_key=True)
    enrolled: bool = True
    """Shown in the standings and, if it is a bot, paired."""
    played: int = 0
    won: int = 0

    value: float = Field(sa_type=Double)
    experience: float = Field(sa_type=Double)
    variance: float = Field(sa_type=Double)
    unanchored: float = Field(sa_type=Double)
    run: int
    version: str | None = None
    restarted_at: int | None = Field(default=None, sa_type=BigInteger)
    is_person: bool
    is_pinned: bool


class RankedMatchRow(Row, table=True):
    __tablename__ = "ranked_match"
    __table_args__ = (UniqueConstraint("ladder_id", "number"),)

    match_id: int = Field(
        foreign_key="match.id", primary_key=True, sa_column_kwargs={"autoincrement": False}
    )
    ladder_id: int = Field(foreign_key="ladder.id")
    number: int | None = None
    """Its place, from 1, in the order in which the ladder rated matches."""
    unrated: str | None = None
    """Why it does not count."""
    unseen_seats: int = with_default(0)
    """A bit for each seat whose person has not been sent their cards."""
    given: bool = with_default(False)
    """A newcomer handed it over, so only the losers' ratings moved."""


class RatingChangeRow(Row, table=True):
    """`after` is `before + k * (score - expected)`."""

    __tablename__ = "rating_change"
    __table_args__ = CLUSTERED

    player_id: int = Field(foreign_key="player.id", primary_key=True)
    ladder_id: int = Field(foreign_key="ladder.id", primary_key=True)
    number: int = Field(primary_key=True)
    """Which of the player's rated matches this is, from 1."""
    match_id: int = Field(foreign_key="match.id", index=True)
    before: float = Field(sa_type=Double)
    after: float = Field(sa_type=Double)
    k: float = Field(sa_type=Double)
    score: float = Field(sa_type=Double)
    expected: float = Field(sa_type=Double)
    margin: float = Field(sa_type=Double)
    provisional: bool


class RivalryRow(Row, table=True):
    """Running totals of one player against another, kept from both points of view."""

    __tablename__ = "rivalry"
    __table_args__ = (Index(None, "player_id", "ladder_id", "played"), CLUSTERED)

    player_id: int = Field(foreign_key="player.id", primary_key=True)
    ladder_id: int = Field(foreign_key="ladder.id", primary_key=True)
    rival_id: int = Field(foreign_key="player.id", primary_key=True)
    played: int = 0
    won: int = 0
    lost: int = 0


class OwnersDayRow(Row, table=True):
    """The rated matches dealt between two owners, on all ladders, on the last day they had any."""

    __tablename__ = "owners_day"
    __table_args__ = (Index(None, "day", "matches"), CLUSTERED)

    lower_id: int = Field(foreign_key="player.id", primary_key=True)
    higher_id: int = Field(foreign_key="player.id", primary_key=True)
    day: int
    """In UTC, counted from 1970."""
    matches: int


class SearchRow(Row, table=True):
    """A person who has asked for a ranked match, and has not been given one yet."""

    __tablename__ = "ranked_search"

    player_id: int = Field(
        foreign_key="player.id", primary_key=True, sa_column_kwargs={"autoincrement": False}
    )
    ladder_id: int = Field(foreign_key="ladder.id")
    since: int = Field(sa_type=BigInteger)
    seen_at: int = Field(sa_type=BigInteger)
    """When their waiting page last asked for news."""
