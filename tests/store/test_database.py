import asyncio
import contextlib
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import text
from sqlmodel import select

from arena.errors import ArenaError, StorageError
from arena.settings import DatabaseUrl
from arena.store.database import Database
from arena.store.embedded import FILE_NAME
from arena.store.tables import METADATA, PlayerRow, PulseRow, SeatRow


@pytest.fixture
def database(store):
    with contextlib.closing(Database(store)) as opened:
        yield opened


def players(session):
    return session.exec(select(PlayerRow.name)).all()


def adding(name):
    return lambda session: session.add(PlayerRow(public_id=name[:9], kind="league", name=name))


async def test_the_migrations_make_exactly_the_tables(database):
    def is_ours(name, kind, _):
        return kind != "table" or not name.startswith("procrastinate_")

    def differences(session):
        context = MigrationContext.configure(session.connection(), opts={"include_name": is_ours})
        return compare_metadata(context, METADATA)

    assert await database.read(differences) == []


async def test_a_database_from_a_newer_version_is_refused_and_left_alone(database, store):
    await database.write(lambda s: s.exec(text("UPDATE alembic_version SET version_num = '9999'")))
    with pytest.raises(ArenaError, match="a newer Naipes Arena wrote this database"):
        Database(store)
    version = await database.read(lambda s: s.exec(text("SELECT * FROM alembic_version")).all())
    assert version == [("9999",)]


def test_servers_that_start_together_migrate_once(postgres):
    with postgres.database(migrated=False) as url, ThreadPoolExecutor(3) as starting:
        databases = list(starting.map(Database, [url] * 3))
        for database in databases:
            with contextlib.closing(database):
                assert asyncio.run(database.read(players)) == []


async def test_work_that_breaks_a_foreign_key_keeps_nothing_and_is_no_outage(database):
    def work(session):
        session.add(player := PlayerRow(public_id="p", kind="league", name="ada"))
        session.flush()
        session.add(
            SeatRow(match_id=404, seat=0, player_id=player.id, variant="", listed=True, luck=0)
        )

    with pytest.raises(Exception, match=r"(?i)foreign key"):
        await database.write(work)
    assert (await database.read(players), database.failures) == ([], 0)


async def test_writers_in_two_processes_take_turns(database, store):
    def count(session):
        session.get_one(PulseRow, 1).at_ms += 1

    await database.write(lambda session: session.add(PulseRow(at_ms=0)))
    with contextlib.closing(Database(store)) as other:
        await asyncio.gather(*(writer.write(count) for writer in [database, other] * 20))
    assert await database.read(lambda session: session.get_one(PulseRow, 1).at_ms) == 40


async def test_a_read_sees_one_moment(database):
    looked, written = threading.Event(), threading.Event()

    def look_twice(session):
        before = players(session)
        looked.set()
        written.wait()
        return before, players(session)

    reading = asyncio.create_task(database.read(look_twice))
    await asyncio.to_thread(looked.wait)
    await database.write(adding("ada"))
    written.set()
    assert await reading == ([], [])


def test_a_name_is_held_by_one_process_at_a_time(database, store):
    with (
        contextlib.closing(Database(store)) as other,
        database.exclusive("cup") as first,
        other.exclusive("cup") as second,
        other.exclusive("plate") as another,
    ):
        assert (first, second, another) == (True, False, True)


async def test_a_full_disk_keeps_nothing_and_heals(tmp_path):
    def allow(pages):
        return lambda session: session.exec(text(f"PRAGMA max_page_count = {pages}")).all()

    with contextlib.closing(Database(tmp_path)) as database:
        await database.write(allow(1))
        with pytest.raises(StorageError, match="disk is full"):
            await database.write(adding("a" * 100_000))
        await database.write(allow(10**6))
        await database.write(adding("ada"))
        assert await database.read(players) == ["ada"]


async def test_a_lost_database_keeps_nothing_and_heals(postgres, postgres_url):
    name = postgres_url.text.rpartition("/")[2]
    cut = f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '{name}'"
    with contextlib.closing(Database(postgres_url)) as database:
        await database.read(players)
        postgres.run(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        postgres.run(cut)
        with pytest.raises(StorageError, match="not currently accepting connections"):
            await database.write(adding("lost"))
        postgres.run(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
        assert await database.read(players) == []


def test_no_error_shows_the_password(postgres):
    for rest in ("/missing", "/missing?colour=red", "/missing%zz"):
        with pytest.raises(ArenaError) as refusal:
            Database(DatabaseUrl(f"postgresql://arena:hunter2@127.0.0.1:{postgres.port}{rest}"))
        assert "missing" in str(refusal.value) and "hunter2" not in str(refusal.value)


def test_other_users_cannot_read_the_seeds(tmp_path):
    Database(tmp_path / "data").close()
    paths = (tmp_path / "data", tmp_path / "data" / FILE_NAME)
    assert [path.stat().st_mode & 0o077 for path in paths] == [0, 0]


@pytest.mark.parametrize("commits_unflushed", [False])
async def test_sqlite_asks_the_drive_itself_to_keep_a_commit(tmp_path, commits_unflushed):
    def settings(session):
        ask = session.connection().exec_driver_sql
        return [ask(f"PRAGMA {name}").scalar() for name in ("synchronous", "fullfsync")]

    with contextlib.closing(Database(tmp_path)) as database:
        assert await database.write(settings) == [2, 1]


async def test_a_move_waits_for_one_other_write_at_most_and_a_backlog_counts_as_lateness(database):
    order, may_begin = [], threading.Event()

    def deal(_session):
        may_begin.wait()
        order.append("deal")
        time.sleep(0.01)

    deals = asyncio.gather(*(database.write(deal, about=()) for _ in range(12)))
    await asyncio.sleep(0.05)
    waited = database.wait_seconds()
    move = asyncio.create_task(database.write_rows(lambda _: order.append("move")))
    await asyncio.sleep(0.05)
    may_begin.set()
    await asyncio.gather(deals, move)
    assert waited > 0 and order.index("move") <= 1 and database.wait_seconds() == 0
