"""What a league comes to before it starts: its stages, and the fixtures that are drawn first."""

from datetime import datetime, timedelta

from msgspec import Struct

from arena.competition.stages.progress import next_step
from arena.competition.stages.sizes import best_of, sizes
from arena.competition.stages.stage import Format
from arena.competition.stages.state import Draw, Seed, StageState
from arena.competition.terms import Terms
from arena.competition.timetable import SHORTEST_FOR_PEOPLE, round_opens, round_window, starting_at

MATCH_MINUTES = SHORTEST_FOR_PEOPLE // timedelta(minutes=1)
"""What is allowed for a match between people, where no round clock says."""


class PlannedFixture(Struct, frozen=True):
    """A fixture as its organiser sees it."""

    round: int
    leg: int
    entrants: tuple[str, ...]
    """Names, in side order for the first match. `#1` and so on, unless seeded by list."""
    matches: int
    opens: datetime | None
    closes: datetime | None
    stage: int
    group: int | None


class PlannedStage(Struct, frozen=True):
    """With no withdrawals or play-offs, and every knock-out fixture and second final in full."""

    stage: int
    format: Format
    groups: int
    entrants: int
    advance: int | None
    rounds: int
    fixtures: int
    matches: int
    minutes: int | None
    """About how long it takes, where people's rounds follow one another."""
    opens: datetime | None
    closes: datetime | None


def plan(terms: Terms, start: datetime | None = None) -> list[PlannedFixture]:
    """The first draw, if the league starts at `start` or on time. The rest depends on results."""
    names = [
        entrant.name if terms.seeding == "list" else f"#{seed}"
        for seed, entrant in enumerate(terms.entrants, 1)
    ]
    field = tuple(Seed(str(index), name) for index, name in enumerate(names))
    step = next_step(StageState(terms, 1, field))
    drawn = [each for each in step.pairings if not each.is_bye] if isinstance(step, Draw) else []
    windows = {number: _window(terms, number, start) for number in {each.round for each in drawn}}
    return [
        PlannedFixture(
            pairing.round,
            pairing.leg,
            tuple(names[int(index)] for index in pairing.entrants),
            pairing.matches,
            opens=windows[pairing.round][0],
            closes=windows[pairing.round][1],
            stage=1,
            group=pairing.group,
        )
        for pairing in drawn
    ]


def outline(terms: Terms, entrants: int, start: datetime | None = None) -> list[PlannedStage]:
    """The schedule's rounds run on from one stage into the next."""
    planned, before = [], 0
    for number, size in enumerate(sizes(terms, entrants), 1):
        stage = terms.all_stages[number - 1]
        planned.append(
            PlannedStage(
                number,
                stage.format,
                stage.groups,
                size.entrants,
                stage.advance,
                size.rounds,
                size.fixtures,
                size.matches,
                _minutes(terms, number, size.rounds) if terms.is_evening else None,
                opens=_window(terms, before + 1, start)[0] if size.rounds else None,
                closes=_window(terms, before + size.rounds, start)[1] if size.rounds else None,
            )
        )
        before += size.rounds
    return planned


def _window(
    terms: Terms, round: int, start: datetime | None
) -> tuple[datetime, datetime] | tuple[None, None]:
    if terms.schedule is None:
        return None, None
    start = start or round_opens(terms.schedule, 1)
    return round_window(starting_at(terms.schedule, start), round, start)


def _minutes(terms: Terms, number: int, rounds: int) -> int:
    stage, own = terms.all_stages[number - 1], terms.in_stage(number)
    if own.round_minutes:
        return rounds * own.round_minutes
    if not stage.is_knockout:
        return rounds * own.matches_per_fixture * MATCH_MINUTES
    earlier = rounds - stage.finals
    matches = earlier * best_of(terms, number) + stage.finals * best_of(terms, number, final=True)
    return matches * MATCH_MINUTES
