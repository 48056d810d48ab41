"""Each format's rules, on cases small enough to work out by eye."""

import pickle
import subprocess

import pytest
from msgspec.structs import replace

from arena.competition.stages.knockout import bracket, empty_bracket
from arena.competition.stages.lots import by_lot, commitment, seeded
from arena.competition.stages.progress import best_of_the_rest, final_ranking, next_step, tables
from arena.competition.stages.state import Over, Pairing, Result, Seed, Wait
from tests.competition.stages.playing import (
    DRAW_SEED,
    favourite_wins,
    field,
    first_stage,
    league,
    no_show,
    play_league,
    play_stage,
    played,
    result,
    withdrawn,
)

KNOCKOUT = {"format": "knockout"}


def ties(draw):
    return ["v".join(sorted(pairing.entrants, key=int)) for pairing in draw.pairings]


def places(ranking):
    return " ".join(f"{placing.rank}:{placing.id}" for placing in ranking)


def upsets(*winners):
    """Each is "5>1". Any other fixture goes to the better seed."""

    def decide(pairing):
        for winner, loser in (each.split(">") for each in winners):
            if {winner, loser} == set(pairing.entrants):
                return result(pairing, winner)
        return favourite_wins(pairing)

    return decide


def test_a_knock_out_has_standard_seeding_a_longer_final_and_a_third_place():
    terms = league({**KNOCKOUT, "final_best_of": 3, "third_place": True})
    draws = []
    _, over = play_stage(first_stage(terms, 6), watch=lambda _, draw: draws.append(draw))
    assert list(map(ties, draws)) == [["1", "4v5", "2", "3v6"], ["1v4", "2v3"], ["1v2", "3v4"]]
    assert [(p.bracket, p.matches, p.to_win) for p in draws[-1].pairings] == [
        ("final", 3, 2),
        ("third-place", 1, 1),
    ]
    assert places(over.ranking) == "1:1 2:2 3:3 4:4 5:5 5:6"
    assert [slot.is_bye for slot in empty_bracket(terms, 1, 6)] == [True, False] * 2 + [False] * 4


def test_a_knock_out_waits_for_its_round_but_redraws_a_struck_slot():
    state = first_stage(league(KNOCKOUT, matches_per_fixture=4), 4)
    one, other = next_step(state).pairings
    assert (one.matches, one.to_win) == (5, 3)
    assert next_step(replace(state, results=(favourite_wins(one), Result(other)))) == Wait()
    assert next_step(replace(state, results=(Result(other),))).pairings == (one,)


def test_when_nobody_comes_the_better_seed_goes_through_and_nobody_is_brought_back():
    state = first_stage(league(KNOCKOUT), 4)
    state = played(state, next_step(state), no_show)
    assert ties(next_step(state)) == ["1v2"]
    assert ties(next_step(withdrawn(state, "1"))) == ["2"]
    assert places(play_stage(withdrawn(state, "1"))[1].ranking) == "1:2 2:1 3:3 3:4"


def test_a_second_final_is_played_only_if_the_unbeaten_side_loses_the_first():
    state = first_stage(league({"format": "double-knockout"}), 4)
    assert bracket(state)[-1].if_needed
    plain, over = play_stage(state)
    assert [slot.bracket for slot in bracket(plain)].count("final") == 1
    assert places(over.ranking) == "1:1 2:2 3:3 4:4"
    turned, over = play_stage(
        state, lambda p: upsets("2>1")(p) if p.bracket == "final" else favourite_wins(p)
    )
    assert [slot.winner for slot in bracket(turned) if slot.bracket == "final"] == ["2", "2"]
    assert places(over.ranking) == "1:2 2:1 3:3 4:4"


def test_swiss_gives_the_bye_to_the_lowest_and_ranks_by_fixtures_then_buchholz():
    state, draws = first_stage(league({"format": "swiss", "rounds": 2}), 5), []
    state, _ = play_stage(state, watch=lambda _, draw: draws.append(ties(draw)))
    assert draws == [["1v3", "2v4", "5"], ["1v2", "3v5", "4"]]
    assert [(r.id, r.fixtures_won, r.buchholz, r.byes) for r in tables(state)[0].rows] == [
        ("1", 2, 2, 0),
        ("2", 1, 3, 0),
        ("3", 1, 3, 0),
        ("4", 1, 1, 1),
        ("5", 1, 1, 1),
    ]
    assert pickle.loads(pickle.dumps(state)) == state


def test_in_swiss_a_level_fixture_is_half_and_a_double_no_show_is_nothing():
    state = first_stage(league({"format": "swiss", "rounds": 2}, matches_per_fixture=2), 4)
    level, empty = next_step(state).pairings
    state = replace(state, results=(result(level, "1", "3"), no_show(empty)))
    won = {row.id: row.fixtures_won for row in tables(state)[0].rows}
    assert won == {"1": 0.5, "3": 0.5, "2": 0, "4": 0}


def test_swiss_ends_when_withdrawals_leave_no_pairing_unless_somebody_comes_late():
    state = first_stage(league({"format": "swiss", "rounds": 2}), 4)
    state = withdrawn(played(state, next_step(state)), "2", "4")
    assert isinstance(next_step(state), Over)
    assert ties(next_step(replace(state, field=(*state.field, Seed("5", "Late"))))) == ["1v5", "3"]


def test_the_best_thirds_go_on_and_are_compared_per_match():
    """Groups 1 6 7, 2 5 8 11 and 3 4 9 10: the third of the small one has won nothing."""
    terms = league({"format": "round-robin", "groups": 3, "advance": 7}, KNOCKOUT)

    def decide(pairing):
        return result(
            pairing, min(pairing.entrants, key=int), margin=9 if "10" in pairing.entrants else 5
        )

    (groups, last), ranking = play_league(terms, 11, decide)
    thirds = best_of_the_rest(groups)
    assert ([row.id for row in thirds.rows], thirds.goes_on) == (["9", "8", "7"], {"9"})
    assert [seed.id for seed in last.field] == ["3", "1", "2", "4", "5", "6", "9"]
    assert places(ranking[7:]) == "8:8 9:7 10:11 11:10"


def test_a_withdrawn_leader_gives_its_place_to_the_next():
    state, _ = play_stage(first_stage(league({"format": "round-robin", "advance": 2}, KNOCKOUT), 4))
    assert [seed.id for seed in next_step(withdrawn(state, "1")).goes_on] == ["2", "3"]


def test_the_tie_breaks_can_be_put_in_another_order():
    def decide(pairing):
        won = upsets("4>1")(pairing)
        return result(pairing, "2", margin=15) if set(pairing.entrants) == {"2", "4"} else won

    for order, champion, by in (
        ([], "1", "head-to-head"),
        (["score-difference"], "2", "score-difference"),
    ):
        state, _ = play_stage(first_stage(league(tie_breaks=order), 4), decide)
        top = tables(state)[0].rows[0]
        assert (top.id, top.tie_break) == (champion, by)


def test_a_level_title_goes_by_lot_but_an_older_league_keeps_its_table():
    state, over = play_stage(first_stage(league(), 3), upsets("3>1"))
    lucky = by_lot(DRAW_SEED, 1, "123")[0]
    assert [(row.rank, row.tie_break) for row in tables(state)[0].rows] == [
        (1, "draw"),
        (2, "draw"),
        (2, "draw"),
    ]
    assert over.ranking[0].id == tables(state)[0].rows[0].id == lucky
    assert [row.rank for row in tables(replace(state, is_over=False))[0].rows] == [1, 1, 1]
    assert places(final_ranking([replace(state, draw_seed=None)])) == "1:1 1:2 1:3"


def test_a_play_off_settles_the_title_and_changes_no_totals():
    state, over = play_stage(first_stage(league(last_resort="play-off"), 3), upsets("3>1"))
    lucky, *others = by_lot(DRAW_SEED, 1, "123")
    first, second = (each.pairing for each in state.results[3:])
    assert first == Pairing(4, 1, tuple(others), 1, 1, bracket="play-off")
    assert lucky in second.entrants
    assert over.ranking[0].id == second.entrants[state.results[-1].wins.index(1)]
    rows = tables(state)[0].rows
    assert [(row.rank, row.played, row.tie_break) for row in rows] == [
        (n, 2, "play-off") for n in (1, 2, 3)
    ]


def test_a_tie_that_decides_nothing_is_not_played_off():
    terms = league({"format": "round-robin", "advance": 3}, KNOCKOUT, last_resort="play-off")
    state, _ = play_stage(first_stage(terms, 4), upsets("3>1"))
    assert [row.rank for row in tables(state)[0].rows] == [1, 1, 1, 4]


def test_a_draw_can_be_checked_with_sha256sum():
    def sha256sum(text):
        return subprocess.check_output(["sha256sum"], input=text, text=True).split()[0]

    drawn = seeded(league(seeding="draw"), field(6), DRAW_SEED, {})
    assert list(drawn) == sorted(field(6), key=lambda s: sha256sum(f"{DRAW_SEED}:seeding:{s.id}"))
    assert drawn != field(6)
    assert by_lot(DRAW_SEED, 2, "123") == sorted(
        "123", key=lambda e: sha256sum(f"{DRAW_SEED}:stage-2:{e}")
    )
    assert commitment(DRAW_SEED) == sha256sum(DRAW_SEED)


def test_seeding_by_rating_puts_the_unrated_last():
    by_rating = seeded(league(seeding="rating"), field(4), DRAW_SEED, {"2": 900, "4": 1600})
    assert [seed.id for seed in by_rating] == ["4", "2", "1", "3"]


@pytest.mark.parametrize("status", ["withdrawn", "annulled"])
@pytest.mark.parametrize(
    "stages",
    [
        [{"format": "round-robin"}],
        [{"format": "swiss", "rounds": 2}],
        [{"format": "knockout"}],
        [{"format": "double-knockout"}],
        [{"format": "swiss", "rounds": 2, "advance": 2}, {"format": "knockout"}],
    ],
)
def test_nobody_is_first_if_everybody_withdraws(stages, status):
    def all_leave(state):
        return withdrawn(state, *state.staying, status=status)

    _, ranking = play_league(league(*stages), 4, favourite_wins, all_leave)
    assert len(ranking) == 4 and ranking[0].rank == 2
