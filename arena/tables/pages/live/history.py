"""The finished hands of a match, as the lines of a score sheet."""

from collections.abc import Sequence

from markupsafe import Markup
from msgspec import Struct

from arena.games import View
from arena.site.looks import Tally, looks_of
from arena.site.names import Names
from arena.site.rendering import render


class HandLine(Struct, frozen=True):
    points: Sequence[int]
    """What each side made in the hand."""
    winner: int | None
    calls: Sequence[tuple[int, str]]
    """Who called or sang what, as (seat, text)."""
    tally: Tally | None = None


def score_sheet(hands: Sequence[View], first: int = 0) -> list[HandLine]:
    lines = []
    for number, view in enumerate(hands[first:], first):
        looks = looks_of(view.variant)
        tally = looks.tally(view) if looks.tally else None
        start = hands[number - 1].score if number else (0,) * len(view.score)
        gained = [now - then for now, then in zip(view.score, start, strict=True)]
        points = tally.totals if tally else gained
        lines.append(HandLine(points, view.hand_winner, looks.calls(view), tally))
    return lines


class ScoreSheet:
    """As one reader sees it, with their side first."""

    def __init__(self, plates: Names, own_side: int) -> None:
        count = len(plates.sides)
        self._context = {
            "plates": plates,
            "sides": [(own_side + step) % count for step in range(count)],
        }
        self._lines: list[Markup] = []
        self._drawn: Markup | None = None
        self.last_hand: HandLine | None = None

    def drawn(self, hands: Sequence[View]) -> Markup:
        """Each call must give at least the hands of the last."""
        for line in score_sheet(hands, len(self._lines)):
            number, self.last_hand, self._drawn = len(self._lines) + 1, line, None
            self._lines.append(self._draw("tables/_sheet_line.html", line=line, number=number))
        if self._drawn is None:
            tally = self.last_hand and self.last_hand.tally
            self._drawn = self._draw("tables/_sheet.html", lines=self._lines, tally=tally)
        return self._drawn

    def _draw(self, template: str, **context: object) -> Markup:
        return render(template, **context, **self._context)
