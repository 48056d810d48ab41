"""Series of events and their members. A series' table is worked out from its events' places."""

from sqlalchemy import BigInteger, UniqueConstraint
from sqlmodel import Field

from arena.store.tables.base import Row, serial_key


class SeriesRow(Row, table=True):
    __tablename__ = "series"

    id: int = serial_key()
    slug: str = Field(unique=True)
    name: str
    organiser_id: int = Field(foreign_key="player.id", index=True)
    visibility: str
    created_at: int = Field(sa_type=BigInteger)


class SeriesSeasonRow(Row, table=True):
    """The latest is the one that new events join."""

    __tablename__ = "series_season"
    __table_args__ = (UniqueConstraint("series_id", "number"),)

    id: int = serial_key()
    series_id: int = Field(foreign_key="series.id", ondelete="CASCADE")
    number: int
    name: str
    scale: str
    """Its `Scale`, as JSON."""


class SeriesEventRow(Row, table=True):
    __tablename__ = "series_event"

    league_id: int = Field(
        foreign_key="league.id",
        ondelete="CASCADE",
        primary_key=True,
        sa_column_kwargs={"autoincrement": False},
    )
    season_id: int = Field(foreign_key="series_season.id", ondelete="CASCADE", index=True)


class SeriesMemberRow(Row, table=True):
    __tablename__ = "series_member"
    __table_args__ = (UniqueConstraint("series_id", "player_id"),)

    id: int = serial_key()
    public_id: str = Field(unique=True)
    series_id: int = Field(foreign_key="series.id", ondelete="CASCADE")
    player_id: int | None = Field(default=None, foreign_key="player.id", index=True)
    """Their account or their guest. None until somebody with no account is first entered."""
    name: str | None = None
    """Only for somebody with no account, whose name is the organiser's to spell."""
    active: bool = True
    """Offered for the next event."""
    same_as: int | None = None
    """The member that this one was merged into. The row stays, so that a merge can be undone."""
