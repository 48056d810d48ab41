"""A network that learns: its gradient, and the steps that follow it."""

import numpy as np

from arena_bots.tute.network import Inputs, Layers, Network
from arena_bots.tute.tables import Array

_MOMENTUM, _MEMORY = 0.9, 0.99
_STEPS_PER_BASIS = 20


def untrained(inputs: Inputs, width: int, outputs: int, rng: np.random.Generator) -> Network:
    context = 3 * width // 2
    shapes = (
        (width, len(inputs.suits)),
        (context, 2 * width + len(inputs.whole)),
        (2 * width, context),
        (width, width),
        (outputs, width),
    )
    network = Network(*(rng.normal(0, s[1] ** -0.5, s).astype(np.float32) for s in shapes))
    network.output[:] *= 0.1
    return network


class _Stepper:
    """Adam along the principal axes of a matrix's gradients, a method known as SOAP."""

    def __init__(self, weights: Array) -> None:
        self._mean, self._square = np.zeros_like(weights), np.zeros_like(weights)
        self._spreads = [np.zeros((size, size), np.float32) for size in weights.shape]
        self._axes = [np.eye(size, dtype=np.float32) for size in weights.shape]
        self._steps = 0

    def direction(self, gradient: Array) -> Array:
        for spread, side in zip(self._spreads, (gradient, gradient.T), strict=True):
            spread += (1 - _MEMORY) * (side @ side.T - spread)
        if self._steps % _STEPS_PER_BASIS == 0:
            axes = [np.linalg.eigh(spread)[1] for spread in self._spreads]
            left, right = (new.T @ old for new, old in zip(axes, self._axes, strict=True))
            self._square, self._axes = left**2 @ self._square @ right.T**2, axes
        self._steps += 1
        left, right = self._axes
        self._mean += (1 - _MOMENTUM) * (gradient - self._mean)
        self._square += (1 - _MEMORY) * ((left.T @ gradient @ right) ** 2 - self._square)
        square = self._square / (1 - _MEMORY**self._steps)
        # The floor keeps rounding errors along unused axes from being taken for a gradient.
        scale = np.sqrt(square + 1e-8 * square.mean() + 1e-20)
        direction: Array = left @ (left.T @ self._mean @ right / scale) @ right.T
        return direction


class Learner:
    def __init__(self, network: Network) -> None:
        self.network = Network(*(weights.copy() for weights in network))
        self._gradient = [np.zeros_like(weights) for weights in network]
        self._steppers = [_Stepper(weights) for weights in network]

    def credit(self, inputs: Inputs, layers: Layers, wanted: Array) -> None:
        """Gather the gradient that moves the output in the direction `wanted`."""
        network, width = self.network, len(self.network.first)
        output = wanted.reshape(len(wanted), -1).astype(np.float32)
        first, second = layers.first.reshape(width, -1), layers.second.reshape(width, -1)
        to_second = network.output.T @ output
        to_second *= second > 0
        suits = to_second.reshape(width, 4, -1)
        to_spread = np.concatenate((suits[:, 0], suits[:, 1] + suits[:, 2] + suits[:, 3]))
        to_context = network.spread.T @ to_spread * (layers.context > 0)
        to_pooled = network.context.T @ to_context
        to_first = network.second.T @ to_second
        suits = to_first.reshape(width, 4, -1)
        suits[:, 0] += to_pooled[:width]
        suits[:, 1:] += to_pooled[width : 2 * width, None]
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
        for weights, gradient, stepper in zip(
            self.network, self._gradient, self._steppers, strict=True
        ):
            weights += rate * stepper.direction(gradient)
            gradient[:] = 0
