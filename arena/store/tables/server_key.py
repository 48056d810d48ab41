"""The arena's own TLS key."""

from sqlmodel import Field

from arena.store.tables.base import Row


class ServerKeyRow(Row, table=True):
    """There is one, made by the first process that takes bots. Both values are in PEM."""

    __tablename__ = "server_key"

    certificate: str = Field(primary_key=True)
    private_key: str
