"""What is said at a table. It is deleted when the table closes."""

from sqlalchemy import BigInteger, Index
from sqlmodel import Field

from arena.store.tables.base import Row, serial_key


class ChatLineRow(Row, table=True):
    __tablename__ = "chat_line"
    __table_args__ = (Index(None, "table_id", "id"), {"sqlite_autoincrement": True})

    id: int = serial_key()
    table_id: int = Field(foreign_key="card_table.id")
    player_id: int = Field(foreign_key="player.id", index=True)
    text: str | None = None
    phrase: str | None = None
    """Instead of `text`, the key of a quick phrase, which each reads in their own language."""
    at_ms: int = Field(sa_type=BigInteger)


class VoiceSignalRow(Row, table=True):
    """A WebRTC handshake message on its way between browsers, which may be on different servers."""

    __tablename__ = "voice_signal"
    __table_args__ = (Index(None, "table_id", "id"), {"sqlite_autoincrement": True})

    id: int = serial_key()
    table_id: int = Field(foreign_key="card_table.id")
    player_id: int = Field(foreign_key="player.id")
    body: str
    at_ms: int = Field(sa_type=BigInteger)
