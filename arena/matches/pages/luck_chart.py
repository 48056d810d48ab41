"""Who had the cards: a finished match's luck in words, and as each side's chance hand by hand."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from markupsafe import Markup
from msgspec import Struct

from arena.matches.fortune import SOME_LUCK
from arena.referee.luck import HandLuck, luck_by_hand
from arena.referee.match import Outcome
from arena.referee.records import Record
from arena.site.i18n import _
from arena.site.names import Names

_MUCH_LUCK = 0.35


class Step(Struct, frozen=True):
    """One hand for one side, in whole percentages that add up as they are printed."""

    before: int
    cards: int
    after: int

    @property
    def play(self) -> int:
        return self.after - self.before - self.cards

    @property
    def dealt(self) -> int:
        """The chance once the cards are counted, kept within the chart."""
        return min(max(self.before + self.cards, 0), 100)

    @property
    def heights(self) -> tuple[int, int, int, int]:
        """From the chart's top: its bar's top and length, and the ends of its line."""
        before, dealt = self.before, self.dealt
        return 100 - max(before, dealt), abs(dealt - before) or 1, 100 - dealt, 100 - self.after


class Column(NamedTuple):
    """Where one hand is drawn, in percentages of the chart's width."""

    left: str
    width: str
    middle: str
    bar_width: str
    bar_right: str
    right: str


@lru_cache(maxsize=64)
def _columns(count: int) -> list[Column]:
    width = 100 / count
    bar = min(width * 0.4, 7)
    lefts = (number * width for number in range(count))
    places = ((left, width, left + width / 2, bar, left + bar, left + width) for left in lefts)
    return [Column(*(Markup(f"{round(x, 2)}%") for x in place)) for place in places]


class Course(Struct, frozen=True):
    """One side's chance through the match."""

    side: int
    is_readers: bool
    steps: Sequence[Step]

    @property
    def columns(self) -> Sequence[Column]:
        return _columns(len(self.steps))

    @property
    def cards(self) -> int:
        return sum(step.cards for step in self.steps)

    @property
    def play(self) -> int:
        return sum(step.play for step in self.steps)


class LuckChart(Struct, frozen=True):
    verdict: str
    courses: Sequence[Course]
    """The viewer's comes first. Of two sides there is one, since the other's is its mirror."""
    names: Names
    was_cut_short: bool
    """The last step ends on a result that the score had not reached."""

    @property
    def passes_certainty(self) -> bool:
        return any(max(abs(course.cards), abs(course.play)) > 100 for course in self.courses)


def luck_chart(record: Record, names: Names, own_side: int | None = None) -> LuckChart | None:
    """It speaks to the reader of `names`. None for a match that has no hand."""
    return chart_of(luck_by_hand(record, record.places), record, names, own_side)


def chart_of(
    hands: Sequence[HandLuck], ending: Outcome | Record, names: Names, own_side: int | None
) -> LuckChart | None:
    if not hands:
        return None
    count = len(names.sides)
    readers = None if names.reader is None else names.reader % count
    sides = [((own_side or 0) + step) % count for step in range(1 if count == 2 else count)]
    luck = [sum(hand.deal[s] + hand.draws[s] for hand in hands) for s in range(count)]
    return LuckChart(
        verdict_on(luck, ending.winner if ending.ended == "played" else None, names),
        [Course(side, side == readers, _steps(hands, side)) for side in sides],
        names,
        was_cut_short=bool(ending.places) and ending.ended != "played",
    )


def verdict_on(luck: Sequence[float], winner: int | None, names: Names) -> str:
    """`winner` is the side that won by playing the match out, if any did."""
    readers = None if names.reader is None else names.reader % len(luck)
    most = max(luck)
    luckiest = luck.index(most)
    name = names.sides[luckiest]
    if most < SOME_LUCK:
        return _("The cards were about even.")
    if luckiest == readers and most < _MUCH_LUCK:
        verdict = _("The cards favoured you a little.")
    elif luckiest == readers:
        verdict = _("The cards clearly favoured you.")
    elif most < _MUCH_LUCK:
        verdict = _("The cards favoured %(side)s a little.", side=name)
    else:
        verdict = _("The cards clearly favoured %(side)s.", side=name)
    if winner is None or luck[winner] > -SOME_LUCK:
        return verdict
    if winner == readers:
        return f"{verdict} {_('You won all the same.')}"
    return f"{verdict} {_('The match went to %(side)s all the same.', side=names.sides[winner])}"


def _steps(hands: Sequence[HandLuck], side: int) -> list[Step]:
    # The running total is what is rounded, so that the hands add up to the match's luck.
    steps, luck = [], 0.0
    for hand in hands:
        earlier, luck = luck, luck + hand.deal[side] + hand.draws[side]
        cards = round(100 * luck) - round(100 * earlier)
        steps.append(Step(round(100 * hand.before[side]), cards, round(100 * hand.after[side])))
    return steps
