"""Shared commits, runners that are superseded, and the one way to finish."""

import asyncio

import pytest

from arena.referee.match import Entry
from arena.service.context import open_arena
from arena.service.running import play_stored
from arena.store.entries import MAX_APPENDS, Append, read_entries
from arena.store.matches import Sitter, add_match, claim_match, end_match, find_match
from arena.store.tables import PlayerRow
from tests.bots import new_match
from tests.referee.scenes import bot_seat

SEATS = [bot_seat(listens=False)] * 2


@pytest.fixture
async def store(tmp_path):
    async with open_arena(tmp_path) as opened:
        yield opened


async def dealt(store):
    def deal(session):
        match = new_match()
        session.add(player := PlayerRow(public_id=match.id, kind="league", name="ada"))
        session.flush()
        return add_match(session, match, [Sitter(player.id)] * 2, now=1, bot_turn_ms=1000)

    return await store.database.write(deal)


def claimed(store, stored):
    return store.database.write(lambda session: claim_match(session, stored.key, 2))


def log_of(store, stored):
    return store.database.read(lambda session: read_entries(session, stored.key))


def append(store, stored, number, action="4c"):
    entry = Entry(number, "action", 0, 1, action)
    return store.appender.append(Append(stored.key, stored.attempt, entry))


async def test_a_conflict_in_a_shared_commit_fails_only_its_own_entry(store):
    one, other, taken_over = [await dealt(store) for _ in range(3)]
    await claimed(store, taken_over)
    await append(store, one, 1)
    taken = await asyncio.gather(
        append(store, other, 1, "first"),
        append(store, one, 1, "taken before"),
        append(store, other, 1, "double click"),
        append(store, taken_over, 1),
        append(store, one, 2, "next"),
    )
    assert taken == [True, False, False, False, True]
    logs = [[entry.action for entry in await log_of(store, s)] for s in (one, other, taken_over)]
    assert logs == [["4c", "next"], ["first"], []]


async def test_more_entries_than_one_commit_holds_are_all_stored(store):
    stored, numbers = await dealt(store), range(1, MAX_APPENDS + 10)
    assert all(await asyncio.gather(*(append(store, stored, number) for number in numbers)))
    assert [entry.number for entry in await log_of(store, stored)] == list(numbers)


async def test_a_superseded_runner_changes_nothing(store):
    old = await dealt(store)
    new = await claimed(store, old)
    assert not await play_stored(store, old, SEATS)
    assert await log_of(store, old) == []
    assert await play_stored(store, new, SEATS)
    assert await log_of(store, new) == new.match.entries


async def test_a_superseded_runner_cannot_store_a_result(store):
    old = await dealt(store)
    await claimed(store, old)
    old.match.apply(Entry(1, "resigned", 0, 1))
    assert not await store.database.write(lambda session: end_match(session, old, 3))
    row = await store.database.read(lambda session: find_match(session, old.match.id))
    assert row.finished_at is None


async def test_a_finished_match_takes_no_second_result_entry_or_runner(store):
    stored = await dealt(store)
    assert await play_stored(store, stored, SEATS)
    assert not await play_stored(store, stored, SEATS)
    assert not await append(store, stored, stored.match.next_number)
    assert await claimed(store, stored) is None
