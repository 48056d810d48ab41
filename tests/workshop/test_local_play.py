import asyncio

import pytest

from arena.errors import ArenaError
from arena.games import get_variant
from arena.referee.ports import Answer, BotSeat
from arena.workshop.lineup import all_or_first_error
from arena.workshop.local_play import FaultSummary, Results, local_matches, play_all
from tests.bots import new_match
from tests.referee.scenes import ScriptedBot, bot_seat

TRUCO = get_variant("truco-2p-15")


def matches(count, seed=None):
    return list(local_matches(TRUCO, new_match().players, count, seed))


def chance_in(count, seed):
    return [(m.seed, *(player.luck for player in m.players)) for m in matches(count, seed)]


def test_a_seed_repeats_each_match_however_many_follow_and_no_two_are_alike():
    assert chance_in(5, "a")[:3] == chance_in(3, "a")
    drawn = [n for seed in ("a", "b", None, None) for match in chance_in(3, seed) for n in match]
    assert len(set(drawn)) == len(drawn)


async def test_matches_come_out_in_order_with_no_more_in_play_than_asked():
    class Counting(ScriptedBot):
        thinking = most = 0

        async def decide(self, turn, *, urgent=False):
            self.thinking += 1
            self.most = max(self.most, self.thinking)
            await asyncio.sleep(0)
            self.thinking -= 1
            return Answer(turn.rng.choice(turn.legal_actions))

    bot, given = Counting(), matches(10, "a")
    assert [match async for match in play_all(given, [BotSeat(bot, 1)] * 2, 3)] == given
    assert bot.most == 3


async def test_results_count_wins_departures_and_faults():
    results = Results(TRUCO)
    late = bot_seat(lambda turn: Answer(fault="late", note="slow"))
    async for match in play_all(matches(4), [bot_seat(), late], 2):
        results.add(match)
    assert (results.matches, results.won) == (4, [4, 0])
    assert list(results.faults.values()) == [FaultSummary(1, "late", 12, "slow")]


async def test_the_first_failure_stops_the_other_jobs():
    async def fail():
        raise ArenaError("no")

    endless = asyncio.ensure_future(asyncio.Event().wait())
    with pytest.raises(ArenaError):
        await all_or_first_error([endless, fail()])
    assert endless.cancelled()
