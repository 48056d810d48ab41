"""The optimiser: from a layer's gradient to a step of its weights."""

import numpy as np

from arena_bots.truco.table import Floats
from arena_bots.truco.training.compiling import compiled

_LONGEST = 2.0
_MOST_AXES = 256
_STEPS_PER_LOOK, _STEPS_PER_TURN = 5, 40


@compiled
def _adam(gradient: Floats, mean: Floats, square: Floats, rate: float) -> None:
    """Turns the gradient into the step."""
    # The tiny addends keep the averages of unused inputs out of the slow subnormal numbers.
    for at in range(len(gradient)):
        mean[at] += np.float32(0.3) * (gradient[at] - mean[at]) + np.float32(1e-15)
        square[at] += np.float32(0.002) * (gradient[at] ** 2 - square[at]) + np.float32(1e-7)
        gradient[at] = np.float32(rate) * mean[at] / np.sqrt(square[at])


class _Axes:
    """The principal axes of a layer's gradients on one of its sides, followed as they drift."""

    def __init__(self, size: int) -> None:
        self.basis = np.eye(size, dtype=np.float32)
        self._spread = np.zeros((size, size), np.float32)

    def follow(self, gradient: Floats, turns: bool) -> None:
        self._spread += 0.05 * (gradient.T @ gradient - self._spread)
        if turns:
            # One step of power iteration. The signs are kept, so Adam's averages still apply.
            ridge = 1e-6 * self._spread.trace() + 1e-12
            basis, upper = np.linalg.qr(self._spread @ self.basis + ridge * self.basis)
            self.basis = (basis * np.sign(upper.diagonal())).astype(np.float32)


class Climber:
    """Adam along the principal axes of a layer's gradients, as in the SOAP optimiser."""

    def __init__(self, weights: Floats) -> None:
        self._weights = np.atleast_2d(weights)
        rows, columns = self._weights.shape
        self._mean, self._square = np.zeros((2, weights.size), np.float32)
        self._rows, self._columns = _Axes(rows) if rows <= _MOST_AXES else None, _Axes(columns)
        self._usual_length = 0.0

    def _tamed(self, gradient: Floats) -> Floats:
        """One huge gradient would wreck the weights, and then freeze them in Adam's sums."""
        length = float(np.linalg.norm(gradient))
        self._usual_length = self._usual_length or length
        most = _LONGEST * self._usual_length
        if length > most:
            gradient *= most / length
        self._usual_length += 0.02 * (min(length, most) - self._usual_length)
        return gradient

    def climb(self, gradient: Floats, rate: float, steps: int) -> None:
        gradient = self._tamed(np.atleast_2d(gradient))
        if steps % _STEPS_PER_LOOK == 1:
            turns = steps % _STEPS_PER_TURN == 1 or steps < _STEPS_PER_TURN
            self._columns.follow(gradient, turns)
            if self._rows is not None:
                self._rows.follow(gradient.T, turns)
        step = gradient @ self._columns.basis
        if self._rows is not None:
            step = self._rows.basis.T @ step
        _adam(step.ravel(), self._mean, self._square, rate)
        if self._rows is not None:
            step = self._rows.basis @ step
        self._weights += step @ self._columns.basis.T
