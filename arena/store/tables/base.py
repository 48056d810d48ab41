"""What the tables share."""

from typing import Any, ClassVar

from sqlalchemy import MetaData, Table, false, true
from sqlmodel import Field, SQLModel

# Every constraint has a name, because a migration cannot alter one that has none.
METADATA = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_N_name)s",
    }
)
# For a table whose primary key is not one integer, this spares SQLite a second index.
CLUSTERED = {"sqlite_with_rowid": False}


class Row(SQLModel):
    metadata: ClassVar[MetaData] = METADATA
    __table__: ClassVar[Table]


def serial_key() -> Any:
    """An integer primary key. It is None only until the row is flushed, so it is typed `int`."""
    return Field(default=None, primary_key=True)


def with_default(value: bool | int | str) -> Any:
    """A default that the database knows too, and so can give to rows older than the column."""
    stored = (true() if value else false()) if isinstance(value, bool) else str(value)
    return Field(default=value, sa_column_kwargs={"server_default": stored})
