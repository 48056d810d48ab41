"""Writes about different things, in transactions that are really open at the same time."""

import asyncio
import contextlib
import threading

import pytest
from sqlalchemy import text

from arena.store import locks
from arena.store.backend import SIDE_WRITERS
from arena.store.database import Database
from arena.store.tables import PulseRow
from tests.bots import PATIENCE
from tests.submitted import until

CUP, PLATE, ANA = locks.league(1), locks.league(2), locks.player(1)


@pytest.fixture
def two(postgres_url):
    """Each stands for a process."""
    with (
        contextlib.closing(Database(postgres_url)) as one,
        contextlib.closing(Database(postgres_url)) as other,
    ):
        yield one, other


@contextlib.asynccontextmanager
async def left_open(database, about):
    inside, may_end = threading.Event(), threading.Event()

    def work(_):
        inside.set()
        may_end.wait(PATIENCE)

    writing = asyncio.create_task(database.write(work, about=about))
    try:
        assert await asyncio.to_thread(inside.wait, PATIENCE)
        yield
    finally:
        may_end.set()
        await writing


async def waits_for_a_lock(database):
    query = text("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND NOT granted")
    await until(lambda: database.read(lambda session: session.exec(query).one()[0]))


@pytest.mark.parametrize(
    ("first", "second"),
    [([CUP], [CUP]), ([CUP, ANA], [PLATE, ANA]), ([CUP], None), (None, [CUP]), (None, [])],
)
async def test_a_write_waits_for_one_about_the_same_thing_or_about_everything(two, first, second):
    ran = []
    async with left_open(two[0], first):
        waiting = asyncio.create_task(two[1].write(ran.append, about=second))
        await waits_for_a_lock(two[1])
        assert not ran
    await waiting
    assert len(ran) == 1


async def test_a_league_that_is_held_up_keeps_no_other_waiting_even_in_its_own_process(two):
    ran = []
    async with left_open(two[0], [CUP]):
        queued = [two[1].write(ran.append, about=[CUP]) for _ in range(2 * SIDE_WRITERS)]
        waiting = asyncio.gather(*queued)
        await waits_for_a_lock(two[1])
        for database in two:
            assert await database.write(lambda _: "done", about=[PLATE, ANA]) == "done"
        assert not ran
    await waiting


async def test_locks_that_are_wanted_in_opposite_orders_never_deadlock(two):
    await two[0].write(lambda session: session.add(PulseRow(at_ms=0)))
    both_have_one, tries = threading.Barrier(2), []

    def count(session):
        tries.append(None)
        pulse = session.get_one(PulseRow, 1)
        if len(tries) <= 2:
            both_have_one.wait(PATIENCE)
        locks.hold(session, CUP, PLATE)
        pulse.at_ms += 1

    with pytest.MonkeyPatch.context() as patch:
        # So that a deadlock would be an error, and not tried again.
        patch.setattr(type(two[0]._backend), "is_deadlock", lambda *_: False)
        await asyncio.gather(two[0].write(count, about=[CUP]), two[1].write(count, about=[PLATE]))
    assert len(tries) > 2
    assert await two[0].read(lambda session: session.get_one(PulseRow, 1).at_ms) == 2


async def test_what_was_read_before_a_lock_is_read_again(two):
    await two[0].write(lambda session: session.add(PulseRow(at_ms=0)))

    def add_ten(session):
        session.get_one(PulseRow, 1).at_ms += 10

    def add_one(session):
        pulse = session.get_one(PulseRow, 1)
        asyncio.run(two[1].write(add_ten, about=[ANA]))
        locks.hold(session, ANA)
        pulse.at_ms += 1

    await two[0].write(add_one, about=[])
    assert await two[0].read(lambda session: session.get_one(PulseRow, 1).at_ms) == 11
