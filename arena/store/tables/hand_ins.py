"""The archives that entrants hand in. The site never unpacks one."""

from sqlalchemy import BigInteger
from sqlmodel import Field

from arena.store.tables.base import Row


class HandInRow(Row, table=True):
    """An entrant's latest."""

    __tablename__ = "hand_in"

    entrant_id: int = Field(
        foreign_key="entrant.id", primary_key=True, sa_column_kwargs={"autoincrement": False}
    )
    player_id: int = Field(foreign_key="player.id", index=True)
    """Who sent it."""
    at_ms: int = Field(sa_type=BigInteger)
    ending: str
    """Such as `.zip`, by its content. The name that it came with is not kept."""
    size: int
    sha256: str
    content: bytes
    """Last, so that SQLite reads the other columns without it."""
