"""Learning by play: the policy is an actor, and the judge is its critic.

The four-player instinct learns the strict and the relaxed rule together.
"""

from typing import NamedTuple

import numpy as np

from arena_bots.tute import instinct
from arena_bots.tute.instinct import Instinct
from arena_bots.tute.network import Inputs, Layers, softmax
from arena_bots.tute.tables import CARD, Array, Tables, only_card
from arena_bots.tute.training.club import merits
from arena_bots.tute.training.learner import Learner, untrained
from arena_bots.tute.weights import Columns, column_of

TABLES = 256
_WIDTH = 48
_TRUST = 0.6
"""How much of a position's target comes from what followed, and not from the judge's next word."""
_AGAINST_THE_CLUB = 0.7
"""The share of hands against club players, when there are any."""
_QUIRKS = 0.4
"""At most, how far a club player's weights stray from its model's, as a share of each."""
_STEPS_PER_IMITATION = 3
_RUNNING_SUM = np.tri(40, dtype=np.float32)


class Schedule(NamedTuple):
    rate: float
    """It falls to nearly nothing."""
    first_curiosity: float
    last_curiosity: float
    """The reward for keeping several cards in play."""


_SELF_PLAY, _SPARRING = Schedule(0.008, 0.006, 0.003), Schedule(0.004, 0.004, 0.002)


class _Choice(NamedTuple):
    tables: Array
    sides: Array
    inputs: Inputs
    layers: Layers
    chances: Array
    cards: Array


class _Verdict(NamedTuple):
    inputs: Inputs
    layers: Layers
    sides: Array
    """The side in each row."""
    chances: Array
    """By side, not by row."""
    draws: Array | None
    """For each of the judge's outputs about draws: how much it counts, given what was drawn."""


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


def drawn_by_lot(chances: Array, rng: np.random.Generator) -> Array:
    lots = np.asarray(rng.uniform(1e-5, 1 - 1e-5, chances.shape[1]), np.float32)
    cards: Array = (_RUNNING_SUM @ chances < lots).sum(0)
    return cards


def _by_strength(by_card: Array) -> Array:
    return by_card.reshape(4, 10, -1).transpose(1, 0, 2)


class _Practice:
    def __init__(self, start: Instinct, rng: np.random.Generator) -> None:
        self.policy, self.judge, self.club = map(Learner, (start.policy, start.judge, start.club))
        self.places, self.rng = np.ones((12, 2, 40)), rng

    def hand(self, tables: Tables, club: Array | None, curiosity: float, imitate: bool) -> None:
        """Play a hand at every table and credit the learners. `club` has weights for each."""
        verdicts, tricks = [self._verdict(tables, drawing=False)], []
        while tables.tricks_left > 1:
            self._count_places(tables)
            tricks.append([self._play(tables, club, imitate) for _ in range(tables.players)])
            verdicts.append(self._verdict(tables, drawing=len(tables.stock) > 2))
            tables.prepare_lead()
        for _ in range(tables.players):
            tables.play(only_card(tables.legal()))
        rows = tables.rows_of(np.arange(tables.sides)[:, None])
        target: Array = np.take_along_axis(instinct.result(tables), rows, 0).astype(np.float32)
        for verdict, choices in zip(verdicts[::-1], [[], *tricks[::-1]], strict=True):
            surprise = self._credit_judge(verdict, target)
            for choice in filter(None, choices):
                self._credit_policy(choice, surprise[choice.sides, choice.tables], curiosity)
            target = verdict.chances + _TRUST * surprise

    def _count_places(self, tables: Tables) -> None:
        if len(tables.stock):
            counts = self.places[20 - tables.tricks_left]
            counts *= 0.99
            counts[0] += instinct.bits(tables.hands[0] | tables.hands[1]).sum(2).T.ravel()
            counts[1] += np.bincount(tables.stock[:-1].ravel(), minlength=40)

    def _play(self, tables: Tables, club: Array | None, imitate: bool) -> _Choice | None:
        legal, row, choice = tables.legal(), tables.position, None
        cards, free = only_card(legal), np.bitwise_count(legal).sum(0) > 1
        ruled = np.flatnonzero(free & (tables.style[row] > 0))
        if club is not None and len(ruled):
            theirs = tables.pick(ruled)
            weights = club[ruled, None, column_of(len(tables.stock), row)]
            cards[ruled] = merits(theirs, weights)[..., 0].argmax(0)
            if imitate:
                self._imitate(theirs, cards[ruled])
        if len(own := np.flatnonzero(free & (tables.style[row] == 0))):
            inputs = instinct.policy_inputs(tables.pick(own))
            layers = self.policy.network.run(inputs)
            chances = softmax(instinct.card_scores(layers.output, legal[:, own]))
            cards[own] = drawn_by_lot(chances, self.rng)
            sides = (tables.leader[own] + row) % tables.sides
            choice = _Choice(own, sides, inputs, layers, chances, cards[own])
        tables.play(cards)
        return choice

    def _imitate(self, tables: Tables, cards: Array) -> None:
        inputs = instinct.policy_inputs(tables)
        layers = self.club.network.run(inputs)
        wanted = -softmax(instinct.card_scores(layers.output, tables.legal()))
        wanted[cards, np.arange(tables.size)] += 1
        self.club.credit(inputs, layers, _by_strength(wanted))

    def _verdict(self, tables: Tables, *, drawing: bool) -> _Verdict:
        inputs, rows = instinct.judge_inputs(tables), np.arange(tables.sides)[:, None]
        layers = self.judge.network.run(inputs)
        chances, draws = instinct.judged(layers.output, tables), None
        if drawing:
            stock = CARD.take(tables.stock[:-1], 1)
            usual = instinct.bits(stock.sum(1, np.int16)) / np.float32(stock.shape[1])
            draws = np.concatenate([instinct.bits(stock[:, row]) - usual for row in (0, 1)])
        by_side = np.take_along_axis(chances, tables.rows_of(rows), 0)
        return _Verdict(inputs, layers, (rows + tables.leader) % tables.sides, by_side, draws)

    def _credit_judge(self, verdict: _Verdict, target: Array) -> Array:
        """Returns how much better each side did than the judge expected, less its luck."""
        surprise, output = target - verdict.chances, verdict.layers.output
        wanted = np.zeros_like(output)
        if verdict.draws is not None:
            # A draw outweighs any choice of card, so the judge learns what each draw is worth.
            # The mean over the stock is taken off, so even a poor estimate adds no bias.
            luck = (output[2:] * verdict.draws).sum((0, 1)) * verdict.chances.prod(0)
            surprise -= luck * (1 - 2 * verdict.sides).astype(np.float32)
        by_row = np.take_along_axis(surprise, verdict.sides, 0)
        wanted[: len(by_row)] = by_row[:, None]
        if verdict.draws is not None:
            wanted[2:] = by_row[0] * verdict.draws
        self.judge.credit(verdict.inputs, verdict.layers, wanted)
        unexplained: Array = surprise
        return unexplained

    def _credit_policy(self, choice: _Choice, advantage: Array, curiosity: float) -> None:
        chances, logs = choice.chances, np.log(choice.chances)
        wanted = chances * (curiosity * ((chances * logs).sum(0) - logs) - advantage)
        wanted[choice.cards, np.arange(len(advantage))] += advantage
        self.policy.credit(choice.inputs, choice.layers, _by_strength(wanted))


def _seat_the_club(tables: Tables, models: list[Columns], rng: np.random.Generator) -> Array:
    """Give most tables' other sides to club players. Returns weights by table, column and rule."""
    own = rng.integers(tables.sides, size=tables.size)
    others = np.arange(tables.players)[:, None] % tables.sides != own
    tables.style[:] = others & (rng.random(tables.size) < _AGAINST_THE_CLUB)
    weights = np.array(models)[rng.integers(len(models), size=tables.size)]
    quirks = rng.uniform(0, _QUIRKS, (tables.size, 1, 1))
    strayed: Array = weights * (1 + quirks * rng.normal(size=weights.shape))
    return strayed


def _train(
    players: int, start: Instinct, models: list[Columns], steps: int, rng: np.random.Generator
) -> Instinct:
    practice, schedule = _Practice(start, rng), _SPARRING if models else _SELF_PLAY
    for step in range(steps):
        left, tables = 1 - step / steps, deal(players, TABLES, rng)
        club = _seat_the_club(tables, models, rng) if models else None
        imitate = club is not None and step % _STEPS_PER_IMITATION == 0
        curiosity = left * schedule.first_curiosity + (1 - left) * schedule.last_curiosity
        practice.hand(tables, club, curiosity, imitate)
        for learner in (practice.policy, practice.judge, *[practice.club] * imitate):
            learner.step(schedule.rate * min((step + 1) / 20, left + 0.02))
    policy, places = practice.policy.network, practice.places
    return Instinct(
        policy=policy,
        judge=practice.judge.network,
        club=practice.club.network if models else policy,
        kept=(places[:, 0] + 1) / (places[:, 1] + 1),
    )


def self_play(players: int, steps: int, seed: int) -> Instinct:
    """From random weights, with no other bot taking part."""
    rng = np.random.default_rng([seed, 0])
    sample = deal(players, 1, rng)
    policy = untrained(instinct.policy_inputs(sample), _WIDTH, 10, rng)
    verdicts = sample.sides + 20 * (players == 2)
    judge = untrained(instinct.judge_inputs(sample), _WIDTH, verdicts, rng)
    return _train(players, Instinct(policy, judge, policy, np.ones((12, 40))), [], steps, rng)


def spar(players: int, start: Instinct, models: list[Columns], steps: int, seed: int) -> Instinct:
    """Go on against club players, each a model with quirks, and learn to foresee their cards."""
    return _train(players, start, models, steps, np.random.default_rng([seed, 1]))


def suits(taught: Instinct, players: int) -> bool:
    """Whether these networks are for so many players."""
    inputs = instinct.judge_inputs(deal(players, 1, np.random.default_rng(0)))
    return bool(taught.judge.first.shape[1] == len(inputs.suits))
