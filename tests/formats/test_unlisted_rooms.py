"""Format 1 could leave a room's earlier matches listed after the room was unlisted."""

import contextlib
import shutil
import sqlite3
from pathlib import Path

import pytest

from arena.store.database import Database
from arena.store.embedded import FILE_NAME

IN_THE_ROOM = "table_id IN (SELECT id FROM card_table WHERE kind = 'room')"


@pytest.mark.parametrize("room_is_listed", [False, True])
def test_the_upgrade_unlists_just_the_matches_of_unlisted_rooms(tmp_path, room_is_listed):
    file = shutil.copyfile(Path(__file__).parent / "1" / FILE_NAME, tmp_path / FILE_NAME)
    with contextlib.closing(sqlite3.connect(file, isolation_level=None)) as store:
        store.executescript('UPDATE "match" SET listed = true; UPDATE seat SET listed = true')
        store.execute("UPDATE card_table SET listed = ? WHERE kind = 'room'", [room_is_listed])
        rooms = set(store.execute(f'SELECT id FROM "match" WHERE {IN_THE_ROOM}'))
        assert rooms
        Database(tmp_path).close()
        for unlisted in ('id FROM "match"', "match_id FROM seat"):
            found = set(store.execute(f"SELECT {unlisted} WHERE NOT listed"))
            assert found == (set() if room_is_listed else rooms)
