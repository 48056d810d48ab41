"""Shared commits, runners that are superseded, and the one way to finish."""

import asyncio

import pytest

from arena.matches.running import play_stored, store_results
from arena.referee.match import Entry
from arena.server.opening import open_arena
from arena.store.entries import MAX_APPENDS, Append, Progress, progress_of, read_entries
from arena.store.matches import Sitter, add_match, claim_match, end_matches, find_match
from arena.store.tables import PlayerRow
from tests.bots import new_match
from tests.referee.scenes import bot_seat

SEATS = [bot_seat(listens=False)] * 2


@pytest.fixture
async def arena(store):
    async with open_arena(store) as opened:
        yield opened


async def dealt(arena):
    def deal(session):
        match = new_match()
        session.add(player := PlayerRow(public_id=match.id, kind="league", name="ada"))
        session.flush()
        return add_match(session, match, [Sitter(player.id)] * 2, now=1, bot_turn_ms=1000)

    return await arena.database.write(deal)


def claimed(arena, stored):
    return arena.database.write(lambda session: claim_match(session, stored.key, 2, queued=False))


def log_of(arena, stored):
    return arena.database.read(lambda session: read_entries(session, stored.key))


def append(arena, stored, number, action="4c"):
    entry = Entry(number, "action", 0, 1, action)
    return arena.appender.append(Append(stored.key, stored.attempt, entry))


async def test_a_conflict_in_a_shared_commit_fails_only_its_own_entry(arena):
    one, other, taken_over = [await dealt(arena) for _ in range(3)]
    await claimed(arena, taken_over)
    await append(arena, one, 1)
    taken = await asyncio.gather(
        append(arena, other, 1, "first"),
        append(arena, one, 1, "taken before"),
        append(arena, other, 1, "double click"),
        append(arena, taken_over, 1),
        append(arena, one, 2, "next"),
    )
    assert taken == [True, False, False, False, True]
    logs = [[entry.action for entry in await log_of(arena, s)] for s in (one, other, taken_over)]
    assert logs == [["4c", "next"], ["first"], []]


async def test_more_entries_than_one_commit_holds_are_all_stored(arena):
    stored, numbers = await dealt(arena), range(1, MAX_APPENDS + 10)
    assert all(await asyncio.gather(*(append(arena, stored, number) for number in numbers)))
    assert [entry.number for entry in await log_of(arena, stored)] == list(numbers)


async def test_a_superseded_runner_changes_nothing(arena):
    old = await dealt(arena)
    new = await claimed(arena, old)
    assert not await play_stored(arena, old, SEATS)
    assert await log_of(arena, old) == []
    assert await play_stored(arena, new, SEATS)
    assert await log_of(arena, new) == new.match.entries


async def test_a_superseded_runner_cannot_store_a_result(arena):
    old = await dealt(arena)
    await claimed(arena, old)
    old.match.apply(Entry(1, "resigned", 0, 1))
    assert not await arena.database.write(lambda session: end_matches(session, [old], 3))
    row = await arena.database.read(lambda session: find_match(session, old.match.id))
    assert row.finished_at is None


async def test_a_finished_match_takes_no_second_result_entry_or_runner(arena):
    stored = await dealt(arena)
    assert await play_stored(arena, stored, SEATS)
    assert not await play_stored(arena, stored, SEATS)
    assert not await append(arena, stored, stored.match.next_number)
    assert await claimed(arena, stored) is None


async def test_results_that_share_a_commit_are_each_judged_by_their_own_runner(arena):
    one, old, other = [await dealt(arena) for _ in range(3)]
    new = await claimed(arena, old)
    for stored, leaver in ((one, 0), (old, 0), (new, 1), (other, 1)):
        stored.match.apply(Entry(1, "resigned", leaver, 1))
    assert await store_results(arena, [one]) == [True]
    assert await store_results(arena, [one, new, old, other]) == [False, True, False, True]
    row = await arena.database.read(lambda session: find_match(session, old.match.id))
    assert row.left_seat == 1


async def test_progress_tells_of_later_entries_and_of_the_end(arena):
    stored = await dealt(arena)
    assert await progress_of(arena.database, stored.key, 0) == Progress([], 1, False)
    await play_stored(arena, stored, SEATS)
    later = Progress(stored.match.entries[2:], 1, True)
    assert await progress_of(arena.database, stored.key, 2) == later
