from random import Random

import numpy as np
import pytest
from click.testing import CliRunner
from msgspec import json

from arena.games import VARIANTS
from arena_bots import easy, hard, normal
from arena_bots.brisca import playouts, training, weights
from arena_bots.brisca.normal import NO_CARD, NUMBERS
from tests.arena_bots.test_tute_bots import turn_of
from tests.games.brisca_hands import brisca
from tests.games.tables import random_match

BRISCA = [f"brisca-{players}p-1" for players in (2, 3, 4)]


@pytest.mark.parametrize("variant", BRISCA)
def test_every_level_plays_legally_and_advice_repeats_and_values_every_option(variant):
    for state, _, _ in random_match(variant, Random(variant)):
        if state.to_act is None:
            break
        turn = turn_of(state, luck=7, time_left_ms=60)
        advice = hard.advise(turn)
        assert {easy.decide(turn), normal.decide(turn), advice.action} <= set(turn.legal_actions)
        assert advice == hard.advise(turn_of(state, luck=7, time_left_ms=60))
        assert tuple(option.action for option in advice.options) == turn.legal_actions
        assert len(advice.options) == 1 or all(0 <= each.value <= 1 for each in advice.options)


@pytest.mark.parametrize("level", [normal, hard])
@pytest.mark.parametrize(
    ("hands", "actions", "expected"),
    [
        ("1c 4o 5o | 2b 4e 12e", "1c", "2b"),
        ("4c 4o 5o | 1c 3e 1e", "4c", "1c"),
        ("4c 4o 5o | 10b 4e 1e", "4c", "4e"),
        ("1c 7b 5o | 4c 2e 6e", "1c 4c", "cambio"),
        ("4c 4o 5o | 3b 2e 6e | 5c 6o 7o | 1e 4e 5e", "4c 3b 5c", "1e"),
        ("3b 4o 5o | 4c 2e 6e | 5c 6o 7o | 1e 4e 3e", "3b 4c 5c", "4e"),
    ],
)
def test_the_plain_best_action_is_found(level, hands, actions, expected):
    assert level.decide(turn_of(brisca(hands, "1b", actions))) == expected


def test_the_coach_values_a_swap_for_the_ace_above_playing_the_seven():
    advice = hard.advise(turn_of(brisca("1c 7b 5o | 4c 2e 6e", "1b", "1c 4c")))
    values = {option.action: option.value for option in advice.options}
    assert values["cambio"] > values["7b"] + 0.1


def can_force_a_win(state, side):
    if state.to_act is None:
        return state.hand_winner == side
    results = []
    for action in state.legal_actions():
        (after := state.copy()).apply(action)
        results.append(can_force_a_win(after, side))
    return (any if state.to_act == side else all)(results)


def test_with_two_players_the_last_tricks_are_solved_as_the_engine_plays_them():
    rng, decisive = Random(0), 0
    for _ in range(60):
        for state, _, _ in random_match("brisca-2p-1", rng):
            if state.to_act is None or state.view(None).stock_size or max(state.points) > 60:
                continue
            options = hard.advise(turn_of(state)).options
            for option in options if len(options) > 1 else ():
                (after := state.copy()).apply(option.action)
                assert (option.value == 1) == can_force_a_win(after, state.to_act)
            decisive += len({option.value for option in options}) > 1
    assert decisive >= 10


@pytest.mark.parametrize("variant", BRISCA)
def test_playouts_deal_out_the_unseen_cards_and_all_of_their_points(variant):
    for state, _, _ in random_match(variant, Random(1)):
        if state.to_act is None:
            break
        view = state.view(state.to_act)
        worlds = playouts.guess(view, 3, np.random.default_rng(0))
        unplayed = [NUMBERS[view.trump][c] for c in VARIANTS[variant].deck if c not in view.actions]
        for hands, stock in zip(*worlds, strict=True):
            assert sorted([*hands[hands != NO_CARD], *stock]) == sorted(unplayed)
        assert (playouts.play_out(view, worlds).sum(2) == 120).all()


def test_a_fit_repeats_and_finds_that_trumps_are_hoarded():
    made = training.fit(4, seed=1, generations=1, deals=100)
    assert made == training.fit(4, seed=1, generations=1, deals=100)
    assert made.hoarded[9] > 0.3


@pytest.mark.slow
def test_the_training_command_writes_a_file_like_the_shipped_one(tmp_path):
    file = tmp_path / "weights.json"
    result = CliRunner().invoke(training.main, [str(file), "--generations", "1", "--deals", "100"])
    assert result.exit_code == 0
    assert (
        json.decode(file.read_bytes(), type=dict[int, weights.Fitted]).keys()
        == weights.fitted().keys()
    )
