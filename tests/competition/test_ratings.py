"""Elo's arithmetic, who is paired with whom, and whether a ladder finds known strengths."""

import runpy
from collections import Counter
from pathlib import Path
from random import Random
from statistics import fmean

import pytest
from msgspec.structs import replace

from arena.competition.matchmaking import (
    PLACEMENT_MATCHES,
    SETTLED_MATCHES,
    Candidate,
    objection_to,
    pair_bots,
    seat_people,
)
from arena.competition.ratings import Rating, at_version, expected_score, first_rating, rate
from arena.games import get_variant
from arena.times import DAY_MS

TWO, THREE, FOUR = map(get_variant, ("truco-2p-15", "tute-3p-3", "truco-4p-15"))
PINNED = Candidate(0, None, first_rating(is_pinned=True))


def moves(values, sides, places):
    steps = rate({key: Rating(value=value) for key, value in enumerate(values)}, sides, places)
    return [round(step.after.value - values[key], 2) for key, step in steps.items()]


def after_matches(rating, count, rival=PINNED.rating):
    for number in range(count):
        rating = rate({1: rating, 2: rival}, [[1], [2]], (1, 2) if number % 2 else (2, 1))[1].after
    return rating


def bot(key, owner, value=1500, run=PLACEMENT_MATCHES, variance=400, **more):
    return Candidate(
        key, owner, Rating(value=value, run=run, variance=variance, unanchored=0), **more
    )


def person(key, value=1500, waited=0):
    return Candidate(key, key, Rating(value=value, is_person=True), waited * 1000)


def tables(variant, people, bots=(), spent=(), seed=0):
    return [[c.key for c in t] for t in seat_people(variant, people, bots, spent, Random(seed))]


def test_two_players_move_by_k_times_the_surprise():
    assert moves([1500, 1500], [[0], [1]], (1, 2)) == [50, -50]
    assert moves([1900, 1500], [[0], [1]], (1, 2)) == [9.09, -9.09]
    assert moves([1900, 1500], [[0], [1]], (2, 1)) == [-90.91, 90.91]


def test_pairs_count_by_their_mean_and_a_bot_in_two_seats_moves_once():
    assert moves([1700, 1500, 1300, 1500], [[0, 2], [1, 3]], (1, 2)) == [50, -50, 50, -50]
    assert moves([1500, 1500], [[0, 0], [1, 1]], (1, 2)) == [50, -50]
    assert moves([1500] * 3, [[0, 2], [1, 2]], (1, 2)) == [50, -50, 0]


def test_three_players_count_pairwise():
    assert moves([1500] * 3, [[0], [1], [2]], (1, 2, 3)) == [50, 0, -50]
    assert moves([1500] * 3, [[0], [1], [2]], (1, 1, 3)) == [25, 25, -50]


def test_k_falls_to_a_floor_and_the_pinned_bot_never_moves():
    ks = [after_matches(first_rating(), count).k for count in (0, 20, 200, 5000)]
    assert ks == sorted(ks, reverse=True) and (ks[0], ks[-1]) == (100, 1)
    assert after_matches(first_rating(is_person=True), 1000).k == 16
    pinned = after_matches(PINNED.rating, 51, first_rating())
    assert (pinned.value, pinned.margin, pinned.is_provisional) == (1500, 0, False)
    assert [after_matches(first_rating(), n).is_provisional for n in (19, 20)] == [True, False]


def test_playing_only_each_other_does_not_say_where_two_people_are_on_the_scale():
    ratings = dict.fromkeys((1, 2), first_rating(is_person=True))
    for number in range(500):
        steps = rate(ratings, [[1], [2]], (1, 2) if number % 2 else (2, 1))
        ratings = {key: step.after for key, step in steps.items()}
    assert ratings[1].margin > 390 > 90 > after_matches(first_rating(is_person=True), 500).margin


def test_a_new_version_moves_quickly_again_at_most_once_a_day():
    old = after_matches(at_version(first_rating(), "1", 0), 500)
    second = at_version(old, "2", 1000)
    assert (second.value, second.k, second.is_provisional) == (old.value, 100, True)
    assert second.margin > old.margin
    second = after_matches(second, 300)
    assert at_version(second, "3", DAY_MS + 999) == second
    assert at_version(second, "3", DAY_MS + 1000).k == 100
    assert at_version(second, "2", 9 * DAY_MS) == second


@pytest.mark.parametrize("sides", [[[0, 2], [1, 3]], [[0], [1], [2]]])
def test_intervals_hold_for_pairs_and_for_three(sides):
    rng, covered = Random(5), []
    for _ in range(4):
        truth = [1500, *(rng.uniform(1300, 1700) for _ in range(9))]
        ratings = [first_rating(is_pinned=key == 0) for key in range(10)]
        for _ in range(600):
            keys = rng.sample(range(10), sum(map(len, sides)))
            teams = [[keys[seat] for seat in side] for side in sides]
            # The first of exponential clocks wins with just the chance that Elo gives it.
            times = [rng.expovariate(10 ** (fmean(truth[k] for k in t) / 400)) for t in teams]
            places = [1 + sorted(times).index(time) for time in times]
            for key, step in rate({key: ratings[key] for key in keys}, teams, places).items():
                ratings[key] = step.after
        covered += [abs(r.value - t) <= r.margin for r, t in zip(ratings, truth, strict=True)][1:]
    assert fmean(covered) >= 0.9


def test_a_simulated_ladder_recovers_known_strengths_with_the_pinned_bot_at_the_edge():
    benchmark = runpy.run_path(Path(__file__).parents[2] / "benchmarks" / "ladder_simulation.py")
    runs = [benchmark["simulate"](seed=500 + pin, pin=pin, bots=15) for pin in (0, 1)]
    assert min(run.spearman for run in runs) >= 0.95
    assert fmean(each for run in runs for each in run.covered) >= 0.9
    assert max(run.margin for run in runs) < 100 and max(run.error for run in runs) < 40
    assert expected_score(400) == pytest.approx(10 / 11)


def test_bots_are_paired_by_closeness_and_doubt():
    bots = [bot(1, 1, variance=90_000), bot(2, 2, 1550), bot(3, 3, 2100), bot(4, 4, 2150)]
    rng = Random(1)
    pairs = Counter(frozenset(c.key for c in pair_bots(TWO, bots, (), rng)) for _ in range(500))
    close_and_doubtful, close = pairs[frozenset((1, 2))], pairs[frozenset((3, 4))]
    assert close_and_doubtful > 3 * close > 3 * (500 - close - close_and_doubtful)


@pytest.mark.parametrize("variant", [TWO, THREE, FOUR])
def test_no_table_is_proposed_that_could_not_be_rated(variant):
    rng, seen = Random(2), 0
    for _ in range(300):
        bots = [PINNED, *(bot(10 + n, rng.randint(1, 4)) for n in range(rng.randint(0, 6)))]
        people = [person(key, waited=rng.randint(0, 30)) for key in range(1, rng.randint(1, 6))]
        spent = {tuple(sorted(rng.sample(range(1, 5), 2))) for _ in range(2)}
        lineups = list(seat_people(variant, people, bots, spent, rng))
        seated = [each.key for lineup in lineups for each in lineup if each.owner]
        assert len(seated) == len(set(seated))
        assert {p.key for p in people if p.waited_ms >= 20_000} <= set(seated)
        for lineup in filter(None, [*lineups, pair_bots(variant, bots, spent, rng)]):
            assert len(lineup) == variant.players and objection_to(variant, lineup, spent) is None
            seen += 1
    assert seen > 300


def test_objections_are_named():
    ana, hers, his, his_other = person(1), bot(10, 1), bot(20, 2), bot(21, 2)
    assert objection_to(TWO, [ana, hers], ()) == "same-owner"
    assert objection_to(THREE, [his, PINNED, his_other], ()) == "same-owner"
    assert objection_to(FOUR, [ana, his, PINNED, his_other], ()) == "shared-cards"
    assert objection_to(TWO, [his, hers], {(1, 2)}) == "daily-limit"
    assert objection_to(FOUR, [his, hers, his, hers], ()) is None
    assert objection_to(THREE, [ana, PINNED, PINNED], ()) is None


def test_house_bots_stop_playing_each_other_and_a_slow_match_is_not_doubled():
    rng, house = Random(3), bot(1, None, run=SETTLED_MATCHES - 1)
    assert pair_bots(TWO, [PINNED, house], (), rng)
    assert pair_bots(TWO, [PINNED, bot(1, None, run=SETTLED_MATCHES)], (), rng) is None
    assert pair_bots(TWO, [PINNED, replace(house, facing=frozenset({0}))], (), rng) is None


def test_the_search_widens_and_then_takes_a_bot_of_ones_level():
    bots = [PINNED, bot(8, None, 900), bot(9, 9, 2000)]
    assert tables(TWO, [person(1, waited=7), person(2, 1800)], bots) == []
    assert sorted(*tables(TWO, [person(1, waited=8), person(2, 1800)], bots)) == [1, 2]
    assert sorted(*tables(TWO, [person(1, waited=9), person(2, 1800), person(3, 1450)])) == [1, 3]
    assert tables(TWO, [person(1, 1950, waited=19)], bots) == []
    assert sorted(*tables(TWO, [person(1, 1950, waited=20)], bots)) == [1, 9]


def test_six_people_are_seated_in_the_most_even_trios():
    people = [person(key, 1500 + more) for key, more in enumerate((0, 1, 50, 10, 20, 21), 1)]
    for seed in range(10):
        [seats] = tables(get_variant("truco-6p-30"), people, seed=seed)
        assert {*seats[::2]} in ({1, 2, 3}, {4, 5, 6})


def test_four_people_are_seated_in_the_most_even_pairs():
    people = [person(key, 1500 + 20 * key) for key in (1, 2, 3, 4)]
    for seed in range(10):
        [seats] = tables(FOUR, people, seed=seed)
        assert {*seats[::2]} in ({1, 4}, {2, 3})
