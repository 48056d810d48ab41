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
        state = new_match("truco-2p-30")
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


@pytest.mark.parametrize(
    ("hands", "actions", "habit", "sign"),
    [
        ("4o 5c 6b | 7e 6e 1e", "envido quiero mazo", habits.BLUFFS_ENVIDO, 1),
        ("7e 6e 1e | 4o 5c 6b", "envido quiero mazo", habits.BLUFFS_ENVIDO, -1),
        # Cards that were not shown tell nothing.
        ("4o 5c 6b | 7e 6e 1e", "envido no-quiero mazo", habits.BLUFFS_ENVIDO, 0),
        ("4o 5c 6b | 7e 6e 1e", "4o envido quiero mazo", habits.BLUFFS_ENVIDO, 0),
        ("4o 5c 6b | 7e 6e 1e", "truco no-quiero", habits.BLUFFS_TRUCO, 0),
        ("4o 5c 6b | 7e 6e 1e", "truco quiero 4o 7e 1e 5c", habits.BLUFFS_TRUCO, 1),
        ("1b 3c 6b | 7e 6e 1e", "truco quiero 1b 1e 7e 3c", habits.BLUFFS_TRUCO, -1),
        ("4o 5c 6b | 7e 6e 1e", "4o truco no-quiero", habits.REFUSES_TRUCO, 1),
        ("4o 5c 6b | 7e 6e 1e", "4o truco quiero mazo", habits.REFUSES_TRUCO, -1),
    ],
)
def test_a_finished_hand_shows_a_habit_of_its_mano(hands, actions, habit, sign):
    state = truco(hands, actions)
    leaning = habits.leaning(habits_of(0, [state.view(1)]), habit)
    assert state.to_act is None and (leaning > 0) - (leaning < 0) == sign


@pytest.mark.parametrize("variant", ["truco-2p-15-flor", "truco-4p-15-senas", "truco-6p-30-flor"])
def test_habits_are_read_from_what_the_whole_table_saw(variant):
    states = (state for state, _, _ in random_match(variant, Random(1)) if state.to_act is None)
    own, public = zip(*((state.view(0), state.view(None)) for state in states), strict=True)
    assert habits_of(1, own).any() and habits_of(1, own).tolist() == habits_of(1, public).tolist()


def test_hard_calls_more_against_a_rival_who_folds_than_against_one_who_accepts():
    turns = [turn for turn in turns_against(normal.decide, 60, 1)[0] if turn.view.call is None]
    folder, caller = (
        turns_against(rival, 10, 2)[1]
        for rival in (one_note.always_refuses, one_note.always_accepts)
    )
    assert how_often(CALLS, turns, folder) > how_often(CALLS, turns, caller) + 0.05


def test_hard_refuses_less_against_a_rival_who_always_bluffs_than_against_one_who_never_does():
    turns = [turn for turn in turns_against(normal.decide, 100, 1)[0] if turn.view.call]
    bluffer, honest = (
        turns_against(rival, 10, 2)[1] for rival in (one_note.always_raises, one_note.never_bluffs)
    )
    assert (
        how_often(["no-quiero"], turns, bluffer) < how_often(["no-quiero"], turns, honest) - 0.015
    )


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
