"""Filling an empty store from a backup."""

import contextlib
from pathlib import Path

from arena.settings import Store
from arena.store.database import Database
from arena.store.restoring import copy_in, opened_backup


async def restore(store: Store, path: Path) -> int:
    """All or nothing. Returns how many matches the store then holds."""
    is_wanted = True
    # The backup first, so that a wrong file leaves no new store behind.
    with opened_backup(path) as backup, contextlib.closing(Database(store)) as database:
        try:
            return await database.write(
                lambda session: copy_in(backup, session.connection(), store, lambda: is_wanted),
                patient=True,
            )
        finally:
            # Cancelling does not reach the thread, which would otherwise go on and commit.
            is_wanted = False
