"""The secret addresses of people's calendar feeds."""

from sqlmodel import Field

from arena.store.tables.base import Row


class CalendarRow(Row, table=True):
    __tablename__ = "calendar"

    player_id: int = Field(foreign_key="player.id", primary_key=True)
    secret: str = Field(unique=True)
    """Kept readable, so that a second device can subscribe. It shows fixtures and nothing else."""
