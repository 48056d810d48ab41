"""Weighed matches added up, with each difference from `hard` told apart from chance."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain
from math import hypot
from operator import sub
from statistics import NormalDist

from msgspec import Struct
from msgspec.structs import asdict, astuple

from arena.errors import Phrase
from arena.workshop.reporting.ledger import Heading, ledger_of
from arena.workshop.reporting.weighing import CostlyHand, Points, Weighed, costliest

_HABITS_TOLD = 4
_FALSE_FINDINGS = 0.05
"""The chance that a report on a bot that plays just as `hard` does has any finding at all."""


class Line(Struct, frozen=True):
    name: str
    label: str
    bot: Points
    hard: Points
    gap: int
    """The bot's net points less those of `hard`."""
    margin: float | None
    """How large a gap chance could make. Null if `hard` met a stand-in, and none is trusted."""
    clear: bool


class Section(Line, frozen=True):
    parts: list[Line]
    """The ways to score under this heading, which add up to it."""


class ChoiceLine(Struct, frozen=True):
    name: str
    label: str
    turns: int
    """At which the choice was open to the bot. `hard` was asked at those same turns."""
    bot: int
    hard: int
    clear: bool


class BotReport(Struct, frozen=True, kw_only=True):
    variant: str
    unit: str
    matches: int
    won: int
    forfeited: int
    faults: int
    hands: int
    hands_won: int
    hard_hands_won: int
    stood_in: int
    """In how many matches `normal` played on for somebody who could not be asked again."""
    total: Line
    sections: list[Section]
    """They add up to the total."""
    choices: list[ChoiceLine]
    costliest: list[CostlyHand]

    @property
    def leaks(self) -> list[Line]:
        """The headings under which it clearly does worse than `hard`, the worst first."""
        worse: list[Line] = [line for line in self.sections if line.clear and line.gap < 0]
        if not worse and self.total.clear and self.total.gap < 0:
            return [self.total]
        return sorted(worse, key=lambda line: line.gap)

    @property
    def habits(self) -> list[ChoiceLine]:
        """The choices in which it clearly differs from `hard` at the most turns."""
        clear = [line for line in self.choices if line.clear]
        return sorted(clear, key=lambda line: -abs(line.bot - line.hard))[:_HABITS_TOLD]


def sum_up(variant: str, matches: Sequence[Weighed]) -> BotReport:
    ledger, stood_in = ledger_of(variant), sum(match.stood_in for match in matches)
    every_part = [part for heading in ledger.headings.values() for part in heading.parts]
    tests = 1 + len(ledger.headings) + len(every_part) + len(ledger.choices)
    z = NormalDist().inv_cdf(1 - _FALSE_FINDINGS / tests / 2)

    # One pass, since a page adds up hundreds of matches. Gaps are by deals.
    own: dict[str, list[Points]] = defaultdict(list)
    hards: dict[str, list[Points]] = defaultdict(list)
    gaps: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
    for match in matches:
        for sign, parts, totals in ((1, match.parts, own), (-1, match.hard_parts, hards)):
            for part, points in parts.items():
                totals[part].append(points)
                gaps[part][match.deals] += sign * (points.won - points.lost)

    own_sums, hard_sums = ({part: _added(each) for part, each in by.items()} for by in (own, hards))

    def margin(gaps: Iterable[tuple[str, int]]) -> float:
        # Squares about zero, not about the mean, so that a few matches can never prove anything.
        by_deals: dict[str, int] = defaultdict(int)
        for deals, gap in gaps:
            by_deals[deals] += gap
        return z * hypot(*by_deals.values())

    def line(name: str, label: str, parts: Collection[str]) -> Line:
        bot, hard = _among(own_sums, parts), _among(hard_sums, parts)
        gap = bot.net - hard.net
        if stood_in:
            return Line(name, str(label), bot, hard, gap, None, False)
        noise = margin(chain.from_iterable(gaps[part].items() for part in parts))
        return Line(name, str(label), bot, hard, gap, round(noise, 1), abs(gap) > noise)

    def choice(name: str, label: str) -> ChoiceLine:
        bot = [match.taken.get(name, 0) for match in matches]
        hard = [match.hard_taken.get(name, 0) for match in matches]
        noise = margin(zip([match.deals for match in matches], map(sub, bot, hard), strict=True))
        turns = sum([match.open.get(name, 0) for match in matches])
        is_clear = abs(sum(bot) - sum(hard)) > noise
        return ChoiceLine(name, str(label), turns, sum(bot), sum(hard), is_clear)

    def section(name: str, heading: Heading) -> Section:
        parts = (line(part, label, [part]) for part, label in heading.parts.items())
        met = [part for part in parts if part.bot.times or part.hard.times]
        return Section(**asdict(line(name, heading.label, heading.parts)), parts=met)

    sections = [section(name, heading) for name, heading in ledger.headings.items()]
    choices = [choice(name, label) for name, label in ledger.choices.items()]
    return BotReport(
        variant=variant,
        unit=str(ledger.unit),
        matches=len(matches),
        won=sum(match.won for match in matches),
        forfeited=sum(match.forfeited for match in matches),
        faults=sum(match.faults for match in matches),
        hands=sum(match.hands for match in matches),
        hands_won=sum(match.hands_won for match in matches),
        hard_hands_won=sum(match.hard_hands_won for match in matches),
        stood_in=stood_in,
        total=line("total", Phrase("All points"), every_part),
        sections=[each for each in sections if each.parts],
        choices=[each for each in choices if each.turns],
        costliest=costliest(hand for match in matches for hand in match.costliest),
    )


def _added(points: Iterable[Points]) -> Points:
    return Points(*map(sum, zip(*map(astuple, points), strict=True)))


def _among(points: Mapping[str, Points], parts: Collection[str]) -> Points:
    return _added(points[part] for part in parts if part in points)
