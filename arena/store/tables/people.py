"""Guests and account holders, and the secrets that they are known by. Only digests are stored."""

from sqlalchemy import BigInteger, Index
from sqlmodel import Field

from arena.store.tables.base import CLUSTERED, Row, serial_key


class PersonRow(Row, table=True):
    """Deleting a person removes this row. Their `PlayerRow` stays, nameless, for their matches."""

    __tablename__ = "person"
    __table_args__ = (Index(None, "on_trial", "seen_at"),)

    player_id: int = Field(foreign_key="player.id", primary_key=True)
    name_key: str = Field(index=True)
    """The name without case, which finds an account."""
    likeness: str = Field(index=True)
    """The same for all names that look alike, and for some that do not."""
    password_hash: str | None = None
    """None for a guest."""
    role: str = Field(default="player", index=True)
    on_trial: bool = True
    """A guest who is not yet known to have played, and is cleared away if they stay away."""
    created_at: int = Field(sa_type=BigInteger)
    seen_at: int = Field(sa_type=BigInteger)
    """To within a day."""
    suspended_at: int | None = Field(default=None, sa_type=BigInteger)


class SessionRow(Row, table=True):
    __tablename__ = "browser_session"
    __table_args__ = CLUSTERED

    digest: bytes = Field(primary_key=True)
    player_id: int = Field(foreign_key="player.id", index=True)
    created_at: int = Field(sa_type=BigInteger)
    expires_at: int = Field(sa_type=BigInteger, index=True)


class ApiTokenRow(Row, table=True):
    __tablename__ = "api_token"

    id: int = serial_key()
    public_id: str = Field(unique=True)
    digest: bytes = Field(unique=True)
    player_id: int = Field(foreign_key="player.id", index=True)
    label: str
    created_at: int = Field(sa_type=BigInteger)
    used_at: int | None = Field(default=None, sa_type=BigInteger)
    """To within an hour."""


class OneTimeLinkRow(Row, table=True):
    __tablename__ = "one_time_link"
    __table_args__ = CLUSTERED

    digest: bytes = Field(primary_key=True)
    purpose: str
    """`first-admin`, or `password` for the account in `player_id`."""
    player_id: int | None = Field(default=None, foreign_key="player.id", index=True)
    expires_at: int = Field(sa_type=BigInteger)


class GuessRow(Row, table=True):
    """A try at a password or a room's code, for as long as it counts against a limit."""

    __tablename__ = "guess"
    __table_args__ = (Index(None, "tally", "expires_at"),)

    id: int = serial_key()
    tally: bytes
    """A digest of what is counted, since people type passwords where the name goes."""
    expires_at: int = Field(sa_type=BigInteger, index=True)


class SwitchRow(Row, table=True):
    """Something that an admin has switched on, such as `sign-up-closed`."""

    __tablename__ = "site_switch"
    __table_args__ = CLUSTERED

    name: str = Field(primary_key=True)
