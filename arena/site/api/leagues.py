"""Leagues and their standings."""

from litestar import get
from litestar.di import NamedDependency
from litestar.params import FromPath, FromQuery

from arena.competition.standings import Meeting, Standing
from arena.service import browsing_leagues
from arena.service.browsing_leagues import LeagueSummary
from arena.service.browsing_matches import Status
from arena.service.context import Arena
from arena.service.paging import DEFAULT_LIMIT, Page
from arena.site.api.conventions import Cursor, Limit, errors

_TAGS = ["leagues"]


@get("/leagues", tags=_TAGS, responses=errors())
async def list_leagues(
    arena: NamedDependency[Arena],
    status: FromQuery[Status | None] = None,
    cursor: Cursor = None,
    limit: Limit = DEFAULT_LIMIT,
) -> Page[LeagueSummary]:
    """Leagues, the newest first."""
    return await browsing_leagues.list_leagues(arena, status=status, cursor=cursor, limit=limit)


@get("/leagues/{slug:str}", tags=_TAGS, responses=errors(404))
async def get_league(arena: NamedDependency[Arena], slug: FromPath[str]) -> LeagueSummary:
    """A league's terms and progress."""
    return (await browsing_leagues.get_league(arena, slug)).summary


@get("/leagues/{slug:str}/standings", tags=_TAGS, responses=errors(404))
async def get_standings(arena: NamedDependency[Arena], slug: FromPath[str]) -> list[Standing]:
    """The league's table, best first."""
    return (await browsing_leagues.get_league(arena, slug)).standings


@get("/leagues/{slug:str}/meetings", tags=_TAGS, responses=errors(404))
async def get_meetings(arena: NamedDependency[Arena], slug: FromPath[str]) -> list[Meeting]:
    """The cross-table: each entrant's results against each rival that it has met."""
    return (await browsing_leagues.get_league(arena, slug)).meetings


ROUTES = [list_leagues, get_league, get_standings, get_meetings]
