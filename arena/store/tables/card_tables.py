"""The tables that people sit at. A table outlasts its matches: rematches are played at it too."""

from sqlalchemy import BigInteger, Index, UniqueConstraint
from sqlmodel import Field

from arena.store.tables.base import CLUSTERED, Row, serial_key, with_default


class TableRow(Row, table=True):
    __tablename__ = "card_table"
    __table_args__ = (
        Index(None, "host_id", "closed_at"),
        Index(None, "host_id", "kind", "active_at"),
        Index(None, "closed_at", "active_at"),
    )

    id: int = serial_key()
    public_id: str = Field(unique=True)
    """Knowing it is the invitation, so it is never shown with a listed match."""
    kind: str
    """`room`, or for one person `computer` or, against a submitted bot, `challenge`."""
    code: str | None = Field(default=None, unique=True)
    """A room's short code. It is freed when the room closes."""
    host_id: int | None = Field(default=None, foreign_key="player.id")
    """None where the arena seated people for one match: kinds `ranked` and `fixture`."""
    variant: str
    level: str
    """The house bot that fills empty seats."""
    rival_id: int | None = Field(default=None, foreign_key="player.id")
    """A submitted bot, which fills side 1."""
    turn_ms: int | None = None
    listed: bool = False
    gathering: bool = True
    """People are choosing seats. Otherwise the table shows its latest match."""
    created_at: int = Field(sa_type=BigInteger)
    active_at: int = Field(sa_type=BigInteger)
    """The last change, not counting moves."""
    closed_at: int | None = Field(default=None, sa_type=BigInteger)


class ChairRow(Row, table=True):
    """A seat that is taken. The computer fills those that have no row."""

    __tablename__ = "chair"
    __table_args__ = (UniqueConstraint("player_id", "table_id"), CLUSTERED)

    table_id: int = Field(foreign_key="card_table.id", primary_key=True)
    seat: int = Field(primary_key=True)
    player_id: int = Field(foreign_key="player.id")
    wants_rematch: bool = False
    """It counts only while the sitter is at the table."""
    hears_after: int = with_default(0)
    """The last line of chat before the sitter sat down. They read only later ones."""


class VisitorRow(Row, table=True):
    """Somebody who has had to do with a room: how they stand there, and when they were last in."""

    __tablename__ = "visitor"
    __table_args__ = CLUSTERED

    table_id: int = Field(foreign_key="card_table.id", primary_key=True)
    player_id: int = Field(
        foreign_key="player.id", primary_key=True, ondelete="CASCADE", index=True
    )
    standing: str = "welcome"
    """One of `store.visitors.Standing`."""
    seen_at: int = Field(default=0, sa_type=BigInteger)
    expected_until: int = Field(default=0, sa_type=BigInteger)
    """A page with no connection open counts as being there until then."""
