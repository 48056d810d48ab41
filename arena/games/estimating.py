"""The chance of winning a match given the score and the cards, and the luck that follows from it.

A game's `luck.py` lists what else each deal and draw might have been. A small network judges them
all, and the luck is its verdict on what happened less its mean verdict.
"""

from collections.abc import Hashable, Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple, Protocol, Self, cast

import numpy as np
from numpy.typing import NDArray

from arena.games.chances import CERTAIN, BySide, PlayedHand
from arena.games.contract import Variant

Array = NDArray[Any]

GRAIN = 2**12
"""Weights are multiples of one over this. Three layers of them on whole numbers fit a double, so
no sum is rounded, and the order in which a machine adds makes no difference."""
_STEPS = 1024


class Lots(NamedTuple):
    """How each hand's deal and draws might have fallen. Seats and sides count from its first.

    The cases of a lot must be the same, with the same odds, whichever of them happened. That alone
    makes the mean of luck zero.
    """

    features: Array
    """Small whole numbers, by hand, case and feature."""
    odds: Array
    """By hand and case, in proportion to its probability; 0 in a draw that was never reached."""
    starts: Sequence[int]
    """Where each lot's cases start, with the one that happened. The first lot is the deal."""


@cache
def turns(size: int) -> Array:
    """Every way to turn a ring of places, starting with no turn at all."""
    turned: Array = np.add.outer(range(size), range(size)) % size
    return turned


class GameLuck(Protocol):
    """A game's `luck.py`. Only the fit uses anything but `lots`."""

    TEACHERS: dict[int, dict[tuple[str, ...], int]]
    """By number of players: house bots to draw the sides from, and how many thousand hands of each
    variant they play for the fit."""
    WIDTHS: tuple[int, int]
    """Of the network's hidden layers."""

    def lots(self, variant: Variant, hands: Sequence[PlayedHand], needs: Array) -> Lots:
        """`needs` holds the points that each side lacks before each hand."""

    def gains(self, needs: Sequence[int]) -> Sequence[Sequence[int]]:
        """Typical results of a hand, in points by side. The network gives each a share."""

    def situation(self, needs: Sequence[int]) -> Hashable:
        """The same for scores at which a hand is played alike."""


def luck_of(variant: Variant) -> GameLuck:
    return cast(GameLuck, import_module(f"arena.games.{variant.game}.luck"))


class Weights(NamedTuple):
    """They serve all of a game's variants for one number of players."""

    chances: Array
    """Before a deal, in millionths: by what each side needs, then by side."""
    swings: Array
    """What each of the `gains` adds to those: by what each side needs, gain and side."""
    layers: Sequence[tuple[Array, Array]]
    """A matrix for each, with the floors under a hidden layer's values, or the last's biases."""

    @staticmethod
    def path(variant: Variant) -> Path:
        return Path(__file__).parent / variant.game / f"luck-{variant.players}p.npz"

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as saved:
            layers = [(saved[f"matrix{n}"] / GRAIN, saved[f"row{n}"] / GRAIN) for n in range(3)]
            return cls(saved["chances"].astype(float), saved["swings"].astype(float), layers)

    def save(self, path: Path) -> None:
        arrays = {"chances": self.chances, "swings": self.swings}
        for number, (matrix, row) in enumerate(self.layers):
            arrays |= {f"matrix{number}": matrix * GRAIN, f"row{number}": row * GRAIN}
        whole: dict[str, Any] = {name: np.rint(a).astype(np.int32) for name, a in arrays.items()}
        np.savez_compressed(path, **whole)

    def outputs(self, features: Array) -> Array:
        *hidden, (last, biases) = self.layers
        values = features.reshape(-1, features.shape[-1])
        for matrix, floors in hidden:
            values = values @ matrix
            np.maximum(values, floors, out=values)
        outputs: Array = values @ last + biases
        return outputs.reshape(*features.shape[:-1], -1)


def shares(outputs: Array) -> Array:
    """An S-curve from 0 to 1. Unlike `exp`, a square root is the same on every machine."""
    curved: Array = outputs / np.sqrt(outputs * outputs + 4) * 0.5 + 0.5
    return curved


def needs_of(variant: Variant, score: Sequence[int], first: int) -> list[int]:
    """The points that each side lacks, from the side of the seat `first` on."""
    side, target = first % len(score), variant.target
    return [target - own for own in (*score[side:], *score[:side])]


class Estimate:
    def __init__(self, variant: Variant, weights: Weights | None = None) -> None:
        self._variant, self._game = variant, luck_of(variant)
        self._weights = weights or Weights.load(Weights.path(variant))

    def chances(self, score: Sequence[int], first: int) -> BySide:
        """Each side's chance before a deal."""
        chances = self._weights.chances[tuple(needs_of(self._variant, score, first))]
        return _by_side(chances[:-1].astype(int).tolist(), CERTAIN, first)

    def luck(self, hands: Sequence[PlayedHand]) -> list[tuple[BySide, BySide]]:
        """For each hand, what its deal did to each side's chance, and what its draws did."""
        if not hands:
            return []
        needs = np.array([needs_of(self._variant, hand.score, hand.deal.first) for hand in hands])
        features, odds, starts = self._game.lots(self._variant, hands, needs)
        chances = self._judged(features, tuple(needs.T))
        # Each verdict is rounded down to a multiple of its lot's odds, so that their mean is whole.
        totals = np.add.reduceat(odds, starts, 1)[..., None]
        sizes = [
            end - start for start, end in zip(starts, [*starts[1:], odds.shape[1]], strict=True)
        ]
        parts = chances // np.maximum(totals, 1).repeat(sizes, 1)
        luck = parts[:, starts] * totals - np.add.reduceat(parts * odds[..., None], starts, 1)
        deals, draws = luck[:, 0].tolist(), luck[:, 1:].sum(1).tolist()
        return [
            (_by_side(deal, 0, hand.deal.first), _by_side(drawn, 0, hand.deal.first))
            for hand, deal, drawn in zip(hands, deals, draws, strict=True)
        ]

    def _judged(self, features: Array, needs: tuple[Array, ...]) -> Array:
        """Whole millionths by hand, case and side, but for the last side."""
        weights = self._weights
        steps = np.rint(shares(weights.outputs(features)) * _STEPS)
        chances = steps @ weights.swings[needs][..., :-1] / _STEPS
        chances += weights.chances[needs][:, None, :-1]
        whole: Array = np.minimum(np.maximum(chances, 0.0), CERTAIN).astype(np.int64)
        return whole


def _by_side(from_first: list[int], total: int, first: int) -> BySide:
    """Give the last side what is left of `total`, and put the sides back in their own order."""
    from_first.append(total - sum(from_first))
    turn = -first % len(from_first)
    return from_first[turn:] + from_first[:turn]
