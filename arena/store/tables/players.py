"""Whoever can sit in a seat, and what is held for a bot: its old names and its seats."""

from sqlalchemy import BigInteger
from sqlmodel import Field

from arena.store.tables.base import CLUSTERED, Row, serial_key


class PlayerRow(Row, table=True):
    """Matches point here and hold no name, so a rename reaches all of them."""

    __tablename__ = "player"

    id: int = serial_key()
    public_id: str = Field(unique=True)
    kind: str
    """`person`, `house`, `bot` for a submitted one, or `league` for one named in a league file."""
    name: str


class FormerNameRow(Row, table=True):
    """A name that a submitted bot has given up. It leads to that bot until another takes it."""

    __tablename__ = "former_name"
    __table_args__ = CLUSTERED

    name_key: str = Field(primary_key=True)
    bot_id: int = Field(foreign_key="bot.player_id", index=True)
    held_until: int = Field(sa_type=BigInteger)


class BotRequestRow(Row, table=True):
    """An organiser wants somebody else's bot in an entrant. It goes when the owner agrees."""

    __tablename__ = "bot_request"

    id: int = serial_key()
    public_id: str = Field(unique=True)
    """Replaced when the terms change, so that nobody agrees to terms that they have not seen."""
    entrant_id: int = Field(foreign_key="entrant.id", index=True)
    bot_id: int = Field(foreign_key="bot.player_id", index=True)
    declined: bool = False
    position: int | None = None
    """With the fields below, only for a substitute, who gets this seat once the owner agrees."""
    outside_id: str | None = None
    asker_id: int | None = Field(default=None, foreign_key="player.id")
    reason: str | None = None
