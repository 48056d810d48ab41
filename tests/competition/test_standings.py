from math import comb
from random import Random

import msgspec
import pytest

from arena.competition.intervals import Sample, wilson_interval
from arena.competition.leads import clear_leads
from arena.competition.standings import Meeting, Tally, rank


def league(results, **scores):
    """The table after results such as {"ab": (2, 1)}: a beat b twice and lost once."""
    meetings = []
    for (one, other), (won, lost) in results.items():
        meetings.append(Meeting(one, other, won + lost, won, lost))
        meetings.append(Meeting(other, one, won + lost, lost, won))
    tallies = []
    for name in sorted({m.entrant for m in meetings}, reverse=True):
        own = [m for m in meetings if m.entrant == name]
        totals = sum(m.played for m in own), sum(m.won for m in own)
        tallies.append(Tally(name, name, *totals, *scores.get(name, (0, 0))))
    return rank(tallies, meetings)


def clearly_ahead(won, rival_won, played, shared):
    samples = [Sample(played, each, each) for each in (won, rival_won)]
    return bool(clear_leads(samples, {(0, 1): shared})[0, 1])


def order(table):
    return [(row.rank, row.name, row.tie_break) for row in table]


WIN = (1, 0)


def test_matches_won_come_before_everything_else():
    table = league({"ba": WIN, "bc": WIN, "ca": WIN}, a=(99, 0))
    assert order(table) == [(1, "b", None), (2, "c", None), (3, "a", None)]


def test_head_to_head_outranks_sonneborn_berger_and_score():
    table = league({"ba": WIN, "ac": WIN, "cd": (3, 0)}, a=(99, 0))
    assert order(table)[1:3] == [(2, "b", "head-to-head"), (3, "a", "head-to-head")]
    assert [row.sonneborn_berger for row in table[1:3]] == [1, 3]


def test_meeting_more_often_is_no_head_to_head_advantage():
    table = league({"ab": (2, 2), "cd": (2, 0)}, c=(9, 0))
    assert {row.tie_break for row in table[:3]} == {"sonneborn-berger"}


def test_sonneborn_berger_rewards_beating_the_strong():
    # a and b win 3 each and split their own matches; only b beats c, who wins 5.
    results = {"ab": (1, 1), "ac": (0, 2), "ad": (2, 0), "bc": (1, 1), "bd": (1, 1), "cd": (2, 0)}
    table = league(results, a=(99, 0))
    assert order(table) == [
        (1, "c", None),
        (2, "b", "sonneborn-berger"),
        (3, "a", "sonneborn-berger"),
        (4, "d", None),
    ]
    assert [row.sonneborn_berger for row in table] == [11, 9, 5, 3]


def test_score_difference_parts_a_circle_of_wins():
    table = league({"ab": WIN, "bc": WIN, "ca": WIN}, a=(28, 29), b=(20, 25), c=(22, 16))
    assert order(table) == [(n, name, "score-difference") for n, name in enumerate("cab", start=1)]


def test_a_row_shows_the_last_tie_break_that_it_needed():
    table = league({"ab": WIN, "ac": WIN, "bd": (2, 0), "cd": (2, 0)}, c=(5, 0))
    assert [row.tie_break for row in table] == ["head-to-head", *["score-difference"] * 2, None]


def test_level_entrants_share_a_rank_and_are_listed_by_name():
    table = league({"aB": (1, 1), "ac": WIN, "Bc": WIN})
    assert order(table) == [(1, "a", None), (1, "B", None), (3, "c", None)]


def test_an_entrant_that_has_not_played_has_no_win_rate():
    (row,) = rank([Tally("7", "ada")], [Meeting("7", "withdrawn", 1, 1, 0)])
    assert msgspec.json.decode(msgspec.json.encode(row)) == {
        "rank": 1,
        "id": "7",
        "name": "ada",
        "played": 0,
        "won": 0,
        "lost": 0,
        "win_rate": None,
        "win_rate_low": 0.0,
        "win_rate_high": 1.0,
        "score_for": 0,
        "score_against": 0,
        "sonneborn_berger": 0,
        "faults": 0,
        "tie_break": None,
        "too_close": False,
        "fixtures_won": None,
        "buchholz": None,
        "byes": 0,
        "adjusted": None,
        "adjusted_low": 0.0,
        "adjusted_high": 1.0,
        "best_rank": 1,
        "worst_rank": 1,
        "extra_played": 0,
    }


def test_a_row_carries_its_totals_and_interval():
    (row,) = rank([Tally("7", "ada", 10, 8, 140, 90, 3)], [])
    assert (row.lost, row.win_rate, row.score_for, row.score_against) == (2, 0.8, 140, 90)
    assert (row.win_rate_low, row.win_rate_high) == pytest.approx((0.4902, 0.9433), abs=1e-4)
    assert row.faults == 3


@pytest.mark.parametrize(
    ("won", "played", "interval"),
    [(0, 10, (0, 0.2775)), (10, 10, (0.7225, 1)), (50, 100, (0.4038, 0.5962))],
)
def test_wilson_intervals_match_known_values(won, played, interval):
    assert wilson_interval(won, played) == pytest.approx(interval, abs=1e-4)


@pytest.mark.parametrize(
    ("result", "too_close"), [((5, 0), True), ((6, 0), False), ((60, 40), True), ((61, 39), False)]
)
def test_a_lead_that_luck_could_explain_is_too_close_to_call(result, too_close):
    assert [row.too_close for row in league({"ab": result})] == [too_close, False]


@pytest.mark.parametrize("played", [1, 4, 10, 30, 100, 400])
def test_one_of_two_equals_is_called_ahead_at_most_one_time_in_twenty(played):
    ways = sum(
        comb(played, won)
        for won in range(played + 1)
        if clearly_ahead(won, played - won, played, shared=1)
    )
    assert 2 * ways / 2**played <= 0.05


def with_luck(name, played, won, rate, variance):
    squares = played * (variance + rate**2)
    return Tally(name, name, played, won, adjusted=Sample(played, played * rate, squares))


def test_a_lead_is_judged_with_the_luck_taken_out():
    sharper = [with_luck("a", 100, 55, 0.55, 0.04), with_luck("b", 100, 45, 0.45, 0.04)]
    lucky = [with_luck("a", 100, 65, 0.51, 0.04), with_luck("b", 100, 35, 0.49, 0.04)]
    assert [rank(tallies, [])[0].too_close for tallies in (sharper, lucky)] == [False, True]


def test_plausible_ranks_leave_out_those_clearly_ahead_and_behind():
    rates = {"a": 0.8, "b": 0.56, "c": 0.5, "d": 0.44, "e": 0.2}
    tallies = [with_luck(name, 100, round(100 * r), r, 0.06) for name, r in rates.items()]
    ranges = [(row.best_rank, row.worst_rank) for row in rank(tallies, [])]
    assert ranges == [(1, 1), (2, 3), (2, 4), (3, 4), (5, 5)]


def test_by_adjusted_rate_one_that_has_not_played_comes_last():
    tallies = [Tally("a", "a"), with_luck("b", 1, 0, -0.1, 0), with_luck("c", 1, 0, 0.6, 0)]
    assert [row.name for row in rank(tallies, [], by="adjusted")] == ["c", "b", "a"]


@pytest.mark.parametrize(("played", "power"), [(5, 1), (30, 1), (30, 0.3), (100, 3)])
def test_an_adjusted_interval_holds_the_true_rate(played, power):
    chance, truth, held = Random(played), 1 / (power + 1), 0
    for _ in range(1000):
        dealt = [chance.random() ** power for _ in range(played)]
        results = [(chance.random() < odds) - (odds - truth) for odds in dealt]
        low, high = Sample(played, sum(results), sum(x * x for x in results)).interval()
        held += low <= truth <= high
    assert held >= 930


def test_a_lead_counts_for_more_when_it_comes_from_separate_matches():
    assert clearly_ahead(59, 41, 100, shared=0)
    assert not clearly_ahead(59, 41, 100, shared=1)
