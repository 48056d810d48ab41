"""Teaching the network what a side's chance will be after a hand, given the cards."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from arena.games import get_variant
from arena.games.chances import CERTAIN
from arena.games.estimating import GRAIN, Array, GameLuck, Weights, luck_of, shares
from arena.workshop.luck.playing import Example
from arena.workshop.luck.scores import chances_after, needs_around, score_tables

_PASSES = 40
_FEWEST_STEPS, _MOST_STEPS = 3000, 26_000
_BATCH = 256
_RATE = 0.006
_DECAY = 4000
"""Weights shrink by this over the number of hands, so that few hands make a smooth estimate."""
_MARGIN = 1.0
"""How much it counts to foresee the points within a hand, which are less noisy than who won it."""


class _Lessons(NamedTuple):
    features: Array
    """By deal or draw that happened."""
    hands: Array
    """The hand of each of those. The rest is by hand."""
    swings: Array
    changes: Array
    margins: Array


def fit(examples: Sequence[Example]) -> Weights:
    """The examples are of one game and number of players."""
    variants = [get_variant(name) for name in {example.variant for example in examples}]
    game, (before, after) = luck_of(variants[0]), needs_around(examples)
    chances, swings = score_tables(game, max(v.target for v in variants), before, after)
    own_swings = swings[tuple(before.T)] / CERTAIN
    changes = (chances_after(chances, after) - chances[tuple(before.T)]) / CERTAIN
    scales = _scales(game, before, own_swings)
    scales /= (changes * scales[:, None]).std()
    lessons = _Lessons(
        *_happened(game, examples, before),
        (own_swings * scales[:, None, None]).astype(np.float32),
        (changes * scales[:, None]).astype(np.float32),
        _margins(examples),
    )
    return Weights(chances, swings, _trained(lessons, game.WIDTHS))


def _happened(game: GameLuck, examples: Sequence[Example], needs: Array) -> tuple[Array, Array]:
    features, hands = [], []
    for (name, _), group in groupby(
        range(len(examples)), lambda n: (examples[n].variant, n // 200)
    ):
        numbers = np.array([*group])
        lots = game.lots(get_variant(name), [examples[n].hand for n in numbers], needs[numbers])
        reached = lots.odds[:, lots.starts] > 0
        features.append(lots.features[:, lots.starts][reached].astype(np.float32))
        hands.append(numbers.repeat(reached.sum(1)))
    return np.concatenate(features), np.concatenate(hands)


def _scales(game: GameLuck, needs: Array, swings: Array) -> Array:
    """Hands that are played alike teach as much as each other, whatever hangs on them."""
    stakes = np.sqrt((swings**2).sum((1, 2))) + 1e-3
    alike: defaultdict[Hashable, list[int]] = defaultdict(list)
    for number, own in enumerate(needs.tolist()):
        alike[game.situation(own)].append(number)
    scales = np.empty(len(needs))
    for numbers in alike.values():
        scales[numbers] = stakes[numbers].mean() / stakes[numbers]
    return scales


def _margins(examples: Sequence[Example]) -> Array:
    """Each side's points above the mean; no columns in a game without points in a hand."""
    points = np.array([np.roll(e.points, -e.hand.deal.first) for e in examples], np.float32)
    if not points.size:
        return points
    points -= points.mean(1, keepdims=True)
    margins: Array = points / points.std()
    return margins


def _trained(lessons: _Lessons, hidden: Sequence[int]) -> list[tuple[Array, Array]]:
    """By Adam, with weight decay and a rate that falls to nothing."""
    rng, gains = np.random.default_rng(1), lessons.swings.shape[1]
    mean, spread = lessons.features.mean(0, float), lessons.features.std(0, float) + 0.1
    inputs = ((lessons.features - mean) / spread).astype(np.float32)
    widths = (inputs.shape[1], *hidden, gains + lessons.margins.shape[1])
    # The last row of each layer is its biases.
    layers = [
        rng.normal(0, 0.5 / np.sqrt(ins), (ins + 1, outs)).astype(np.float32)
        for ins, outs in pairwise(widths)
    ]
    moments = [np.zeros((2, *layer.shape), np.float32) for layer in layers]
    decay = _DECAY / len(lessons.changes)
    steps = min(max(_PASSES * len(lessons.changes) // _BATCH, _FEWEST_STEPS), _MOST_STEPS)
    for step in range(steps):
        rows = rng.integers(len(inputs), size=_BATCH)
        rate = _RATE * min(step / 100, 1 - step / steps)
        slopes = _slopes(layers, inputs[rows], lessons, lessons.hands[rows])
        for layer, slope, (drift, size) in zip(layers, slopes, moments, strict=True):
            drift += 0.1 * (slope - drift)
            size += max(0.01, 1 / (step + 1)) * (slope**2 - size)
            layer[:-1] *= 1 - rate * decay
            layer -= rate * drift / (np.sqrt(size) + 1e-8)
    layers[0][:-1] /= spread[:, None]
    layers[-1] = layers[-1][:, :gains]
    return _finished(layers, -mean)


def _finished(layers: list[Array], offsets: Array) -> list[tuple[Array, Array]]:
    """As `Weights` holds them. `max(x + b, 0)` is `max(x, -b) + b`, which saves a step a layer."""
    finished = []
    for layer in layers:
        matrix = np.rint(layer[:-1].astype(float) * GRAIN) / GRAIN
        offsets = np.rint((offsets @ matrix + layer[-1]) * GRAIN) / GRAIN
        finished.append((matrix, offsets if layer is layers[-1] else -offsets))
    return finished


def _slopes(layers: list[Array], inputs: Array, lessons: _Lessons, hands: Array) -> list[Array]:
    """Of the squared error, for each layer."""
    values = [inputs]
    for layer in layers[:-1]:
        values.append(np.maximum(values[-1] @ layer[:-1] + layer[-1], 0))
    swings = lessons.swings[hands]
    outputs, margins = np.hsplit(values[-1] @ layers[-1][:-1] + layers[-1][-1], [swings.shape[1]])
    errors = np.einsum("ng,ngs->ns", shares(outputs), swings) - lessons.changes[hands]
    bent = outputs * outputs + 4
    of_outputs = np.einsum("ns,ngs->ng", errors, swings) * 2 / (bent * np.sqrt(bent))
    back = np.hstack((of_outputs, _MARGIN * (margins - lessons.margins[hands])))
    slopes = []
    for layer, value in zip(reversed(layers), reversed(values), strict=True):
        slopes.append(np.vstack((value.T @ back, back.sum(0))))
        if value is not inputs:
            back = back @ layer[:-1].T * (value > 0)
    return slopes[::-1]
