"""Bots that people have submitted, and what their matches came to."""

from sqlalchemy import BigInteger, Index
from sqlmodel import Field

from arena.store.tables.base import CLUSTERED, Row, serial_key


class BotRow(Row, table=True):
    __tablename__ = "bot"

    player_id: int = Field(
        foreign_key="player.id", primary_key=True, sa_column_kwargs={"autoincrement": False}
    )
    owner_id: int = Field(foreign_key="player.id", index=True)
    name_key: str = Field(unique=True)
    address: str | None = None
    """None for a bot that dials in."""
    address_proved: bool = False
    """What answers there has named the owner. Until it has, it is sent no turn."""
    secret: str
    """Sent with every call, so it cannot be hashed."""
    token_hash: str | None = Field(default=None, unique=True)
    relay: str | None = None
    """While the bot is dialled in, the internal address that relays calls to it."""
    relay_stream: str | None = None
    """Names the stream behind `relay`, so that an older one can tell it has been replaced."""

    version: str | None = None
    variants: str = ""
    """As `Describe` last gave them, with spaces between."""
    round_trip_ms: int | None = None
    checks_secret: bool | None = None

    passed: bool = False
    report: str | None = None
    """The latest checklist, as JSON."""
    checked_at: int | None = Field(default=None, sa_type=BigInteger)
    check_asked: bool = False
    """A whole check is waiting or running. Otherwise `check_due_at` is only a look at the bot."""
    check_due_at: int | None = Field(default=None, sa_type=BigInteger, index=True)
    down_since: int | None = Field(default=None, sa_type=BigInteger)
    down_cause: str | None = None

    paused: bool = False
    open_to_challenges: bool = False
    max_at_once: int
    max_per_day: int
    day: int = 0
    """The UTC day, counted from 1970, on which `matches_that_day` were dealt."""
    matches_that_day: int = 0
    created_at: int = Field(sa_type=BigInteger)
    retired_at: int | None = Field(default=None, sa_type=BigInteger)


class BotResultRow(Row, table=True):
    """Running totals of one version against one opponent."""

    __tablename__ = "bot_result"
    __table_args__ = CLUSTERED

    bot_id: int = Field(foreign_key="bot.player_id", primary_key=True)
    version: str = Field(primary_key=True)
    variant: str = Field(primary_key=True)
    opponent: str = Field(primary_key=True)
    """A bot's public id, or empty for people, who are counted together."""
    played: int = 0
    won: int = 0
    last_at: int = Field(sa_type=BigInteger)


class BotFaultRow(Row, table=True):
    """Written when its match ends: before that, a cause could give away the bot's cards."""

    __tablename__ = "bot_fault"
    __table_args__ = (Index(None, "bot_id", "id"),)

    id: int = serial_key()
    bot_id: int = Field(foreign_key="bot.player_id")
    match_id: int = Field(foreign_key="match.id")
    entry: int
    """The number of the entry, which holds the seat, the reason and the cause."""
    hand: int
    action: int
