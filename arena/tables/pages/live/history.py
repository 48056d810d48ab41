"""The finished hands of a match, as the lines of a score sheet."""

from collections.abc import Sequence

from msgspec import Struct

from arena.games import View
from arena.site.looks import Tally, looks_of


class HandLine(Struct, frozen=True):
    points: Sequence[int]
    """What each side made in the hand."""
    winner: int | None
    calls: Sequence[tuple[int, str]]
    """Who called or sang what, as (seat, text)."""
    tally: Tally | None = None


def score_sheet(hands: Sequence[View]) -> list[HandLine]:
    lines = []
    for number, view in enumerate(hands):
        looks = looks_of(view.variant)
        tally = looks.tally(view) if looks.tally else None
        start = hands[number - 1].score if number else (0,) * len(view.score)
        gained = [now - then for now, then in zip(view.score, start, strict=True)]
        points = tally.totals if tally else gained
        lines.append(HandLine(points, view.hand_winner, looks.calls(view), tally))
    return lines
