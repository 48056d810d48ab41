import os
import subprocess
import sys
from random import Random

import numpy as np
import pytest

from arena.games import VARIANTS, Deal, new_match
from arena.games.truco.six import PICA_PICA_SCORES, SixState
from arena_bots.truco import habits
from arena_bots.truco import table as t
from arena_bots.truco.features import MAX_MARKS, mark_view
from arena_bots.truco.policy import KINDS, kind_of, load_policy, policy_path
from arena_bots.truco.reading import habits_of, moves_of, table_of
from arena_bots.truco.training import hands, learning, matches, scores, sparring
from arena_bots.truco.training.trainer import training_terms
from tests.games.tables import random_action

TRUCO = [name for name in VARIANTS if name.startswith("truco")]


def plain(function):
    return getattr(function, "py_func", function)


def dealt(variant, rng):
    """The same hand as the trainer's row and under the real rules, with any seat as mano."""
    players, target = VARIANTS[variant].players, VARIANTS[variant].target
    row, first = np.zeros(sparring.ROW_WIDTH, np.int64), rng.randrange(players)
    start = [rng.randrange(target), rng.randrange(target)]
    is_duel = players == 6 and max(start) in PICA_PICA_SCORES and rng.random() < 0.5
    t.clear(row, 2 if is_duel else players, VARIANTS[variant].flor)
    row[t.IS_DUEL], row[t.WITH_SENAS] = is_duel, VARIANTS[variant].senas and not is_duel
    row[t.NEED : t.NEED + 2] = target - start[first % 2], target - start[1 - first % 2]
    row[sparring.LUCK] = rng.randrange(1, sparring.LUCK_MODULUS)
    matches.deal_cards(row)
    held = row[t.HELD : t.PLAYED].reshape(t.SEATS, 3)
    state = new_match(variant, start)
    if is_duel:
        state = SixState(VARIANTS[variant], start, after_round_hand=True)
        # The others hold no flor, so that the first duel is all that scores.
        free = [[n for n, c in enumerate(t.CARDS) if c[-1] == s and n not in held] for s in "oce"]
        others = [*zip(*free, strict=False)]
        held = [held[0], *others[:2], held[1], *others[2:4]]
    cards = [[t.CARDS[card] for card in held[(seat - first) % players]] for seat in range(players)]
    state.deal(Deal(first, cards))
    return row, state


def is_on(state):
    """The trainer's hand is a whole one, or the first duel."""
    return state.to_act is not None and not state.view(None).duel


def inputs(table):
    marks = np.zeros((MAX_MARKS, 2), np.float32)
    mark_view(table, marks)
    return marks.tolist()


@pytest.mark.parametrize("variant", TRUCO)
def test_the_trainer_plays_by_the_real_rules_and_learns_only_from_the_view(variant):
    rng, target = Random(variant), VARIANTS[variant].target
    for _ in range(60):
        row, state = dealt(variant, rng)
        while is_on(state):
            view = state.view(state.to_act)
            moves = moves_of(view)
            assert row[t.TO_ACT] == view.in_play.index(state.to_act)
            assert t.sensible_moves(row) & ~sum(1 << move for move in moves.values()) == 0
            assert inputs(row) == inputs(table_of(view))
            action = random_action(state, rng)
            state.apply(action)
            matches.play(row, moves[action])
        assert row[t.TO_ACT] == t.NONE
        if not row[t.IS_DUEL] and state.winner is None:
            habits.note_hand(row[sparring.NOTED :], row, 1)
            seen = habits_of(1 - state.first % 2, [state.view(0)])
            assert row[sparring.NOTED :].tolist() == seen.tolist()
        assert [target - row[t.NEED + (side - state.first) % 2] for side in (0, 1)] == [
            *state.score
        ]


@pytest.mark.parametrize("style", range(sparring.THRESHOLDS, sparring.STYLES))
def test_sparring_partners_make_legal_moves(style):
    rng = Random(style)
    for variant in TRUCO * 3:
        row, state = dealt(variant, rng)
        row[sparring.BOLDNESS : sparring.BLUFFING + 1] = [rng.randrange(100) for _ in range(3)]
        while is_on(state):
            actions = {move: action for action, move in moves_of(state.view(state.to_act)).items()}
            move = sparring.sparring_move(row, style)
            assert move in actions
            state.apply(actions[move])
            t.make_move(row, move)


def test_the_nemesis_is_given_every_reputation_that_a_rival_could_earn():
    rows = np.zeros((1500, sparring.ROW_WIDTH), np.int64)
    rows[:, t.NEED : t.NEED + 2] = 9
    rows[:, sparring.LUCK] = np.random.default_rng(1).integers(1, sparring.LUCK_MODULUS, len(rows))
    for row in rows:
        for habit in (habits.BLUFFS, habits.FOLDS) * 10:
            habits.note(row[sparring.NOTED :], habit, False, 0)
    plain(matches.deal)(rows, training_terms("2p", remembers=True), rows[:, sparring.STYLE])
    met = {tuple(habits.leaning(row[t.SEEN :], habit) for habit in (0, 1)) for row in rows}
    assert {(-1, -1), (-1, 1), (1, -1), (1, 1), (0, 0)} <= met


def test_the_price_of_a_reputation_is_all_that_it_goes_on_to_earn():
    # A habit that earns 0.01 a hand, and halves with each, is worth 0.02.
    baits, before = scores.Baits(), np.zeros((10_000, t.HABITS + 1), np.float32)
    before[:, 1] = 1
    baits.count(before, before / 2, np.full(len(before), 0.01, np.float32))
    baits.solve(1.0)
    assert baits.prices == pytest.approx(0.02 * before[0], abs=1e-4)


def test_match_chances_are_worked_backwards_with_the_mano_changing_sides():
    outcomes = scores.no_outcomes()
    outcomes[0, 1, 1, 0, 1], outcomes[0, 1, 1, 1, 0] = 7e6, 3e6
    outcomes[0, 2, 1, 1, 1] = 1e7
    chances = scores.solved_chances(outcomes)[0]
    assert (chances[1, 1], chances[2, 1]) == pytest.approx((0.7, 0.3), abs=0.001)


@pytest.mark.parametrize("variant", TRUCO)
def test_each_policy_is_trained_on_the_hands_that_it_is_given_to_play(variant):
    rng, rules = Random(variant), VARIANTS[variant]
    for row, _ in (dealt(variant, rng) for _ in range(10)):
        terms = training_terms(kind_of(variant, row), remembers=True)
        assert (terms[matches.PLAYERS], terms[matches.DUELS]) == (row[t.PLAYERS], row[t.IS_DUEL])
        for term, applies in (
            (matches.FLOR, rules.flor),
            (matches.SENAS, row[t.WITH_SENAS]),
            (matches.TO_THIRTY, rules.target == 30),
        ):
            assert terms[term] > 0 if applies else terms[term] < 100


def answers(*accepting):
    """The notes, stakes and odds of a call that is accepted with each of these chances."""
    notes = np.zeros((len(accepting), 5), np.int64)
    notes[:, hands.ALLOWED], notes[:, hands.TAKEN] = 1 << t.QUIERO | 1 << t.NO_QUIERO, t.QUIERO
    odds = np.zeros((len(accepting), 4, t.MOVES), np.float32)
    for own, chance in zip(odds, accepting, strict=True):
        own[:, t.QUIERO], own[:, t.NO_QUIERO] = chance, 1 - chance
    return notes, np.ones((len(accepting), 5), np.float32), odds


@pytest.mark.parametrize(("reach", "mixture"), [((1, 1), 0.745), ((1, 4), 0.598)])
def test_a_pupil_settles_on_its_teachers_chances_weighed_by_how_often_each_gets_there(
    reach, mixture
):
    notes, stakes, odds = answers(0.99, 0.5)
    stakes[:, hands.OWN_BELIEF] = reach

    def push(accepting):
        taught, outputs, slopes = np.zeros((3, 2, 2 * t.MOVES), np.float32)
        outputs[:, t.QUIERO] = np.log(accepting / (1 - accepting))
        plain(learning.lessons)(notes, stakes, odds, taught, outputs, slopes)
        return slopes[:, t.QUIERO].sum()

    assert push(mixture - 0.01) > 0 > push(mixture + 0.01)


@pytest.mark.parametrize("drift", [-1, 0, 1])
def test_of_equal_moves_the_policy_goes_back_to_what_it_lately_played(drift):
    notes, stakes, odds = answers(0.5)
    outputs, drifts, slopes, values, value_slopes = np.zeros((5, 1, 2 * t.MOVES), np.float32)
    stakes[:, hands.CHANCE], drifts[:, t.QUIERO] = 0.5, drift
    rows, results = np.zeros((1, sparring.ROW_WIDTH), np.int64), np.full((1, 2), 0.5)
    plain(learning.regrets)(
        rows, notes, stakes, odds, results, outputs, drifts, slopes, values, value_slopes, 0.01
    )
    assert np.sign(slopes[0, t.QUIERO].round(6)) == -drift


# Compiling takes too long for a test, and so does a network of the real size without it.
WITH_SMALL_NETWORKS = """
from arena_bots.truco.training import trainer
trainer.ACTOR_SIZES, trainer.CRITIC_SIZES = (4, 4, 22), (4, 4, 11)
from arena_bots.truco.training.__main__ import main
main()
"""


def run(*arguments):
    command = [sys.executable, "-c", WITH_SMALL_NETWORKS, *arguments]
    return subprocess.run(
        [*map(str, command)],
        env={**os.environ, "NUMBA_DISABLE_JIT": "1"},
        capture_output=True,
        text=True,
    )


@pytest.mark.slow
def test_a_seed_repeats_a_training_run(tmp_path):
    start = rival = tmp_path / "normal"
    assert run("imitate", rival, "--moves", 5).returncode == 0
    terms = ("--steps", 2, "--batch", 2, "--threads", 2, "--rate", 1000, 1000)
    terms += ("--start", start, "--against", rival, 0.4, "--blend", 3, "--keep", 0.3)
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        assert run("train", tmp_path / name, "--seed", seed, *terms).returncode == 0
    first, again, other = (load_policy(tmp_path / name)["middle"] for name in "abc")
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
    assert not np.array_equal(first, load_policy(start)["middle"])


@pytest.mark.slow
def test_a_later_run_goes_on_with_the_nemesis_of_an_earlier_one(tmp_path):
    brief = ("--steps", 1, "--batch", 2, "--simple", 0.1, "--rate", 1e-9, 1e-9)
    assert run("train", tmp_path / "a.npz", *brief).returncode == 0
    earlier = ("--start", tmp_path / "a.npz", "--nemesis", tmp_path / "a-nemesis.npz")
    assert run("train", tmp_path / "b.npz", "--seed", 2, *brief, *earlier).returncode == 0
    policy, nemesis, later_policy, later_nemesis = (
        load_policy(tmp_path / f"{name}.npz")["middle"].tolist()
        for name in ("a", "a-nemesis", "b", "b-nemesis")
    )
    assert policy == later_policy != later_nemesis == nemesis
    for lacking in (earlier[2:], ("--keep", 0.3, "--blend", 1)):
        assert "needs --start" in run("train", tmp_path / "c.npz", *brief, *lacking).stderr


@pytest.mark.slow
def test_leaning_less_weakens_the_habits_and_changes_nothing_else(tmp_path):
    brief = ("--steps", 4, "--batch", 4, "--rate", 1000, 1000, "--simple", 0.1)
    for lean in ("1", "0.5"):
        assert run("train", tmp_path / lean, *brief, "--lean", lean).returncode == 0
    whole, half = (load_policy(tmp_path / lean)["inputs"].copy() for lean in ("1", "0.5"))
    assert not np.allclose(whole, half, atol=1e-6)
    whole[1 : 1 + t.HABITS] /= 2
    assert np.allclose(whole, half, atol=1e-6)


@pytest.mark.slow
def test_an_exploiter_is_written_and_tested(tmp_path):
    out, brief = tmp_path / "out.npz", ("--minutes", 0.001, "--batch", 2, "--tests", 2)
    assert run("train", tmp_path / "victim", "--steps", 1, "--batch", 2).returncode == 0
    ran = run("exploit", tmp_path / "victim", out, *brief)
    assert ran.stdout.endswith("of 4 matches.\n") and load_policy(out)


def test_a_file_that_is_no_policy_is_refused_in_a_line(tmp_path):
    (tmp_path / "notes.npz").write_text("hello")
    ran = run("exploit", tmp_path / "notes.npz", tmp_path / "out.npz", "--minutes", 1)
    assert ran.returncode == 1 and ran.stderr.endswith("notes.npz is not a policy file\n")


def test_the_policies_are_under_five_megabytes():
    assert sum(policy_path(kind).stat().st_size for kind in KINDS) < 5_000_000
