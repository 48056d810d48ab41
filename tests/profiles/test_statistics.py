"""Results, achievements and the leaderboard, as matches finish."""

import json

import pytest
from sqlalchemy import Engine, event

from arena.core.errors import Invalid
from arena.matches.running import play_stored
from arena.operations.account_deletion import delete_person
from arena.operations.account_export import export_person
from arena.operations.audit import audit
from arena.profiles import leaderboard
from arena.profiles.achievements import earned_in
from arena.profiles.leaderboard import get_leaderboard
from arena.profiles.queries import load_career
from arena.profiles.statistics import count_statistics
from arena.profiles.views import get_profile
from arena.server.hosting import hosting
from arena.server.opening import open_arena
from arena.settings import Settings
from arena.store.tables import PersonRow
from arena.tables.opening import play_computer
from arena.tables.views import TableTerms, get_table
from tests.people import ADDRESS, play_out, table_in
from tests.results import at_random, beat, enter, finish, lose, resigned_by, win
from tests.signing_in import new_account, new_guest


@pytest.fixture
async def arena(store):
    async with open_arena(store, settings=Settings(house_pace_seconds=0)) as opened:
        yield opened


async def guests(arena, names):
    return [(await new_guest(arena, name)).person for name in names.split()]


async def record(arena, player_id):
    results = (await get_profile(arena, None, player_id)).results
    return {(row.game, row.against): (row.won, row.played) for row in results}


async def overall(arena, *people):
    return [(await record(arena, person.id)).get(("all", "all")) for person in people]


async def test_a_match_against_the_computer_counts_when_it_ends(arena):
    (ana,) = await guests(arena, "Ana")
    async with hosting(arena):
        table_id = await play_computer(arena, ana, TableTerms("truco-2p-15", "easy"), ADDRESS)
        last = await play_out(arena, ana, (await get_table(arena, ana, table_id)).match_id)
        await table_in(arena, ana, table_id, "over")
    won = int(last.outcome.winner == 0)
    assert (await record(arena, ana.id))["truco", "house-easy"] == (won, 1)
    assert (await record(arena, "house-easy"))["truco", "people"] == (1 - won, 1)


async def test_results_are_kept_by_game_and_rival_with_streaks(arena):
    ana, beto = await guests(arena, "Ana Beto")
    await win(arena, ana)
    await win(arena, ana, "random", "tute-2p-3")
    await lose(arena, ana, beto)
    await finish(arena, "truco-4p-15", [ana, "easy", beto, "easy"], resigned_by(1))
    kept = await record(arena, ana.id)
    assert kept["all", "all"] == (3, 4)
    assert kept["truco", "house-easy"] == (2, 2)
    assert kept["truco", "people"] == (0, 1)
    assert kept["tute", "all"] == kept["all", "house-random"] == (1, 1)
    first = (await get_profile(arena, None, ana.id)).results[0]
    assert (first.streak, first.best_streak) == (1, 2)
    assert (first.win_rate_low, first.win_rate_high) == pytest.approx((0.3006, 0.9544), abs=1e-4)


async def test_a_match_counts_once_and_a_cancelled_one_never(arena):
    (ana,) = await guests(arena, "Ana")
    assert not await play_stored(arena, await win(arena, ana), [])
    await finish(arena, "truco-2p-15", [ana, "easy"], lambda match: enter(match, "cancelled", 0))
    assert await overall(arena, ana) == [(1, 1)]


async def test_who_left_or_was_replaced_wins_nothing(arena):
    ana, beto, caro = people = await guests(arena, "Ana Beto Caro")

    def play(match):
        enter(match, "takeover", 0)
        enter(match, "takeover", 1)
        enter(match, "return", 1)
        enter(match, "resigned", 2)

    await finish(arena, "tute-3p-3", people, play)
    assert await overall(arena, ana, beto, caro) == [(0, 1), (1, 1), (0, 1)]


async def test_a_match_without_people_asks_nothing_of_the_store(arena):
    stored = await finish(arena, "truco-2p-15", ["easy", "random"], at_random())
    count_statistics(None, [stored], 0)
    assert await record(arena, "house-easy") == {}


async def test_an_achievement_belongs_to_the_match_that_reached_it(arena):
    ana, beto = await guests(arena, "Ana Beto")
    matches = [
        (await win(arena, ana, listed=listed)).match for listed in (False, False, True, True)
    ]
    earned = [[a.name for a in await earned_in(arena, ana, match.id)] for match in matches]
    assert earned == [["first-win"], [], ["hat-trick"], []]
    assert await earned_in(arena, beto, matches[0].id) == []
    seen = {a.name: a for a in (await get_profile(arena, beto, ana.id)).achievements}
    assert seen["first-win"].earned_at and seen["first-win"].match_id is None
    assert seen["hat-trick"].match_id == matches[2].id
    assert (seen["unstoppable"].progress, seen["unstoppable"].earned_at) == (4, None)


async def test_the_running_totals_are_what_the_stored_matches_add_up_to(arena):
    ana, beto = await guests(arena, "Ana Beto")
    for seed, (variant, seats) in enumerate(
        2
        * [
            ("truco-2p-30-flor", [ana, beto]),
            ("truco-4p-15", ["easy", ana, "easy", "easy"]),
            ("tute-2p-3", ["easy", ana]),
            ("tute-3p-3", [ana, "easy", "easy"]),
            ("tute-4p-3", [ana, beto, "easy", "easy"]),
        ]
    ):
        await finish(arena, variant, seats, at_random(seed), seed=seed)

    report = await audit(arena)
    assert (report.careers, report.differences) == (3, [])


async def change_person(arena, person, change):
    await arena.database.write(lambda session: change(session, session.get(PersonRow, person.key)))


async def test_the_leaderboard_ranks_wins_and_leaves_out_the_suspended(arena, monkeypatch):
    ana = (await new_account(arena, "Ana")).person
    beto, caro, dani, eva, fede = await guests(arena, "Beto Caro Dani Eva Fede")
    for person, wins in [(eva, 4), (ana, 3), (beto, 2), (caro, 2), (dani, 1)]:
        for _ in range(wins):
            await win(arena, person)
    await lose(arena, fede)
    await win(arena, dani, "random", "tute-2p-3")
    await change_person(arena, eva, lambda _, row: setattr(row, "suspended_at", 1))

    board = await get_leaderboard(arena, dani, "truco", "house-easy", limit=3)
    assert [(row.rank, row.is_guest) for row in board.leaders] == [(1, False), (2, True), (2, True)]
    assert (board.own.name, board.own.rank) == ("Dani", 4)
    assert [row.name for row in (await get_leaderboard(arena, None, "tute")).leaders] == ["Dani"]
    assert (await get_leaderboard(arena, None, against="people")).leaders == []
    assert (await get_leaderboard(arena, fede)).own.rank is None
    monkeypatch.setattr(leaderboard, "MAX_RANK", 3)
    assert (await get_leaderboard(arena, dani, "truco", limit=1)).own.rank is None
    with pytest.raises(Invalid, match="against must be one of all, people, house-random"):
        await get_leaderboard(arena, None, against="house-nobody")


@pytest.mark.parametrize("store", ["sqlite"], indirect=True)
async def test_the_leaderboard_neither_scans_nor_sorts_a_table(arena):
    ana, beto = await guests(arena, "Ana Beto")
    for person in (ana, ana, beto):
        await win(arena, person)
    plans = []

    def explain(_connection, cursor, statement, parameters, _context, _many):
        if "tally" in statement:
            plan = cursor.connection.execute(f"EXPLAIN QUERY PLAN {statement}", parameters)
            plans.extend(step[-1] for step in plan)

    event.listen(Engine, "before_cursor_execute", explain)
    try:
        assert (await get_leaderboard(arena, beto, limit=1)).own.rank == 2
    finally:
        event.remove(Engine, "before_cursor_execute", explain)
    assert any("ix_tally" in step for step in plans)
    assert [s for s in plans if "B-TREE" in s or ("SCAN" in s and "anon" not in s)] == []


async def test_totals_are_exported_with_a_person_and_deleted_with_them(arena):
    ana, beto = await guests(arena, "Ana Beto")
    await finish(arena, "tute-2p-3", [ana, beto], at_random())
    await win(arena, ana, beto)
    exported = json.loads(b"".join([piece async for piece in await export_person(arena, ana)]))
    assert exported["statistics"]["results"][0]["played"] == 2
    await delete_person(arena, ana)
    # The match that they resigned on their way out may finish only now.
    await beat(arena, beto, ana)
    assert await arena.database.read(lambda session: load_career(session, ana.key).rows()) == []
    assert [row.name for row in (await get_leaderboard(arena, None)).leaders] == ["Beto"]
