"""What processes that share a database know of each other. None of it outlasts them."""

from sqlalchemy import BigInteger, Index, Integer
from sqlmodel import Field

from arena.store.tables.base import Row, with_default

_LONG_SERIAL = BigInteger().with_variant(Integer(), "sqlite")


class ProcessRow(Row, table=True):
    """Its times are by the database's clock, on which all processes agree."""

    __tablename__ = "process"

    id: str = Field(primary_key=True)
    host: str
    pid: int
    serves_site: bool
    runs_matches: bool
    relay: str | None = None
    """The `relay` of the bots that have dialled in to it."""
    started_at: int = Field(sa_type=BigInteger)
    seen_at: int = Field(sa_type=BigInteger)
    late_ms: int = with_default(0)
    """How late it runs, if it has a crowd of people."""
    owed_ms: int = with_default(0)
    """For how long it may lately have kept somebody, or their move."""


class CallTicketRow(Row, table=True):
    """A place in the line for calling a bot. The first `max_calls` of them may call."""

    __tablename__ = "call_ticket"
    __table_args__ = (Index(None, "bot", "id"),)

    id: int = Field(default=None, primary_key=True, sa_type=_LONG_SERIAL)
    bot: str
    process_id: str = Field(foreign_key="process.id", ondelete="CASCADE")
    whole: bool
    """It takes all the bot's calls, as a check does."""
