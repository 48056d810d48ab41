"""The units in which luck is measured, and what it needs to know of a hand."""

from collections.abc import Sequence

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
