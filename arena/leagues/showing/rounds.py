"""Who sits where in one round."""

from datetime import datetime
from statistics import mode

from msgspec import Struct
from sqlmodel import Session, col, select

from arena.core.context import Arena
from arena.core.person import Person
from arena.leagues.access import league_row, may_score
from arena.leagues.browsing import LeagueSummary, summary_of
from arena.leagues.fixtures.browsing import FixtureSummary, summarise_fixtures
from arena.leagues.showing.finding import plain
from arena.leagues.showing.overview import stage_among
from arena.leagues.stages.browsing import Bye, StageSummary, byes_of, stages_of
from arena.store.tables import FixtureRow, LeagueRow
from arena.store.tables.leagues import IN_DRAW


class Seat(Struct, frozen=True):
    name: str
    fixture: FixtureSummary | None
    """None for a bye."""
    rivals: list[str]


class Round(Struct, frozen=True):
    stage: StageSummary
    number: int
    fixtures: list[FixtureSummary]
    """By table."""
    byes: list[str]

    @property
    def still_out(self) -> int:
        return sum(fixture.status != "finished" for fixture in self.fixtures)

    @property
    def ends_at(self) -> datetime | None:
        """When the clock runs out at most of the tables still out: one may have extra time."""
        ends = [
            f.clock_ends_at for f in self.fixtures if f.clock_ends_at and f.status != "finished"
        ]
        return mode(ends) if ends else None

    @property
    def by_name(self) -> list[Seat]:
        seats = [Seat(name, None, []) for name in self.byes] + [
            Seat(side.name, fixture, [rival.name for rival in fixture.sides if rival is not side])
            for fixture in self.fixtures
            for side in fixture.sides
        ]
        return sorted(seats, key=lambda seat: plain(seat.name))


class Pairings(Struct, frozen=True):
    league: LeagueSummary
    stages: list[StageSummary]
    round: Round
    i_score: bool


def round_of(
    session: Session, league: LeagueRow, stage: StageSummary, number: int, now: int
) -> Round:
    rows = select(FixtureRow).where(
        FixtureRow.league_id == league.id,
        FixtureRow.stage == stage.number,
        FixtureRow.round == number,
        IN_DRAW,
    )
    found = session.exec(rows.order_by(col(FixtureRow.table_number), col(FixtureRow.number))).all()
    return Round(
        stage,
        number,
        [each for each in summarise_fixtures(session, found, now) if each.settled_by != "annulled"],
        [bye.name for bye in byes_of(session, league, stage.number, number)],
    )


async def get_pairings(
    arena: Arena, slug: str, viewer: Person | None, stage: int | None, round: int | None
) -> Pairings:
    """By default of the round in play."""
    now = arena.clock.now_ms()

    def read(session: Session) -> Pairings:
        league = league_row(session, slug, viewer)
        stages = stages_of(session, league)
        chosen = stage_among(stages, stage or league.stage)
        return Pairings(
            summary_of(session, league),
            stages,
            round_of(session, league, chosen, round or chosen.round, now),
            may_score(session, league, viewer),
        )

    return await arena.database.read(read)


async def get_byes(
    arena: Arena, slug: str, viewer: Person | None, stage: int | None, round: int | None, id: str
) -> list[tuple[int, Bye]]:
    """Each with its stage. What is not given does not narrow them."""

    def read(session: Session) -> list[tuple[int, Bye]]:
        league = league_row(session, slug, viewer)
        return [
            (number, bye)
            for number in ([stage] if stage else range(1, league.stage + 1))
            for bye in byes_of(session, league, number, round)
            if id in ("", bye.id)
        ]

    return await arena.database.read(read)
