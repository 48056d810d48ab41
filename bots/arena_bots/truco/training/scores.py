"""The chance of winning the match from each score, worked backwards from the hands played."""

import numpy as np

from arena_bots.truco.table import HABITS, MAX_NEED, Floats

_SIZE = MAX_NEED + 1
_PRIOR_HANDS = 200


def guessed_chances() -> Floats:
    """A smooth first guess, by the need of the mano's side and that of the other."""
    mano, other = np.indices((_SIZE, _SIZE))
    chances: Floats = 1 / (1 + np.exp(-1.1 * (other - mano + 0.1) / np.sqrt(mano + other + 0.1)))
    chances[0, :], chances[:, 0] = 1, 0
    return chances.astype(np.float32)


def point_worths() -> Floats:
    """What one point adds to that chance. Regrets are counted in these, so all scores weigh in."""
    guess, worths = guessed_chances(), np.ones((_SIZE, _SIZE), np.float32)
    worths[1:, 1:] = np.maximum((guess[:-1, 1:] - guess[1:, :-1]) / 2, 0.012)
    return worths


def no_outcomes() -> Floats:
    """Counts of hands: without and with flor, by both needs before and both needs after."""
    return np.zeros((2, _SIZE, _SIZE, _SIZE, _SIZE), np.float32)


def solved_chances(outcomes: Floats) -> Floats:
    guess = guessed_chances()
    chances = np.stack([guess, guess])
    for counts, table in zip(outcomes, chances, strict=True):
        # Every hand scores, so it leads to a smaller sum of needs, with the other side as mano.
        for total in range(2, 2 * MAX_NEED + 1):
            after = 1 - table.T
            for mano in range(max(1, total - MAX_NEED), min(MAX_NEED, total - 1) + 1):
                cell = (mano, total - mano)
                won = np.vdot(counts[cell], after) + _PRIOR_HANDS * guess[cell]
                table[cell] = won / (counts[cell].sum() + _PRIOR_HANDS)
    return chances


class Baits:
    """What each habit in its reputation adds to a learning rival's chance in the match.

    It is a least-squares temporal-difference fit, and is what lets that rival learn to bait.
    """

    def __init__(self) -> None:
        self.prices: Floats = np.zeros(HABITS + 1, np.float32)
        self._moves, self._gains = np.zeros((HABITS + 1, HABITS + 1)), np.zeros(HABITS + 1)

    def count(self, before: Floats, after: Floats, gains: Floats) -> None:
        self._moves += before.T @ (before - after)
        self._gains += before.T @ gains

    def solve(self, kept: float) -> None:
        self.prices[:] = np.linalg.solve(self._moves + np.eye(HABITS + 1), self._gains)
        self._moves *= kept
        self._gains *= kept
