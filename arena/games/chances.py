"""What each game offers for measuring luck: an estimate of the chance of winning a match."""

from collections.abc import Sequence
from typing import Protocol

from msgspec import Struct

from arena.games.contract import Deal

CERTAIN = 1_000_000
"""Chances are whole millionths, so sums are exact and every machine gives the same digits."""

BySide = Sequence[int]


class PlayedHand(Struct, frozen=True):
    """A hand as far as it went. `score` is the one before its deal."""

    score: tuple[int, ...]
    deal: Deal
    actions: Sequence[str]


class Estimate(Protocol):
    """The class `Estimate` of a game's `luck.py`, which is made from a variant and its weights."""

    def chances(self, score: Sequence[int], first: int) -> BySide:
        """Each side's chance before a deal."""

    def luck(self, hands: Sequence[PlayedHand]) -> list[tuple[BySide, BySide]]:
        """For each hand, what its deal did to each side's chance, and what its draws did.

        Whatever the weights, each must sum to zero, and have a mean of exactly zero given all that
        came before it.
        """
