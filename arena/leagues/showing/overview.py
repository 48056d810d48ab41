"""A stage as everybody who may see its league sees it, and what is one viewer's own."""

from collections.abc import Callable, Collection
from functools import partial
from typing import Generic, TypeVar, cast

from msgspec import Struct
from sqlmodel import Session, col, select

from arena.core.context import Arena
from arena.core.errors import NotFound
from arena.core.person import Person
from arena.leagues.access import entrant_row, entrants_of, league_row, may_organise
from arena.leagues.browsing import LeagueSummary, latest_matches, summary_of
from arena.leagues.entrants.browsing import EntrantSummary, summarise_entrants
from arena.leagues.fixtures.browsing import FixtureSummary, summarise_fixtures
from arena.leagues.queries import Lineup, lineup_of, lineups, seen_lineups_in
from arena.leagues.showing.bracket import Tree, tree_of
from arena.leagues.showing.finding import Listed, plain
from arena.leagues.showing.sharing import Glimpse, glimpse_for, glimpse_of, shared
from arena.leagues.stages.browsing import (
    LeagueStanding,
    StageSummary,
    StageTables,
    bracket_of,
    byes_of,
    ranking_of,
    stages_of,
    tables_of,
)
from arena.matches.browsing import MatchSummary
from arena.store.tables import EntrantRow, FixtureRow, LeagueRow

_READ_AFRESH_UP_TO = 32
"""Entrants."""


class Outline(Struct, frozen=True):
    """What frames a page that shows no stage's results."""

    league: LeagueSummary
    stages: list[StageSummary]
    stage: StageSummary
    entrants: list[Listed]

    @property
    def has_ranking(self) -> bool:
        """One that is more than its only table."""
        return len(self.stages) > 1 or self.stage.groups > 1 or self.stage.best_of is not None

    @property
    def podium(self) -> dict[int, list[str]]:
        """Names by place, once it is over. A league that everybody left has no champion."""
        steps = {n: [each.name for each in self.entrants if each.place == n] for n in (1, 2, 3)}
        is_won = self.league.phase == "finished" and any(
            each.status == "entered" for each in self.entrants
        )
        return {place: names for place, names in steps.items() if names and is_won}


class Overview(Outline, frozen=True):
    tables: StageTables
    tree: Tree
    byes: list[str]
    """Who sits out the stage's current round."""
    latest: list[MatchSummary]


Seen = TypeVar("Seen", bound=Outline, covariant=True)


class Visit(Struct, Generic[Seen], frozen=True):
    overview: Seen
    own: list[EntrantSummary]
    i_organise: bool
    lasts_ms: int
    """Asking again sooner may give the same overview."""


async def visit_league(
    arena: Arena, slug: str, viewer: Person | None, stage: int | None = None
) -> Visit[Overview]:
    """By default at the stage in play."""
    return await _visit(arena, slug, viewer, stage, partial(overview_of, arena))


async def visit_outline(
    arena: Arena, slug: str, viewer: Person | None, stage: int | None = None
) -> Visit[Outline]:
    def read(session: Session, league: LeagueRow, number: int | None) -> Outline:
        return _outline_of(session, league, number, seen_lineups_in(session, league.id).values())

    return await _visit(arena, slug, viewer, stage, read)


async def _visit(
    arena: Arena,
    slug: str,
    viewer: Person | None,
    stage: int | None,
    read_afresh: Callable[[Session, LeagueRow, int | None], Seen],
) -> Visit[Seen]:
    def look(session: Session) -> tuple[Glimpse, Seen | None, list[EntrantSummary], bool]:
        league = league_row(session, slug, viewer)
        glimpse = glimpse_of(session, league)
        is_small = glimpse.entrants <= _READ_AFRESH_UP_TO
        seen = read_afresh(session, league, stage) if is_small else None
        organises = may_organise(league, viewer) and league.organiser_id is not None
        return glimpse, seen, _own(session, league, viewer), organises

    async def read() -> Overview:
        return await arena.database.read(
            lambda session: overview_of(arena, session, league_row(session, slug, viewer), stage)
        )

    glimpse, seen, own, organises = await arena.database.read(look)
    if seen is not None:
        return Visit(seen, own, organises, 0)
    overview = await shared(arena, glimpse, ("overview", stage or glimpse.stage), read)
    return Visit(cast(Seen, overview), own, organises, glimpse.lasts_ms)


def overview_of(arena: Arena, session: Session, league: LeagueRow, number: int | None) -> Overview:
    everybody = seen_lineups_in(session, league.id).values()
    outline = _outline_of(session, league, number, everybody)
    stage = outline.stage
    return Overview(
        *(outline.league, outline.stages, stage, outline.entrants),
        tables_of(session, league, stage.number, everybody),
        tree_of(bracket_of(session, league, stage.number) if league.stage else []),
        [bye.name for bye in byes_of(session, league, stage.number, stage.round)],
        latest_matches(arena, session, league),
    )


def _outline_of(
    session: Session, league: LeagueRow, number: int | None, everybody: Collection[Lineup]
) -> Outline:
    stages = stages_of(session, league)
    listed = [
        _listed(lineup)
        for lineup in everybody
        if lineup.entrant.status in ("entered", "withdrawn", "annulled")
    ]
    stage = stage_among(stages, number or league.stage)
    return Outline(summary_of(session, league), stages, stage, listed)


def stage_among(stages: list[StageSummary], number: int) -> StageSummary:
    """Before the start, when the number is 0, the first."""
    if number > len(stages):
        raise NotFound("this league has no such stage")
    return stages[max(number, 1) - 1]


async def get_ranking(arena: Arena, slug: str, viewer: Person | None) -> list[LeagueStanding]:
    async def read() -> list[LeagueStanding]:
        return await arena.database.read(lambda s: ranking_of(s, league_row(s, slug, viewer)))

    glimpse = await glimpse_for(arena, slug, viewer)
    is_small = glimpse.entrants <= _READ_AFRESH_UP_TO
    return await (read() if is_small else shared(arena, glimpse, "ranking", read))


async def get_entrant(arena: Arena, slug: str, viewer: Person | None, id: str) -> EntrantSummary:
    def read(session: Session) -> EntrantSummary:
        league = league_row(session, slug, viewer)
        lineup = lineup_of(session, entrant_row(session, league, id).id)
        if not (seen := summarise_entrants(session, league, [lineup], viewer)):
            raise NotFound("this league has no such entrant")
        return seen[0]

    return await arena.database.read(read)


async def fixtures_numbered(
    arena: Arena, slug: str, viewer: Person | None, numbers: Collection[int]
) -> dict[int, FixtureSummary]:
    now = arena.clock.now_ms()

    def read(session: Session) -> list[FixtureSummary]:
        of_league = FixtureRow.league_id == league_row(session, slug, viewer).id
        rows = select(FixtureRow).where(of_league, col(FixtureRow.number).in_(numbers))
        return summarise_fixtures(session, session.exec(rows).all(), now)

    return {each.number: each for each in await arena.database.read(read)} if numbers else {}


def _own(session: Session, league: LeagueRow, viewer: Person | None) -> list[EntrantSummary]:
    if viewer is None:
        return []
    keys = entrants_of(viewer).where(EntrantRow.league_id == league.id)
    own = lineups(session, col(EntrantRow.id).in_([row.id for row in session.exec(keys)]))
    return summarise_entrants(session, league, own.values(), viewer) if own else []


def _listed(lineup: Lineup) -> Listed:
    row, players = lineup.entrant, lineup.distinct_players
    return Listed(
        row.public_id,
        lineup.name,
        row.status,
        row.one_owner,
        is_bot=all(player.kind != "person" for player in players),
        checked_in=row.checked_in,
        place=row.place,
        known_by=plain(" ".join([lineup.name, *(player.name for player in players)])),
    )
