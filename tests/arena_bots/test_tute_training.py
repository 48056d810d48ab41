"""The commands that make Tute's weights, on a few hands and without compiling."""

from random import Random

import numpy as np
import pytest
from click.testing import CliRunner

from arena.games import new_match
from arena_bots.tute import instinct, normal, rules, weights
from arena_bots.tute.masks import mask_of, numbering
from arena_bots.tute.tables import CARD, Tables, by_suit
from arena_bots.tute.training import club, fitting, practice
from arena_bots.tute.training.__main__ import main
from arena_bots.tute.training.learner import Learner


@pytest.fixture(autouse=True)
def _small(monkeypatch):
    monkeypatch.setattr(club, "_compiled", lambda: club._weigh)
    monkeypatch.setattr(practice, "TABLES", 6)
    monkeypatch.setattr(fitting, "TABLES", 1)
    monkeypatch.setattr(fitting, "_STEPS", 20)


def run(*words):
    return CliRunner().invoke(main, [*map(str, words)], catch_exceptions=False)


@pytest.mark.parametrize("variant", ["tute-2p-3", "tute-3p-3", "tute-4p-3", "tute-4p-3-relaxed"])
def test_a_club_player_in_training_weighs_each_card_as_normal_does(variant):
    rng = Random(variant)
    for _ in range(5):
        state = new_match(variant)
        state.deal(deal := state.shuffled_deal(rng))
        trump, players = deal.shown[-1], state.variant.players
        number, columns = numbering(trump), weights.shipped(players)
        stock = [number[card] for card in (*deal.stock, deal.shown)] if players == 2 else []
        hands = np.roll([mask_of(state.view(s).cards, trump) for s in range(players)], -deal.first)
        tables = Tables.dealt(
            by_suit(hands[:, None]),
            np.array(stock, int)[:, None],
            deal.first,
            state.variant.relaxed,
        )
        if players > 2:
            tables.shown[-1] = CARD[:, number[deal.shown], None]
        while state.to_act is not None:
            view = state.view(state.to_act)
            if word := normal.best_word(view):
                state.apply(word)
                continue
            column, seen = (
                columns[weights.column_of(view.stock_size, len(view.trick))],
                normal.seen_in(view),
            )
            found = club.merits(tables, np.array([[column]]))[:, 0, 0]
            for card in map(number.get, view.legal_actions):
                assert found[card] == pytest.approx(rules.merit(seen, column, card))
            state.apply(card := rng.choice(view.legal_actions))
            tables.play(np.array([number[card]]))
            if not tables.position:
                tables.prepare_lead()


def test_a_learner_comes_to_give_the_output_that_it_is_asked_for():
    inputs = instinct.policy_inputs(practice.deal(4, 8, rng := np.random.default_rng(0)))
    learner, wanted = Learner(instinct.instinct_for(4).policy), rng.normal(size=(10, 4, 8))
    errors = []
    for _ in range(100):
        layers = learner.network.run(inputs)
        errors.append(np.abs(wanted - layers.output).mean())
        learner.credit(inputs, layers, wanted - layers.output)
        learner.step(0.01)
    assert errors[-1] < errors[0] / 5


@pytest.mark.slow
@pytest.mark.parametrize("players", [2, 3, 4])
def test_the_three_commands_repeat_by_seed_and_make_files_like_the_shipped_ones(tmp_path, players):
    def made(name, seed):
        base, fitted, taught = (tmp_path / f"{name}-{part}" for part in ("base", "normal", "hard"))
        few = ("--steps", 1, "--seed", seed)
        run("self-play", players, base, *few)
        run("normal", players, base, *few, "--out", fitted)
        run("hard", players, base, *few, "--out", taught, "--also", fitted)
        with np.load(taught) as arrays, np.load(instinct.path_for(players)) as shipped:
            assert {n: arrays[n].shape for n in arrays} == {n: shipped[n].shape for n in shipped}
            return weights.load(fitted), [arrays[name].tolist() for name in arrays]

    first = made("first", 1)
    assert first == made("again", 1) != made("other", 2)
    assert len(first[0]) == len(weights.shipped(players))


def test_a_file_of_the_wrong_kind_is_named_and_nothing_is_written(tmp_path):
    out, base, table = tmp_path / "out", instinct.path_for(4), weights.path_for(2)
    for words, cause in (
        (("normal", 2, base), "instinct-4p.npz is not for 2 players"),
        (("normal", 2, table), "weights-2p.json was not written by self-play"),
        (("hard", 4, base, "--also", table), "weights-2p.json is not for 4 players"),
        (("hard", 4, base, "--also", base), "does not hold a weight for each rule"),
    ):
        assert cause in run(*words, "--out", out).output
        assert not out.exists()
    assert "there is no folder" in run("self-play", 2, tmp_path / "missing" / "base.npz").output
