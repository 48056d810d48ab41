"""Whoever can sit in a seat."""

from sqlmodel import Field

from arena.store.tables.base import Row, serial_key


class PlayerRow(Row, table=True):
    """Matches point here and hold no name, so a rename reaches all of them."""

    __tablename__ = "player"

    id: int = serial_key()
    public_id: str = Field(unique=True)
    kind: str
    """`person`, `house`, `bot` for a submitted one, or `league` for one named in a league file."""
    name: str
