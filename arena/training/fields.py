"""Giving each field of an observation its place, as one seat sees the table."""

from collections.abc import Callable, Collection, MutableSequence
from typing import Any, TypeVar

from arena.games import Variant

T = TypeVar("T")

Numbers = MutableSequence[float]
Writer = Callable[[Any, Numbers], None]
"""Writes a view's fields, each from 0 to 1, into an observation that holds zeros."""


class Fields:
    """Each method appends a field, and returns where its values go.

    Seats and sides are laid out from the observer's own, so that one model can play any seat.
    """

    def __init__(self, variant: Variant, seat: int) -> None:
        self.variant = variant
        self.slices: dict[str, slice] = {}
        self.size = 0
        self._seat = seat

    def numbers(self, name: str, count: int = 1) -> int:
        """Where the first of them goes."""
        start = self.size
        self.size += count
        self.slices[name] = slice(start, self.size)
        return start

    def each(self, name: str, values: Collection[T]) -> dict[T, int]:
        start = self.numbers(name, len(values))
        return {value: place for place, value in enumerate(values, start)}

    def seats(self, name: str, width: int = 1) -> list[int]:
        """By seat, where its row begins."""
        count = self.variant.players
        start = self.numbers(name, count * width)
        return [start + (seat - self._seat) % count * width for seat in range(count)]

    def sides(self, name: str) -> list[int]:
        count, own = self.variant.sides, self.variant.side_of(self._seat)
        start = self.numbers(name, count)
        return [start + (side - own) % count for side in range(count)]

    def each_by_seat(self, name: str, values: Collection[T]) -> list[dict[T, int]]:
        return [
            {value: place for place, value in enumerate(values, start)}
            for start in self.seats(name, len(values))
        ]
