"""What `Database` needs from a kind of store."""

from contextlib import AbstractContextManager
from typing import Protocol

from sqlalchemy import Connection, Engine, event
from sqlalchemy.exc import DBAPIError

READERS = 4


class Backend(Protocol):
    """An engine for each kind of transaction that `Database` offers."""

    reading: Engine
    writing: Engine
    patient: Engine
    row_writing: Engine

    def outage(self, error: DBAPIError) -> str | None:
        """The place and the cause if the store itself failed. None if the statement was wrong."""

    def is_deadlock(self, error: DBAPIError) -> bool: ...

    def exclusive(self, name: str) -> AbstractContextManager[bool]: ...


def beginning_with(engine: Engine, statement: str) -> Engine:
    """The engine's driver must be set to begin no transaction by itself."""

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        connection.exec_driver_sql(statement)

    return engine
