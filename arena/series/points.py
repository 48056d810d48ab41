"""Points by placing, and the order that they give."""

from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import pairwise

from msgspec import Struct

from arena.core.errors import Invalid
from arena.errors import Phrase

MAX_PLACES = 256
MAX_POINTS = 100_000


class Scale(Struct, frozen=True, forbid_unknown_fields=True):
    points: tuple[int, ...] = (25, 20, 16, 13, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2)
    """For the first place, the second, and so on."""
    others: int = 1
    """For any lower place."""
    best: int | None = None
    """How many of a person's events count. By default, all."""

    def of_places(self, places: Sequence[int]) -> dict[int, Fraction]:
        """Given every entrant's. Those who share a place share the points of all that they fill."""
        return {
            place: Fraction(sum(map(self._at, range(place, place + sharing))), sharing)
            for place, sharing in Counter(places).items()
        }

    def _at(self, place: int) -> int:
        return self.points[place - 1] if place <= len(self.points) else self.others


class Placing(Struct, frozen=True):
    event: str
    place: int
    points: Fraction


class Total(Struct, frozen=True):
    key: str
    rank: int
    points: Fraction
    counted: list[Placing]


def check_scale(scale: Scale) -> None:
    values = [*scale.points, scale.others]
    if not 1 <= len(scale.points) <= MAX_PLACES:
        raise Invalid(Phrase("give the points of 1 to %(limit)s places", limit=MAX_PLACES))
    if not all(0 <= value <= MAX_POINTS for value in values):
        raise Invalid(Phrase("points are whole numbers from 0 to %(limit)s", limit=MAX_POINTS))
    if any(higher < lower for higher, lower in pairwise(values)):
        raise Invalid("a place cannot earn more points than the one above it")
    if scale.best is not None and not 1 <= scale.best <= MAX_PLACES:
        raise Invalid(Phrase("count from 1 to %(limit)s events", limit=MAX_PLACES))


def ranked(scale: Scale, placings: Mapping[str, Sequence[Placing]]) -> list[Total]:
    """By points, then by most first places, second places and so on. The rest share a rank."""
    counted = {
        key: sorted(own, key=lambda placing: (-placing.points, placing.place))[: scale.best]
        for key, own in placings.items()
    }
    points = {key: sum((p.points for p in own), Fraction()) for key, own in counted.items()}
    merit = {
        key: (-points[key], [*sorted(p.place for p in own), float("inf")])
        for key, own in counted.items()
    }
    totals: list[Total] = []
    for number, key in enumerate(sorted(merit, key=merit.__getitem__), 1):
        is_level = bool(totals) and merit[totals[-1].key] == merit[key]
        totals.append(
            Total(key, totals[-1].rank if is_level else number, points[key], counted[key])
        )
    return totals
