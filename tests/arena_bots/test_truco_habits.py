from random import Random

import pytest
from msgspec.structs import replace

from arena.games import new_match
from arena.seats.pool import PooledBot, ThinkingPool
from arena_bots import hard, normal
from arena_bots.truco import habits, one_note
from arena_bots.truco.reading import habits_of
from tests.arena_bots.test_truco import turn_at
from tests.games.tables import random_match, truco

CALLS = ("envido", "real-envido", "falta-envido", "truco")


def turns_against(rival, hands, seed):
    """The turns of seat 0 in so many hands, and its last view of each."""
    rng, turns, earlier = Random(seed), [], []
    while len(earlier) < hands:
        state = new_match("truco-2p-15")
        while state.winner is None and len(earlier) < hands:
            state.deal(state.shuffled_deal(rng))
            while (seat := state.to_act) is not None:
                turn = turn_at(state, rng.getrandbits(32))
                turns += [turn] if seat == 0 else []
                state.apply((rival if seat else normal.decide)(turn))
            earlier.append(state.view(0))
    return turns, tuple(earlier)


def how_often(actions, turns, earlier):
    advised = [hard.advise(replace(turn, earlier=earlier)) for turn in turns]
    chances = [o.chance for advice in advised for o in advice.options if o.action in actions]
    return sum(chances) / len(turns)


def leaning_of_mano(hands, actions, habit, times=1):
    state = truco(hands, actions)
    assert state.to_act is None
    return habits.leaning(habits_of(0, [state.view(1)] * times), habit)


@pytest.mark.parametrize(
    ("poor", "good", "actions", "is_shown"),
    [
        ("4o 5c 6b | 7e 6e 1e", "7e 6e 1e | 4o 5c 6b", "envido quiero mazo", True),
        ("4o 5c 6b | 7e 6e 1e", "7e 6e 1e | 4o 5c 6b", "envido no-quiero mazo", False),
        ("4o 5c 6b | 7e 6e 1e", "7e 6e 1e | 4o 5c 6b", "truco no-quiero", False),
        # "Son buenas" to a high count hides a good one as well as a poor one.
        ("4o 5c 6b | 7e 6e 1e", "4o 7o 6o | 7e 6e 1e", "4o envido quiero mazo", False),
    ],
)
def test_a_bluff_counts_only_if_it_was_shown(poor, good, actions, is_shown):
    bluffer, honest = (leaning_of_mano(hands, actions, habits.BLUFFS) for hands in (poor, good))
    assert bluffer > honest if is_shown else bluffer == honest


def test_a_truco_that_is_played_out_shows_whether_it_was_a_bluff():
    bluffer = leaning_of_mano("4o 5c 6b | 7e 6e 1e", "truco quiero 4o 7e 1e 5c", habits.BLUFFS)
    honest = leaning_of_mano("1b 3c 6b | 7e 6e 1e", "truco quiero 1b 1e 7e 3c", habits.BLUFFS)
    assert bluffer > honest


@pytest.mark.parametrize(("answer", "sign"), [("no-quiero", 1), ("quiero mazo", -1)])
def test_a_habit_grows_with_the_evidence_and_only_so_far(answer, sign):
    once, thrice, always = (
        sign * leaning_of_mano("4o 5c 6b | 7e 6e 1e", f"4o truco {answer}", habits.FOLDS, times)
        for times in (1, 3, 100)
    )
    assert 0 < once < thrice < always <= 1


@pytest.mark.parametrize("variant", ["truco-2p-15-flor", "truco-4p-15-senas", "truco-6p-30-flor"])
def test_habits_are_read_from_what_the_whole_table_saw(variant):
    states = (state for state, _, _ in random_match(variant, Random(1)) if state.to_act is None)
    own, public = zip(*((state.view(0), state.view(None)) for state in states), strict=True)
    assert habits_of(1, own).any() and habits_of(1, own).tolist() == habits_of(1, public).tolist()


def reputation(actions):
    """Of seat 1, after eight hands like this one."""
    state = truco("1e 1b 4c | 4o 5c 6b", actions)
    assert state.to_act is None
    return (state.view(0),) * 8


BLUFFER, HONEST = "1e envido no-quiero truco no-quiero", "1e 4o 1b 5c"
FOLDER, CALLER = "envido no-quiero truco no-quiero", "envido quiero truco quiero mazo"


@pytest.fixture(scope="module")
def turns():
    return turns_against(one_note.always_bluffs, 400, 1)[0]


def test_hard_calls_more_against_a_rival_who_folds_than_against_one_who_accepts(turns):
    own = [turn for turn in turns if turn.view.call is None]
    folder, caller = (how_often(CALLS, own, reputation(hand)) for hand in (FOLDER, CALLER))
    assert folder > caller + 0.01


def test_hard_refuses_a_late_truco_less_from_a_bluffer_than_from_an_honest_rival(turns):
    late = [turn for turn in turns if turn.view.call == "truco" and turn.view.trick_winners]
    # Five hands in eight give about the tally of `always_bluffs`, which is quiet with fair cards.
    bluffer, honest = reputation(HONEST)[:3] + reputation(BLUFFER)[:5], reputation(HONEST)
    assert how_often(["no-quiero"], late, bluffer) < how_often(["no-quiero"], late, honest) - 0.04


def test_no_reputation_makes_hard_refuse_so_often_that_any_cards_can_bluff_it(turns):
    early = [turn for turn in turns if turn.view.call and not turn.view.trick_winners]
    stranger = how_often(["no-quiero"], early, ())
    for hand in (BLUFFER, HONEST, FOLDER, CALLER):
        assert how_often(["no-quiero"], early, reputation(hand)) < stranger + 0.03


def test_one_match_leaves_no_trace_in_another():
    turns, earlier = turns_against(one_note.always_refuses, 8, 1)
    before, recalling, after = (
        [hard.advise(replace(turn, earlier=hands)) for turn in turns] for hands in ((), earlier, ())
    )
    assert before == after != recalling


async def test_a_worker_that_never_saw_the_match_leans_as_much():
    turns, earlier = turns_against(one_note.always_refuses, 50, 1)
    recalled = [replace(turn, earlier=earlier[:12]) for turn in turns]
    pool = ThinkingPool(1)
    bot = PooledBot(pool, hard.bot.description)
    try:
        actions = [(await bot.decide(turn)).action for turn in recalled]
    finally:
        await pool.close()
    assert bot.recalls and actions == [*map(hard.decide, recalled)] != [*map(hard.decide, turns)]
