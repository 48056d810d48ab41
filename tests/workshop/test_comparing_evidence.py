from random import Random

import pytest

from arena.sdk import Bot
from arena.seats.house import InstantBot
from arena.workshop.comparing_evidence import Evidence, elo_difference
from arena.workshop.comparing_sets import Contest, play_set


def until_decided(scores):
    evidence = Evidence()
    for score in scores:
        evidence.add(*score)
        if evidence.differ:
            break
    return evidence


def dice_player(seed):
    rng = Random(seed)
    return InstantBot(Bot(lambda turn: rng.choice(turn.legal_actions)))


@pytest.mark.slow
async def test_equal_randomising_bots_are_seldom_called_different():
    contest = Contest("truco-2p-15", ("a", "b"), ("A", "B"), "seed", 0, 60, 60)
    bots = [dice_player(1), dice_player(2)]
    said = [await bot.wake() for bot in bots]
    results = [await play_set(contest, number, bots, said) for number in range(100)]
    real = [(result.score, result.luck) for result in results]
    assert {score for score, _ in real} == {0, 0.5, 1} and any(luck for _, luck in real)
    # Between equals, each result is as likely with the names exchanged.
    pool, rng = real + [(1 - score, -luck) for score, luck in real], Random(3)
    called = sum(until_decided(rng.choices(pool, k=200)).differ for _ in range(1000))
    assert 0 < called <= 0.065 * 1000


@pytest.mark.parametrize("true_rate", [0.35, 0.6, 0.9])
def test_a_real_difference_is_found_and_the_interval_holds_where_it_stops(true_rate):
    rng, missed = Random(4), 0
    for _ in range(100):
        sets = ((sum(rng.random() < true_rate for _ in "ab") / 2, 0) for _ in range(2000))
        evidence = until_decided(sets)
        low, high = evidence.interval()
        assert evidence.differ and low <= evidence.win_rate <= high
        assert low > 0.5 - 1e-6 or high < 0.5 + 1e-6
        missed += not low <= true_rate <= high
    assert missed <= 5


def test_luck_that_tells_decides_sooner_and_luck_that_does_not_is_set_aside():
    def sets_taken(seen):
        rng = Random(5)

        def scores():
            while True:
                luck = rng.choice((-0.4, 0.4))
                yield rng.random() < 0.56 + luck, seen(luck, rng.choice((-0.4, 0.4)))

        return sum(until_decided(scores()).sets for _ in range(40))

    blind = sets_taken(lambda luck, noise: 0)
    assert sets_taken(lambda luck, noise: luck) < 0.6 * blind
    assert sets_taken(lambda luck, noise: noise) < 1.3 * blind


def test_a_clean_sweep_is_decided_in_nine_sets():
    evidence = until_decided([(1.0, 0)] * 20)
    assert (evidence.sets, evidence.win_rate, evidence.interval()[1]) == (9, 1, 1)


def test_with_no_sets_anything_is_possible():
    assert Evidence().interval() == (0, 1)


def test_elo_follows_the_odds_at_tables_of_two_sides_and_of_three():
    assert elo_difference(10 / 11) == pytest.approx(400)
    assert elo_difference((10 / 12 + 20 / 21) / 2, sides=3) == pytest.approx(400)
    assert elo_difference(0.5, sides=3) == pytest.approx(0)
    assert (elo_difference(0), elo_difference(1)) == (-float("inf"), float("inf"))
