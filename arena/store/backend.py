"""What `Database` needs from a kind of store."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol

from sqlalchemy import Connection, Engine, PoolProxiedConnection, Select
from sqlalchemy.exc import DBAPIError

READERS = 4
SIDE_WRITERS = 3
ROW_WRITERS = 2

Query = Select[*tuple[Any, ...]]
Rows = Sequence[Sequence[Any]]


class Backend(Protocol):
    """An engine for each kind of transaction that `Database` offers."""

    reading: Engine
    writing: Engine
    patient: Engine
    side_writing: Engine
    row_writing: Engine

    def take_locks(self, connection: Connection, numbers: Sequence[int]) -> None:
        """In that order, until the transaction ends."""

    def try_locks(self, connection: Connection, numbers: Sequence[int]) -> bool:
        """Without waiting. False if another transaction has any of them."""

    def outage(self, error: DBAPIError) -> str | None:
        """The place and the cause if the store itself failed. None if the statement was wrong."""

    def is_deadlock(self, error: DBAPIError) -> bool: ...

    def exclusive(self, name: str) -> AbstractContextManager[bool]: ...

    def rows_at_once(self, query: Query, values: Mapping[str, object]) -> Rows | None:
        """None if they cannot be had without waiting, or if anything fails."""

    def probe(self, connection: Connection) -> None:
        """Make this transaction one that needs room on the disk, and leaves nothing behind."""

    def give_way(self) -> None: ...

    def close(self) -> None:
        """Lets go of whatever it holds besides the engines."""


def beginning_with(engine: Engine, statement: str) -> Engine:
    """The engine's driver must be set to begin no transaction by itself."""

    def begin(dbapi_connection: PoolProxiedConnection) -> None:
        dbapi_connection.cursor().execute(statement)

    # Not by an event, since an engine that has any listener is slower at every statement.
    engine.dialect.do_begin = begin  # type: ignore[method-assign]
    return engine
