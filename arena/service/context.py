"""What every use case is handed."""

import contextlib
from collections.abc import AsyncIterator
from pathlib import Path

from arena.referee.ports import Clock, SystemClock
from arena.service.appending import Appender
from arena.service.changes import Changes
from arena.store.database import Database


class Arena:
    def __init__(self, data_dir: Path, database: Database, clock: Clock) -> None:
        self.data_dir = data_dir
        self.database = database
        self.clock = clock
        self.changes = Changes()
        self.appender = Appender(database, self.changes)


@contextlib.asynccontextmanager
async def open_arena(data_dir: Path, clock: Clock | None = None) -> AsyncIterator[Arena]:
    """Open the store in a folder, making or migrating it as needed."""
    with contextlib.closing(Database(data_dir)) as database:
        arena = Arena(data_dir, database, clock or SystemClock())
        try:
            yield arena
        finally:
            await arena.appender.drain()
