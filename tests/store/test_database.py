import contextlib
import sqlite3

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlmodel import select

from arena.errors import ArenaError
from arena.store.database import FILE_NAME, Database
from arena.store.tables import METADATA, PlayerRow, SeatRow


@pytest.fixture
def database(tmp_path):
    with contextlib.closing(Database(tmp_path / "data")) as opened:
        yield opened


async def test_the_migrations_make_exactly_the_tables(database):
    def differences(session):
        return compare_metadata(MigrationContext.configure(session.connection()), METADATA)

    assert await database.read(differences) == []


def test_a_database_from_a_newer_version_is_refused_and_left_alone(tmp_path):
    Database(tmp_path).close()
    with contextlib.closing(sqlite3.connect(tmp_path / FILE_NAME)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    before = (tmp_path / FILE_NAME).read_bytes()
    with pytest.raises(ArenaError, match="a newer Naipes Arena wrote this database"):
        Database(tmp_path)
    assert (tmp_path / FILE_NAME).read_bytes() == before


async def test_work_that_breaks_a_foreign_key_keeps_nothing(database):
    def work(session):
        session.add(player := PlayerRow(public_id="p", kind="league", name="ada"))
        session.flush()
        session.add(SeatRow(match_id=404, seat=0, player_id=player.id, luck=0))

    with pytest.raises(Exception, match="FOREIGN KEY"):
        await database.write(work)
    assert await database.read(lambda session: session.exec(select(PlayerRow)).all()) == []


def test_other_users_cannot_read_the_seeds(database, tmp_path):
    paths = (tmp_path / "data", tmp_path / "data" / FILE_NAME)
    assert [path.stat().st_mode & 0o077 for path in paths] == [0, 0]
