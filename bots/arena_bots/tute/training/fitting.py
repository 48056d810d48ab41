"""Fit `normal`'s weights, so that its rules choose as nearly as they can what a policy likes."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from arena_bots.tute import instinct
from arena_bots.tute.network import Network, softmax
from arena_bots.tute.tables import Array
from arena_bots.tute.training.club import ILLEGAL, RULES, merits
from arena_bots.tute.training.practice import TABLES, deal, drawn_by_lot
from arena_bots.tute.weights import Columns, Weights, column_of

_BLUR = 2.0
"""In points. The fit takes a card with this much more merit to be e times as likely."""
_WORST = 12
"""The policy seldom tries a card that it scores this far below the best, so knows no more of it."""
_RIDGE = 1e-4
_STEPS, _RATE = 400, 0.25


class _Lessons(NamedTuple):
    """By card in hand and position."""

    counts: Array
    """With a last axis: how much of each rule but the first a card has."""
    fixed: Array
    """The merit of the stake, which is the unit, and of what has no weight."""
    regrets: Array


def _lessons(players: int, policy: Network, batches: int, seed: int) -> list[_Lessons]:
    """For each column, from hands that the policy plays."""
    rng, found = np.random.default_rng([seed, 2]), defaultdict(list)
    # A merit is linear in the weights, so each rule's count is what a weight of 1 adds.
    probes = np.eye(RULES)
    probes[:, 0] = 1
    for _ in range(batches):
        tables = deal(players, TABLES, rng)
        while tables.tricks_left > 1:
            scores = instinct.preferences(policy, tables)
            if len(free := np.flatnonzero(np.bitwise_count(tables.legal()).sum(0) > 1)):
                probed = merits(tables.pick(free), np.tile(probes, (len(free), 1, 1)))
                best = np.argsort(-scores[:, free], 0, kind="stable")[: 40 // max(players, 3)]
                probed = np.take_along_axis(probed, best[..., None], 0).astype(np.float32)
                liked = np.take_along_axis(scores[:, free], best, 0)
                regrets = np.minimum(liked[0] - liked, _WORST)
                lessons = _Lessons(probed[..., 1:] - probed[..., :1], probed[..., 0], regrets)
                found[column_of(len(tables.stock), tables.position)].append(lessons)
            tables.play(drawn_by_lot(softmax(scores), rng))
            if not tables.position:
                tables.prepare_lead()
    return [
        _Lessons(*(np.concatenate(parts, 1) for parts in zip(*found[column], strict=True)))
        for column in sorted(found)
    ]


def _fitted(lessons: _Lessons) -> Weights:
    """Adam, first towards the policy's own chances and in the end towards the least regret."""
    legal = lessons.fixed > ILLEGAL
    counts, liked = lessons.counts[legal], softmax(-lessons.regrets - 100 * ~legal)
    weights, mean, square = np.zeros((3, RULES - 1), np.float32)
    for step in range(_STEPS):
        left, totals = 1 - step / _STEPS, lessons.fixed.copy()
        totals[legal] += counts @ weights
        chances = softmax(totals / _BLUR)
        gains = chances * ((chances * lessons.regrets).sum(0) - lessons.regrets)
        wanted = left**2 * (liked - chances) + (1 - left**2) * gains
        gradient = wanted[legal].astype(np.float32) @ counts / legal.shape[1] - _RIDGE * weights
        mean += 0.1 * (gradient - mean)
        square += 0.05 * (gradient**2 - square)
        weights += _RATE * left * mean / (np.sqrt(square) + 1e-5)
    return Weights._make([1.0, *(round(weight, 2) + 0.0 for weight in weights.tolist())])


def fit(players: int, policy: Network, batches: int, seed: int) -> Columns:
    return [*map(_fitted, _lessons(players, policy, batches, seed))]
