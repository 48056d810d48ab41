"""Where the line and the band of a rating's chart go. Places are percentages of the plot."""

import math
from collections.abc import Sequence

from msgspec import Struct

from arena.ladders.histories import Point

_GRID_STEPS = (25, 50, 100, 200, 400, 800)
_MOST_STEPS = 6


class Chart(Struct, frozen=True):
    line: str
    band: str
    levels: list[tuple[int, float]]
    """Each grid line's rating and place."""


def chart_of(points: Sequence[Point]) -> Chart | None:
    if not points:
        return None
    first, last = points[0], points[-1]
    # The first intervals are so wide that they would flatten the line, so they run off the plot.
    shown = [first.before, last.rating_low, last.rating_high, *(point.rating for point in points)]
    low, high = min(shown) - 10, max(shown) + 10
    step = next((s for s in _GRID_STEPS if high - low <= s * _MOST_STEPS), _GRID_STEPS[-1])
    bottom, top = math.floor(low / step) * step, math.ceil(high / step) * step

    def height(rating: float) -> float:
        return round(min(max(100 * (top - rating) / (top - bottom), 0), 100), 2)

    def path(stops: Sequence[tuple[int, float]]) -> str:
        return " ".join(f"{100 * n / last.number:.2f},{height(rating)}" for n, rating in stops)

    upper = [(0, first.rating_high), *((p.number, p.rating_high) for p in points)]
    lower = [(0, first.rating_low), *((p.number, p.rating_low) for p in points)]
    return Chart(
        line=path([(0, first.before), *((point.number, point.rating) for point in points)]),
        band=path([*upper, *reversed(lower)]),
        levels=[(level, height(level)) for level in range(bottom, top + 1, step)],
    )
