"""A league's fixtures, with names and times."""

from datetime import datetime

from msgspec import Struct

from arena.competition.pairings import round_robin
from arena.competition.terms import Terms
from arena.competition.timetable import round_closes, round_opens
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


def plan(terms: Terms) -> list[PlannedFixture]:
    """Every fixture of the league, in the order of `round_robin`."""
    sides = get_variant(terms.variant).sides
    fixtures = round_robin(len(terms.entrants), sides=sides, legs=terms.legs)
    opens: dict[int, datetime] = {}
    closes: dict[int, datetime] = {}
    if terms.schedule is not None:
        for number in {fixture.round for fixture in fixtures}:
            opens[number] = round_opens(terms.schedule, number)
            closes[number] = round_closes(terms.schedule, number)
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
