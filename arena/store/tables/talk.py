"""What is said at a table, and who is there to hear it. None of it outlasts the table."""

from sqlalchemy import BigInteger, Index, UniqueConstraint
from sqlmodel import Field

from arena.store.tables.base import Row, serial_key


class ChatLineRow(Row, table=True):
    __tablename__ = "chat_line"
    __table_args__ = (
        Index(None, "table_id", "id"),
        UniqueConstraint("table_id", "public_id"),
        {"sqlite_autoincrement": True},
    )

    id: int = serial_key()
    public_id: str
    """Chosen by the sender, so that a line which is sent again is stored once."""
    table_id: int = Field(foreign_key="card_table.id")
    player_id: int = Field(foreign_key="player.id", index=True)
    text: str | None = None
    phrase: str | None = None
    """Instead of `text`, the key of a quick phrase, which each reads in their own language."""
    at_ms: int = Field(sa_type=BigInteger)


class ListenerRow(Row, table=True):
    """One browser tab's open connection to a room: to its table, or to its talk."""

    __tablename__ = "listener"
    __table_args__ = (UniqueConstraint("table_id", "voice_id"), {"sqlite_autoincrement": True})

    id: int = serial_key()
    table_id: int = Field(foreign_key="card_table.id", ondelete="CASCADE")
    player_id: int = Field(foreign_key="player.id", ondelete="CASCADE")
    voice_id: str | None = None
    """Set while voice is on, and new each time that it is turned on."""
    muted: bool = False
    speaking: bool = False
    seen_at: int = Field(sa_type=BigInteger)
    """Renewed while the connection lasts, so that the rows of a dead server can be told."""


class VoiceSignalRow(Row, table=True):
    """A WebRTC handshake message on its way between browsers, which may be on different servers."""

    __tablename__ = "voice_signal"
    __table_args__ = (Index(None, "table_id", "id"), {"sqlite_autoincrement": True})

    id: int = serial_key()
    table_id: int = Field(foreign_key="card_table.id")
    player_id: int = Field(foreign_key="player.id")
    from_voice: str
    to_voice: str
    body: str
    at_ms: int = Field(sa_type=BigInteger)
