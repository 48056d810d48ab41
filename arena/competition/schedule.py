"""A league's fixtures, with names and times."""

from datetime import datetime

from msgspec import Struct

from arena.competition.terms import Terms
from arena.competition.timetable import round_opens, round_window, starting_at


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
    """Every fixture, in the order of the draw, if the league starts at `start` or on time."""
    fixtures, windows = terms.draw(len(terms.entrants)), {}
    if terms.schedule is not None:
        start = start or round_opens(terms.schedule, 1)
        schedule, rounds = starting_at(terms.schedule, start), {each.round for each in fixtures}
        windows = {number: round_window(schedule, number, start) for number in rounds}
    return [
        PlannedFixture(
            fixture.round,
            fixture.leg,
            tuple(terms.entrants[index].name for index in fixture.entrants),
            terms.matches_per_fixture,
            *windows.get(fixture.round, (None, None)),
        )
        for fixture in fixtures
    ]
