"""`arena league run` and the site keep one account of what is due and of what is over."""

import asyncio
import contextlib

import pytest
from sqlmodel import select

from arena.core.person import OPERATOR
from arena.leagues.browsing import get_summary
from arena.leagues.clock import take_due_fixtures
from arena.leagues.fixtures.browsing import get_rounds, list_fixtures
from arena.leagues.runs import run_league
from arena.operations.audit import audit
from arena.server.opening import open_arena
from arena.store.tables import EntrantRow, FixtureRow, LeagueRow, MatchRow, SeatRow
from tests.leagues.season import simulated
from tests.leagues.test_runs import Stuck, league


async def seatings(arena, slug):
    """By fixture and match, the entrants' places in the list, in order of seat."""
    query = (
        select(FixtureRow.number, MatchRow.fixture_match, EntrantRow.position)
        .select_from(SeatRow)
        .join(MatchRow)
        .join(FixtureRow, FixtureRow.id == MatchRow.fixture_id)
        .join(EntrantRow, EntrantRow.id == SeatRow.entrant_id)
        .join(LeagueRow, LeagueRow.id == MatchRow.league_id)
        .where(LeagueRow.slug == slug)
        .order_by(SeatRow.seat)
    )
    found = {}
    for fixture, match, entrant in await arena.database.read(lambda s: s.exec(query).all()):
        found.setdefault((fixture, match), []).append(entrant)
    return found


@pytest.mark.parametrize(
    ("variant", "names", "expected"),
    [
        ("truco-4p-15", "ab", [[0, 1, 0, 1], [1, 0, 1, 0]]),
        ("tute-3p-3", "abc", [[0, 1, 2], [1, 2, 0]]),
    ],
)
async def test_both_deal_the_same_matches_in_the_same_seats(tmp_path, variant, names, expected):
    async with simulated(tmp_path) as season:
        arena, keys = season.arena, {"variant": variant, "matches_per_fixture": 2}
        await run_league(arena, *league(names, **keys))
        await season.create([f"random#{name}" for name in names], players="bots", **keys)
        await season.until("2027-03-21T00:00")
        for slug in ("cup", season.slug):
            assert await seatings(arena, slug) == {(1, 0): expected[0], (1, 1): expected[1]}
            assert (await get_summary(arena, slug)).phase == "finished"


async def test_a_run_ends_fixture_by_fixture_and_leaves_the_site_nothing_to_deal(store):
    terms, bots = league("abc")
    stuck = Stuck()

    async def state():
        fixtures = (await list_fixtures(arena, "cup", OPERATOR)).items
        assert (await audit(arena)).differences == []
        assert await take_due_fixtures(arena) == []
        return [each.status for each in fixtures], (await get_summary(arena, "cup")).phase

    async with open_arena(store) as arena:
        running = asyncio.create_task(run_league(arena, terms, {**bots, "a": stuck}, at_once=1))
        await stuck.stuck.wait()
        assert await state() == (["finished", "playing", "open"], "playing")
        assert (await get_rounds(arena, "cup", OPERATOR)).current == 2
        running.cancel()
        with contextlib.suppress(asyncio.CancelledError):
            await running

        await run_league(arena, terms, bots)
        assert await state() == (["finished"] * 3, "finished")
