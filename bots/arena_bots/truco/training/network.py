"""A network with sparse inputs and two hidden layers, and its gradients."""

from collections.abc import Sequence
from functools import reduce
from math import prod, sqrt

import numpy as np

from arena_bots.truco.policy import LAYERS, Policy
from arena_bots.truco.table import HABITS, Floats, Table
from arena_bots.truco.training.climbing import Climber
from arena_bots.truco.training.compiling import compiled, inner

Gradient = tuple[Floats, ...]
"""One array for each of the `LAYERS`."""

_LEAST_KEPT = 0.1
_RECENT_STEPS = 25


@inner
def _usable(marks: Floats, inputs: int) -> int:
    """How many of a row's marks are this network's. The critic's own come last."""
    count = int(marks[0, 0])
    while marks[count, 0] >= inputs:
        count -= 1
    return count


@compiled
def _gather(marks: Floats, picks: Table, weights: Floats, hidden: Floats) -> None:
    for row in range(len(hidden)):
        total, own = hidden[row], marks[picks[row]]
        count = _usable(own, len(weights))
        for unit in range(len(total)):
            total[unit] = 0
        # Four at a time, since the time goes in storing the sums.
        for at in range(1, count - 2, 4):
            a, b = weights[int(own[at, 0])], weights[int(own[at + 1, 0])]
            c, d = weights[int(own[at + 2, 0])], weights[int(own[at + 3, 0])]
            p, q, r, s = own[at, 1], own[at + 1, 1], own[at + 2, 1], own[at + 3, 1]
            for unit in range(len(total)):
                total[unit] += p * a[unit] + q * b[unit] + r * c[unit] + s * d[unit]
        for at in range(count - count % 4 + 1, count + 1):
            a, p = weights[int(own[at, 0])], own[at, 1]
            for unit in range(len(total)):
                total[unit] += p * a[unit]
        for unit in range(len(total)):
            total[unit] = max(total[unit], np.float32(0))


@compiled
def _scatter(marks: Floats, picks: Table, slopes: Floats, gradient: Floats) -> None:
    for row in range(len(slopes)):
        slope, own = slopes[row], marks[picks[row]]
        for at in range(1, _usable(own, len(gradient)) + 1):
            target, weight = gradient[int(own[at, 0])], own[at, 1]
            for unit in range(len(slope)):
                target[unit] += weight * slope[unit]


@inner
def _length(slope: Floats) -> float:
    total = 0.0
    for at in range(len(slope)):
        total += slope[at] * slope[at]
    return sqrt(total)


@compiled
def _thin(
    slopes: Floats, picks: Table, first: Floats, second: Floats, kept: Floats, luck: float
) -> int:
    """Move a sample of the rows to the front, and return its size.

    Most choices are plain and have little slope, so a few of those stand for the rest.
    """
    usual, rows = 1e-9, 0
    for pick in picks:
        usual += _length(slopes[pick]) / len(picks)
    for row in range(len(picks)):
        chance = min(max(_length(slopes[picks[row]]) / usual, _LEAST_KEPT), 1.0)
        luck += chance
        if luck >= 1:
            for at in range(kept.shape[1]):
                kept[rows, at] = slopes[picks[row], at] / chance
            for at in range(first.shape[1] if rows < row else 0):
                first[rows, at] = first[row, at]
            for at in range(second.shape[1] if rows < row else 0):
                second[rows, at] = second[row, at]
            picks[rows], rows, luck = picks[row], rows + 1, luck - 1
    return rows


@compiled
def _rectify(hidden: Floats, bias: Floats) -> None:
    for row in range(len(hidden)):
        for unit in range(len(bias)):
            hidden[row, unit] = max(hidden[row, unit] + bias[unit], np.float32(0))


@compiled
def _gate(slopes: Floats, hidden: Floats) -> None:
    for at in range(len(slopes)):
        slopes[at] = slopes[at] if hidden[at] > 0 else np.float32(0)


@compiled
def _follow(weights: Floats, average: Floats) -> None:
    for at in range(len(weights)):
        average[at] += (weights[at] - average[at]) / np.float32(_RECENT_STEPS)


def _zeros(*shape: int) -> Floats:
    """Zeros that start on a cache line, so that no vector load straddles two."""
    size = prod(shape)
    room = np.zeros(size + 16, np.float32)
    start = -room.ctypes.data % 64 // 4
    return room[start : start + size].reshape(shape)


class Network:
    """Weights, their steps, and their `recent` average, which is what plays in earnest."""

    def __init__(self, sizes: tuple[int, int, int, int], rng: np.random.Generator) -> None:
        self._steps = 0
        inputs, first, second, outputs = sizes
        shapes = ((inputs, first), (first, second), (second,), (second, outputs), (outputs,))
        spreads = (0.1, (2 / first) ** 0.5, 0.0, 0.01, 0.0)
        self.weights: dict[str, Floats] = {}
        for name, shape, spread in zip(LAYERS, shapes, spreads, strict=True):
            self.weights[name] = _zeros(*shape)
            self.weights[name][:] = spread * rng.standard_normal(shape)
        # Habits stay silent until there is something to learn from them.
        self.weights["inputs"][1 : 1 + HABITS] = 0
        self.recent = {name: _zeros(*weights.shape) for name, weights in self.weights.items()}
        for name in LAYERS:
            self.recent[name][:] = self.weights[name]
        self._climbers = [Climber(self.weights[name]) for name in LAYERS]

    def take_weights(self, weights: Policy) -> None:
        """Inputs that `weights` lacks start at nothing."""
        for name in LAYERS:
            self.weights[name][:] = 0
            self.weights[name][: len(weights[name])] = weights[name]
            self.recent[name][:] = self.weights[name]

    def climb(self, gradients: Sequence[Gradient], rate: float) -> None:
        """Along the sum of these."""
        self._steps += 1
        rate *= (1 - 0.998**self._steps) ** 0.5
        for climber, *parts in zip(self._climbers, *gradients, strict=True):
            climber.climb(reduce(np.add, parts), rate, self._steps)
        for name in LAYERS:
            _follow(self.weights[name].ravel(), self.recent[name].ravel())


class Sitting:
    """A network at work on one thread. It keeps what it worked out until `gradient` or `forget`."""

    def __init__(self, weights: Policy, rows: int, rng: np.random.Generator) -> None:
        self._weights = weights
        first, second = weights["middle"].shape
        self._input_gradient = _zeros(*weights["inputs"].shape)
        self._first, self._first_slopes = _zeros(2, rows, first)
        self._second, self._second_slopes = _zeros(2, rows, second)
        self._slopes = _zeros(rows, len(weights["outputs_bias"]))
        self._picks, self._rng, self._shown = np.zeros(rows, np.int64), rng, 0

    def forward(self, marks: Floats, picks: Table) -> Floats:
        """The outputs for these rows of `marks`."""
        rows = slice(self._shown, self._shown + len(picks))
        weights, first, second = self._weights, self._first[rows], self._second[rows]
        self._picks[rows], self._shown = picks, rows.stop
        _gather(marks, picks, weights["inputs"], first)
        np.matmul(first, weights["middle"], out=second)
        _rectify(second, weights["middle_bias"])
        outputs: Floats = second @ weights["outputs"] + weights["outputs_bias"]
        return outputs

    def forget(self) -> None:
        self._shown = 0

    def gradient(self, marks: Floats, all_slopes: Floats) -> Gradient:
        """What would move its outputs the way that their rows of `all_slopes` point."""
        weights, picks, luck = self._weights, self._picks[: self._shown], self._rng.random()
        rows = _thin(all_slopes, picks, self._first, self._second, self._slopes, luck)
        slopes, first, second = self._slopes[:rows], self._first[:rows], self._second[:rows]
        at_second = np.matmul(slopes, weights["outputs"].T, out=self._second_slopes[:rows])
        _gate(at_second.ravel(), second.ravel())
        at_first = np.matmul(at_second, weights["middle"].T, out=self._first_slopes[:rows])
        _gate(at_first.ravel(), first.ravel())
        at_inputs, ones = self._input_gradient, np.ones(rows, np.float32)
        at_inputs[:] = 0
        _scatter(marks, picks, at_first, at_inputs)
        self.forget()
        return at_inputs, first.T @ at_second, ones @ at_second, second.T @ slopes, ones @ slopes
