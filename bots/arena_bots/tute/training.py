"""Teach `hard` its instinct by self-play: an actor and a critic, from random weights.

    OPENBLAS_NUM_THREADS=1 python -m arena_bots.tute.training PLAYERS

No other bot takes part. The four-player instinct learns the strict and the relaxed rule together.
"""

from pathlib import Path

import click
import numpy as np

from arena_bots.tute import instinct
from arena_bots.tute.network import Inputs, Layers, Network, softmax
from arena_bots.tute.tables import CARD, Array, Tables

_STEPS = {2: 14000, 3: 1000, 4: 1400}
_TABLES = 192
_WIDTH, _CONTEXT = 32, 48
_RATE = 0.006
_TRUST = 0.7
"""How much of a position's target comes from what followed, and not from the judge's next word."""
_CURIOSITY = 0.006
"""The reward for keeping several cards in play, at the start."""
_RUNNING_SUM = np.tri(40, dtype=np.float32)


def deal(players: int, size: int, rng: np.random.Generator) -> Tables:
    decks = rng.permuted(np.tile(np.arange(40)[:, None], size), axis=0)
    shown = rng.integers(10, size=size)
    if players == 3:
        # The two of oros is left out, and oros may be trumps.
        missing = 10 * rng.integers(4, size=size)
        shown = np.where(missing == 0, rng.integers(1, 10, size=size), shown)
        decks = decks.T[(decks != missing).T].reshape(size, -1).T
    decks = np.vstack((decks.T[(decks != shown).T].reshape(size, -1).T, shown))
    each = 8 if players == 2 else len(decks) // players
    dealt, stock = decks[: players * each], decks[players * each :]
    hands = CARD.take(dealt.reshape(players, each, size), 1).sum(2, np.int16).transpose(1, 0, 2)
    tables = Tables.dealt(hands, stock, 0, (players == 4) & (rng.random(size) < 0.5))
    if players > 2:
        tables.shown[-1] = CARD.take(shown, 1)
    return tables


class _Learner:
    """A network, the gradient gathered for it, and Adam's running means."""

    def __init__(self, inputs: Inputs, outputs: int, rng: np.random.Generator) -> None:
        shapes = (
            (_WIDTH, len(inputs.suits)),
            (_CONTEXT, 2 * _WIDTH + len(inputs.whole)),
            (2 * _WIDTH, _CONTEXT),
            (_WIDTH, _WIDTH),
            (outputs, _WIDTH),
        )
        self.network = Network(
            *(rng.normal(0, shape[1] ** -0.5, shape).astype(np.float32) for shape in shapes)
        )
        self.network.output[:] *= 0.1
        self._gradient, self._mean, self._square = (
            [np.zeros_like(weights) for weights in self.network] for _ in range(3)
        )

    def credit(self, inputs: Inputs, layers: Layers, wanted: Array) -> None:
        """Gather the gradient that moves the output in the direction `wanted`."""
        network = self.network
        output = wanted.reshape(len(wanted), -1)
        first, second = layers.first.reshape(_WIDTH, -1), layers.second.reshape(_WIDTH, -1)
        to_second = network.output.T @ output
        to_second *= second > 0
        suits = to_second.reshape(_WIDTH, 4, -1)
        to_spread = np.concatenate((suits[:, 0], suits[:, 1] + suits[:, 2] + suits[:, 3]))
        to_context = network.spread.T @ to_spread * (layers.context > 0)
        to_pooled = network.context.T @ to_context
        to_first = network.second.T @ to_second
        suits = to_first.reshape(_WIDTH, 4, -1)
        suits[:, 0] += to_pooled[:_WIDTH]
        suits[:, 1:] += to_pooled[_WIDTH : 2 * _WIDTH, None]
        to_first *= first > 0
        parts = (
            to_first @ inputs.suits.reshape(len(inputs.suits), -1).T,
            to_context @ layers.pooled.T,
            to_spread @ layers.context.T,
            to_second @ first.T,
            output @ second.T,
        )
        for total, part in zip(self._gradient, parts, strict=True):
            total += part

    def step(self, rate: float) -> None:
        for weights, gradient, mean, square in zip(
            self.network, self._gradient, self._mean, self._square, strict=True
        ):
            mean += 0.2 * (gradient - mean)
            square += 0.01 * (gradient * gradient + 1e-12 - square)
            weights += rate * mean / np.sqrt(square)
            gradient[:] = 0


def _practise(
    tables: Tables,
    policy: _Learner,
    judge: _Learner,
    curiosity: float,
    places: Array,
    rng: np.random.Generator,
) -> None:
    """Play a hand at every table and credit both learners. `places` counts where cards lay."""
    every, sides = np.arange(tables.size), np.arange(tables.sides)[:, None]
    tricks = []
    while tables.tricks_left:
        if len(tables.stock):
            counts = places[20 - tables.tricks_left]
            counts[0] += instinct.bits(tables.hands[0]).sum(2).T.ravel()
            counts[0] += instinct.bits(tables.hands[1]).sum(2).T.ravel()
            counts[1] += np.bincount(tables.stock[:-1].ravel(), minlength=40)
        seen = instinct.judge_inputs(tables)
        verdict = judge.network.run(seen)
        expected, plays = instinct.judged(verdict.output, tables), []
        leader = tables.leader
        for _ in range(tables.players):
            inputs = instinct.policy_inputs(tables)
            layers = policy.network.run(inputs)
            chances = softmax(instinct.card_scores(layers.output, tables.legal()))
            lots = rng.uniform(1e-5, 1 - 1e-5, tables.size).astype(np.float32)
            cards = (_RUNNING_SUM @ chances < lots).sum(0)
            plays.append((inputs, layers, chances, cards))
            tables.play(cards)
        tables.declare()
        tricks.append(
            (seen, verdict, expected, plays, (sides + leader - tables.leader) % len(sides))
        )

    target = instinct.result(tables)
    for seen, verdict, expected, plays, next_rows in reversed(tricks):
        surprise = target[next_rows, every].astype(np.float32) - expected
        judge.credit(seen, verdict, np.repeat(surprise[:, None], 4, 1))
        for row, (inputs, layers, chances, cards) in enumerate(plays):
            advantage, logs = surprise[row % len(sides)], np.log(chances)
            wanted = chances * (curiosity * ((chances * logs).sum(0) - logs) - advantage)
            wanted[cards, every] += advantage
            policy.credit(inputs, layers, wanted.reshape(4, 10, -1).transpose(1, 0, 2))
        target = expected + _TRUST * surprise


def train(players: int, steps: int, seed: int) -> dict[str, Array]:
    rng = np.random.default_rng(seed)
    sample = deal(players, 1, rng)
    policy = _Learner(instinct.policy_inputs(sample), 10, rng)
    judge = _Learner(instinct.judge_inputs(sample), sample.sides, rng)
    places = np.ones((12, 2, 40))
    for step in range(steps):
        left = 1 - step / steps
        places *= 0.99
        curiosity = _CURIOSITY * (0.25 + 0.75 * left)
        _practise(deal(players, _TABLES, rng), policy, judge, curiosity, places, rng)
        rate = _RATE * min((step + 1) / 100, left + 0.02)
        policy.step(rate)
        judge.step(rate)
    saved = {"kept": (places[:, 0] + 1) / (places[:, 1] + 1)}
    for name, learner in (("policy", policy), ("judge", judge)):
        saved |= {f"{name}_{layer}": part for layer, part in learner.network._asdict().items()}
    return saved


@click.command(help=__doc__)
@click.argument("players", type=click.IntRange(2, 4))
@click.option("--steps", type=click.IntRange(1), help=f"Batches of {_TABLES} hands.")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="Else the bot's own.")
def main(players: int, steps: int | None, seed: int, out: Path | None) -> None:
    saved = train(players, steps or _STEPS[players], seed)
    np.savez(out or instinct.path_for(players), allow_pickle=False, **saved)


if __name__ == "__main__":
    main()
