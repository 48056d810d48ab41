"""A network with sparse inputs and two hidden layers, and its gradient steps."""

from collections.abc import Mapping
from math import prod

import numpy as np

from arena_bots.truco.policy import LAYERS
from arena_bots.truco.table import Floats
from arena_bots.truco.training.compiling import compiled, inner


@inner
def _usable(marks: Floats, inputs: int) -> int:
    """How many of a row's marks are this network's. The critic's own come last."""
    count = int(marks[0, 0])
    while marks[count, 0] >= inputs:
        count -= 1
    return count


@compiled
def _gather(marks: Floats, weights: Floats, hidden: Floats) -> None:
    for row in range(len(hidden)):
        total, own = hidden[row], marks[row]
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
def _scatter(marks: Floats, slopes: Floats, gradient: Floats) -> None:
    for row in range(len(slopes)):
        slope, own = slopes[row], marks[row]
        for at in range(1, _usable(own, len(gradient)) + 1):
            target, weight = gradient[int(own[at, 0])], own[at, 1]
            for unit in range(len(slope)):
                target[unit] += weight * slope[unit]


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
def _adam(weights: Floats, gradient: Floats, mean: Floats, square: Floats, rate: float) -> None:
    # The tiny addends keep the averages of unused inputs out of the slow subnormal numbers.
    for at in range(len(weights)):
        mean[at] += np.float32(0.2) * (gradient[at] - mean[at]) + np.float32(1e-15)
        square[at] += np.float32(0.002) * (gradient[at] ** 2 - square[at]) + np.float32(1e-7)
        weights[at] += np.float32(rate) * mean[at] / np.sqrt(square[at])


def _zeros(*shape: int) -> Floats:
    """Zeros that start on a cache line, so that no vector load straddles two."""
    size = prod(shape)
    room = np.zeros(size + 16, np.float32)
    start = -room.ctypes.data % 64 // 4
    return room[start : start + size].reshape(shape)


class Network:
    """Keeps the activations of a batch's rows from `forward` until `climb`."""

    def __init__(self, sizes: tuple[int, int, int, int], rows: int, rng: np.random.Generator):
        inputs, first, second, outputs = sizes
        shapes = ((inputs, first), (first, second), (second,), (second, outputs), (outputs,))
        spreads = (0.1, (2 / first) ** 0.5, 0.0, 0.01, 0.0)
        self.weights: dict[str, Floats] = {}
        for name, shape, spread in zip(LAYERS, shapes, spreads, strict=True):
            self.weights[name] = _zeros(*shape)
            self.weights[name][:] = spread * rng.standard_normal(shape)
        self._input_gradient = _zeros(inputs, first)
        self._moments = {n: np.zeros((2, w.size), np.float32) for n, w in self.weights.items()}
        self._first, self._first_slopes = _zeros(2, rows, first)
        self._second, self._second_slopes = _zeros(2, rows, second)
        self.outputs: Floats = np.zeros((rows, outputs), np.float32)
        self.slopes: Floats = np.zeros((rows, outputs), np.float32)
        self._steps = 0

    def take_weights(self, weights: Mapping[str, Floats]) -> None:
        """Inputs that `weights` lacks start at nothing. They come before the last, which stays."""
        for name in LAYERS[1:]:
            self.weights[name][:] = weights[name]
        own, given = self.weights["inputs"], weights["inputs"]
        own[:] = 0
        own[: len(given) - 1], own[-1] = given[:-1], given[-1]

    def forward(self, marks: Floats, rows: slice) -> None:
        weights, first, second = self.weights, self._first[rows], self._second[rows]
        _gather(marks[rows], weights["inputs"], first)
        np.matmul(first, weights["middle"], out=second)
        _rectify(second, weights["middle_bias"])
        np.matmul(second, weights["outputs"], out=self.outputs[rows])
        self.outputs[rows] += weights["outputs_bias"]

    def climb(self, marks: Floats, rows: int, rate: float) -> None:
        """Move the outputs of the first `rows` the way that `slopes` points."""
        weights, slopes = self.weights, self.slopes[:rows]
        first, second = self._first[:rows], self._second[:rows]
        at_second = np.matmul(slopes, weights["outputs"].T, out=self._second_slopes[:rows])
        _gate(at_second.ravel(), second.ravel())
        at_first = np.matmul(at_second, weights["middle"].T, out=self._first_slopes[:rows])
        _gate(at_first.ravel(), first.ravel())
        at_inputs, ones = self._input_gradient, np.ones(rows, np.float32)
        at_inputs[:] = 0
        _scatter(marks, at_first, at_inputs)
        gradients = (
            at_inputs,
            first.T @ at_second,
            ones @ at_second,
            second.T @ slopes,
            ones @ slopes,
        )
        self._steps += 1
        rate *= (1 - 0.998**self._steps) ** 0.5
        for name, gradient in zip(LAYERS, gradients, strict=True):
            mean, square = self._moments[name]
            _adam(weights[name].ravel(), gradient.ravel(), mean, square, rate)
