import asyncio
import contextlib
from collections import Counter
from itertools import combinations

import pytest
from msgspec.structs import replace

from arena.competition.stages.stage import Stage
from arena.competition.terms import Entrant, Terms
from arena.core.errors import Refused
from arena.errors import ArenaError
from arena.leagues.browsing import get_league
from arena.leagues.runs import league_progress, run_league
from arena.matches.browsing import league_records
from arena.operations.audit import audit
from arena.referee.verify import verify
from arena.server.opening import open_arena
from tests.referee.scenes import ScriptedBot, always_late


@pytest.fixture
async def arena(store):
    async with open_arena(store) as opened:
        yield opened


def league(names, variant="truco-2p-15", **terms):
    entrants = tuple(Entrant(name, "easy") for name in names)
    bots = {name: ScriptedBot(lambda turn: turn.legal_actions[-1]) for name in names}
    return Terms("Cup", variant, entrants=entrants, **terms), bots


class Stuck(ScriptedBot):
    """Stops answering after a number of turns, until it is released."""

    def __init__(self, after=0):
        super().__init__()
        self.after, self.stuck, self.released = after, asyncio.Event(), asyncio.Event()

    async def decide(self, turn, *, urgent=False):
        answer = await super().decide(turn)
        if len(self.turns) > self.after:
            self.stuck.set()
            await self.released.wait()
        return answer


async def checked_records(arena):
    """The records, having checked them, and the standings against them."""
    records = [record async for record in league_records(arena, "cup")]
    played, won, faults = Counter(), Counter(), Counter()
    for record in records:
        verify(record)
        played.update(set(record.seats))
        won.update(record.seats[side] for side, place in enumerate(record.places) if place == 1)
        faults.update(record.seats[fault.seat] for fault in record.faults)
    for row in (await get_league(arena, "cup")).standings:
        assert (row.played, row.won, row.faults) == (
            played[row.name],
            won[row.name],
            faults[row.name],
        )
    return records


async def test_with_an_odd_number_everybody_meets_in_both_seats(arena):
    terms, bots = league("abcde", matches_per_fixture=2)
    assert await league_progress(arena, terms) == (0, 20)
    await run_league(arena, terms, bots)
    seatings = sorted("".join(record.seats) for record in await checked_records(arena))
    assert seatings == [a + b for a in "abcde" for b in "abcde" if a != b]
    assert await league_progress(arena, terms) == (20, 20)


async def test_at_tables_of_three_every_two_entrants_meet(arena):
    terms, bots = league("abcd", "tute-3p-3")
    _, total = await league_progress(arena, terms)
    await run_league(arena, terms, bots)
    records = await checked_records(arena)
    met = {pair for record in records for pair in combinations(sorted(record.seats), 2)}
    assert (len(records), met) == (total, set(combinations("abcd", 2)))


async def test_in_pairs_one_bot_fills_both_seats_of_its_side(arena):
    terms, bots = league("ab", "truco-4p-15", legs=2)
    await run_league(arena, terms, bots)
    assert sorted("".join(r.seats) for r in await checked_records(arena)) == ["abab", "baba"]


async def test_a_stopped_league_resumes_at_the_same_turn_and_counts_each_match_once(arena):
    terms, bots = league("ab", matches_per_fixture=3)
    stuck, finished = Stuck(after=2), []
    running = asyncio.create_task(run_league(arena, terms, {**bots, "a": stuck}, at_once=1))
    await stuck.stuck.wait()
    with pytest.raises(Refused, match="being played by another process"):
        await run_league(arena, terms, bots)
    running.cancel()
    with contextlib.suppress(asyncio.CancelledError):
        await running

    for _ in range(2):
        await run_league(arena, terms, bots, at_once=1, on_match=finished.append)
    assert bots["a"].turns[0] == stuck.turns[-1]
    assert len(finished) == len(await checked_records(arena)) == 3


@pytest.mark.parametrize(
    ("variant", "stages"),
    [
        ("truco-2p-15", (Stage("swiss", rounds=2, advance=3), Stage("double-knockout", best_of=3))),
        ("truco-4p-15", (Stage("round-robin", groups=2, advance=4), Stage("knockout"))),
        ("tute-3p-3", (Stage("swiss", rounds=1, advance=3), Stage("round-robin"))),
    ],
    ids=["swiss", "groups", "threes"],
)
async def test_every_format_resumes_wherever_it_is_stopped(arena, variant, stages):
    terms, bots = league("abcdefg" if "3p" in variant else "abcde", variant, stages=stages)
    while (progress := await league_progress(arena, terms))[0] < progress[1]:
        run = asyncio.create_task(
            run_league(arena, terms, bots, at_once=2, on_match=lambda _: run.cancel())  # noqa: B023
        )
        await asyncio.wait([run])
    assert await run_league(arena, terms, bots) == {}
    records = await checked_records(arena)
    assert len(records) == progress[1] and {record.stage for record in records} == {1, 2}
    assert (await audit(arena)).differences == []


async def test_changed_terms_are_refused(arena):
    terms, bots = league("ab")
    await run_league(arena, terms, bots)
    with pytest.raises(Refused, match="legs was 1, is now 2"):
        await run_league(arena, replace(terms, legs=2), bots)


async def test_a_stuck_bot_does_not_take_every_lane(arena):
    terms, bots = league("abc", matches_per_fixture=6)
    stuck, finished = Stuck(), asyncio.Queue()
    running = asyncio.create_task(
        run_league(arena, terms, {**bots, "a": stuck}, at_once=4, on_match=finished.put_nowait)
    )
    for _ in range(6):
        assert {player.name for player in (await finished.get()).players} == {"b", "c"}
    stuck.released.set()
    await running


async def test_a_bot_that_is_down_and_is_to_forfeit_loses_its_matches(arena):
    class Down(ScriptedBot):
        async def wake(self):
            raise ArenaError("nothing is listening")

    terms, bots = league("abc")
    await run_league(arena, terms, {**bots, "a": Down(always_late)}, forfeit=True)
    left = [r.seats[r.left] for r in await checked_records(arena) if r.ended == "left"]
    assert left == ["a", "a"]
