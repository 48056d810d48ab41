"""A small neural network that looks at each suit, then at the whole, then at each suit again.

The plain suits share their weights, so what is learned of one holds for the others.
"""

from typing import NamedTuple

import numpy as np

from arena_bots.tute.tables import Array

# With more tables, the layers outgrow the processor's cache.
_TOGETHER = 384


class Inputs(NamedTuple):
    suits: Array
    """By feature, suit and table."""
    whole: Array
    """By feature and table."""


class Layers(NamedTuple):
    first: Array
    pooled: Array
    context: Array
    second: Array
    output: Array
    """By output, suit and table."""


class Network(NamedTuple):
    first: Array
    context: Array
    spread: Array
    second: Array
    output: Array

    def run(self, inputs: Inputs) -> Layers:
        width, size = len(self.first), inputs.whole.shape[1]
        first = _rectified(self.first @ inputs.suits.reshape(-1, 4 * size)).reshape(width, 4, size)
        plain = first[:, 1] + first[:, 2] + first[:, 3]
        pooled = np.concatenate((first[:, 0], plain, inputs.whole))
        context = _rectified(self.context @ pooled)
        spread = self.spread @ context
        second = (self.second @ first.reshape(width, -1)).reshape(width, 4, size)
        second[:, 0] += spread[:width]
        second[:, 1:] += spread[width:, None]
        output = self.output @ _rectified(second).reshape(width, -1)
        return Layers(first, pooled, context, second, output.reshape(-1, 4, size))

    def outputs(self, inputs: Inputs) -> Array:
        starts = range(0, inputs.whole.shape[1], _TOGETHER)
        parts = (Inputs(*(part[..., at : at + _TOGETHER] for part in inputs)) for at in starts)
        return np.concatenate([self.run(part).output for part in parts], -1)


def _rectified(values: Array) -> Array:
    # NumPy's maximum is several times faster against a row of zeros than against the number.
    np.maximum(values, np.zeros(values.shape[-1], np.float32), out=values)
    return values


def softmax(scores: Array) -> Array:
    """Chances along the first axis."""
    # Far smaller chances would be subnormal numbers, which are slow.
    odds: Array = np.exp(np.maximum(scores - scores.max(0), -30))
    odds /= odds.sum(0)
    return odds
