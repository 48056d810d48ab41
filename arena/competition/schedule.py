"""A league's fixtures, with names and times."""

from datetime import datetime

from msgspec import Struct

from arena.competition.pairings import round_robin
from arena.competition.terms import Terms
from arena.competition.timetable import round_opens, round_window, starting_at
from arena.games import get_variant


class PlannedFixture(Struct, frozen=True):
    """A fixture as its organiser sees it."""

    round: int
    leg: int
    entrants: tuple[str, ...]
    """Names, in side order for the first match."""
    matches: int
    opens: datetime | None
    closes: datetime | None = None


def plan(terms: Terms, start: datetime | None = None) -> list[PlannedFixture]:
    """Every fixture, in the order of `round_robin`, if the league starts at `start` or on time."""
    sides = get_variant(terms.variant).sides
    fixtures = round_robin(len(terms.entrants), sides=sides, legs=terms.legs)
    opens: dict[int, datetime] = {}
    closes: dict[int, datetime] = {}
    if terms.schedule is not None:
        start = start or round_opens(terms.schedule, 1)
        schedule = starting_at(terms.schedule, start)
        for number in {fixture.round for fixture in fixtures}:
            opens[number], closes[number] = round_window(schedule, number, start)
    return [
        PlannedFixture(
            round=fixture.round,
            leg=fixture.leg,
            entrants=tuple(terms.entrants[index].name for index in fixture.entrants),
            matches=terms.matches_per_fixture,
            opens=opens.get(fixture.round),
            closes=closes.get(fixture.round),
        )
        for fixture in fixtures
    ]
