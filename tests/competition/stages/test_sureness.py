from collections import Counter
from random import Random

import pytest
from msgspec.structs import replace

from arena.competition.stages.progress import next_step, tables
from arena.competition.stages.state import Result, Side
from arena.competition.stages.sureness import most_extra_fixtures
from arena.errors import ArenaError
from arena.games.chances import CERTAIN
from tests.competition.stages.playing import (
    first_stage,
    league,
    play_league,
    play_stage,
    played,
    result,
    withdrawn,
)

ROUND_ROBIN = {"format": "round-robin"}


def at_rates(rates):
    """The better seed wins just this share of each fixture, and all of one that is not listed."""

    def decide(pairing):
        best, *others = sorted(pairing.entrants, key=int)
        won = round(rates.get(best + others[0], 1) * pairing.matches)
        return result(pairing, *[best] * won, *[others[0]] * (pairing.matches - won))

    return decide


def sure(count, rates, **keys):
    terms = league(**{"matches_per_fixture": 20, "sure_of": [1], **keys})
    state, _ = play_stage(first_stage(terms, count), at_rates(rates))
    return state, tables(state)[0]


def extras(state):
    return [each.pairing for each in state.results if each.pairing.bracket == "extra"]


def test_a_clear_table_plays_no_more():
    state, table = sure(3, {})
    assert (extras(state), table.edges) == ([], {"1": "settled"})


def test_those_in_doubt_play_the_whole_field_and_the_rest_only_them():
    state, table = sure(5, {"12": 0.6})
    met = {"".join(sorted(pairing.entrants)) for pairing in extras(state)}
    assert met == {"12", "13", "14", "15", "23", "24", "25"}
    assert table.edges == {"1": "settled"}


@pytest.mark.parametrize(("count", "cap"), [(2, 5000), (6, 40), (6, 5000)])
def test_extra_fixtures_stay_within_their_bound(count, cap):
    level = {f"{a}{b}": 0.5 for a in range(1, 7) for b in range(1, 7)}
    state, _ = sure(count, level, extra_matches=cap)
    assert 0 < len(extras(state)) <= most_extra_fixtures(state.terms, 1, count) <= cap // 2


def test_extra_matches_change_no_rate_against_the_field():
    _, table = sure(5, {"12": 0.6})
    assert all(row.extra_played > row.played == 80 for row in table.rows)
    assert [row.adjusted for row in table.rows] == pytest.approx([0.9, 0.85, 0.5, 0.25, 0])
    assert [row.win_rate for row in table.rows] == pytest.approx([0.9, 0.85, 0.5, 0.25, 0])


@pytest.mark.parametrize("cap", [2, 50, 1000, 5001])
def test_a_tie_uses_up_the_cap_and_other_edges_are_still_settled(cap):
    state, table = sure(4, {"12": 0.5}, sure_of=[1, 2], extra_matches=cap)
    assert sum(pairing.matches for pairing in extras(state)) == cap // 2 * 2
    assert list(table.edges.values()) == ["capped", "settled"]


def test_nothing_is_settled_on_a_few_matches_or_before_the_end():
    state, table = sure(2, {}, matches_per_fixture=1)
    assert table.rows[0].played + table.rows[0].extra_played >= 30
    assert tables(replace(state, is_over=False))[0].edges == {"1": "open"}


def test_one_that_has_withdrawn_plays_no_more_and_holds_no_place():
    state = first_stage(league(matches_per_fixture=20, sure_of=[1, 3]), 4)
    decide = at_rates({"23": 0.6})
    state, _ = play_stage(withdrawn(played(state, next_step(state), decide), "1"), decide)
    assert {each for pairing in extras(state) for each in pairing.entrants} == {"2", "3", "4"}
    assert tables(state)[0].edges == {"2": "settled", "4": "settled"}


def test_tables_of_three_play_on_in_whole_cycles_of_seats():
    state, table = sure(5, {"12": 0.6}, variant="tute-3p-3")
    assert {pairing.matches % 6 for pairing in extras(state)} == {0}
    assert table.edges == {"1": "settled"}


def test_a_cut_is_made_sure_before_the_next_stage():
    cut = {**ROUND_ROBIN, "advance": 2, "sure_of": [2]}
    terms = league(cut, {"format": "knockout"}, matches_per_fixture=5)
    states, _ = play_league(terms, 4, at_rates({"23": 0.6}))
    assert extras(states[0])
    assert [seed.id for seed in states[1].field] == ["1", "2"]


def lucky_seeds(pairing):
    """The better seed wins, but by less than its cards were worth."""
    best, luck = min(pairing.entrants, key=int), round(0.6 * CERTAIN)
    squares = round(0.36 * CERTAIN)
    sides = [
        Side(1, luck=luck, luck_squares=squares - 2 * luck)
        if each == best
        else Side(0, luck=-luck, luck_squares=squares)
        for each in pairing.entrants
    ]
    return Result(pairing, True, 1, tuple(sides))


@pytest.mark.parametrize(
    ("stages", "keys", "champion"),
    [
        ([ROUND_ROBIN], {}, "1"),
        ([ROUND_ROBIN], {"rank_by": "adjusted"}, "4"),
        ([{"format": "swiss", "rounds": 2}], {"rank_by": "adjusted"}, "3"),
        ([{"format": "knockout"}], {"rank_by": "adjusted"}, "1"),
    ],
)
def test_wins_decide_unless_a_table_is_ranked_by_adjusted(stages, keys, champion):
    _, ranking = play_league(league(*stages, **keys), 4, lucky_seeds)
    assert ranking[0].id == champion


@pytest.mark.parametrize(("withhold", "go_on"), [(False, {"3", "4"}), (True, {"1", "2"})])
def test_withheld_luck_does_not_choose_who_goes_on(withhold, go_on):
    stages = ({**ROUND_ROBIN, "groups": 2, "advance": 2}, ROUND_ROBIN)
    terms = league(*stages, rank_by="adjusted", withhold_replays=withhold)
    states, ranking = play_league(terms, 4, lucky_seeds)
    assert {seed.id for seed in states[1].field} == go_on
    assert ranking[0].id == max(go_on)


@pytest.mark.slow
def test_equals_are_seldom_parted_however_often_it_looks():
    chance, verdicts = Random(1), Counter()

    def decide(pairing):
        won = chance.getrandbits(pairing.matches).bit_count()
        return Result(pairing, True, pairing.matches, (Side(won), Side(pairing.matches - won)))

    for _ in range(100):
        state, _ = play_stage(first_stage(league(sure_of=1), 2), decide)
        verdicts.update(tables(state)[0].edges.values())
    assert verdicts["settled"] <= 0.05 * verdicts.total()


@pytest.mark.parametrize(
    ("stages", "keys", "cause"),
    [
        ([], {"sure_of": [0]}, "a list of places"),
        ([], {"sure_of": "1, 4"}, "a list of places"),
        ([], {"sure_of": [True]}, "a list of places"),
        ([], {"sure_of": [*range(1, 30)]}, "up to 16 places"),
        ([], {"sure_of": [1], "rank_by": "wins"}, "needs ranking by the adjusted"),
        ([], {"sure_of": [1], "players": "both"}, "only a league of bots"),
        ([], {"sure_of": [1], "sure_percent": 0.95}, "from 50 to 99"),
        ([{"format": "knockout"}], {"sure_of": [1]}, "round-robin of one group"),
        ([{**ROUND_ROBIN, "groups": 2}], {"sure_of": [1]}, "round-robin of one group"),
        ([{**ROUND_ROBIN, "advance": 4}, ROUND_ROBIN], {"sure_of": [4]}, "and this has 4"),
        (
            [{**ROUND_ROBIN, "advance": 4, "sure_of": [4]}, ROUND_ROBIN],
            {"withhold_replays": True},
            "only the last stage",
        ),
    ],
)
def test_terms_that_cannot_be_made_sure_are_refused(stages, keys, cause):
    with pytest.raises(ArenaError, match=cause):
        league(*stages, **keys)
