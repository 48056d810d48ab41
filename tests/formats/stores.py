"""Naming a store of either kind to a command, and looking into it."""

import asyncio
import contextlib
from pathlib import Path

from arena.store.database import Database
from arena.store.tables import METADATA


def flag(store):
    return ("--data", store) if isinstance(store, Path) else ("--database", store.text)


def written(store, work):
    async def write():
        with contextlib.closing(Database(store)) as database:
            return await database.write(work)

    return asyncio.run(write())


def rows_in(store):
    """Every row, by table."""
    return written(
        store,
        lambda session: {
            name: {tuple(row) for row in session.connection().execute(table.select())}
            for name, table in METADATA.tables.items()
        },
    )
