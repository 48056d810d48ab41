"""The list of leagues, and a league's own page."""

from litestar import Response, get
from litestar.di import NamedDependency
from litestar.params import FromPath, FromQuery

from arena.service.browsing_leagues import get_league, list_leagues
from arena.service.context import Arena
from arena.site.rendering import page

_PER_PAGE = 24
_REFRESH_MS = 2000


@get("/leagues")
async def league_list(arena: NamedDependency[Arena], cursor: FromQuery[str] = "") -> Response[str]:
    leagues = await list_leagues(arena, cursor=cursor, limit=_PER_PAGE)
    return page("leagues/list.html", leagues=leagues, cursor=cursor)


@get("/leagues/{slug:str}")
async def league_page(arena: NamedDependency[Arena], slug: FromPath[str]) -> Response[str]:
    return await _with_league(arena, slug, "leagues/league.html")


@get("/leagues/{slug:str}/live")
async def league_fragment(arena: NamedDependency[Arena], slug: FromPath[str]) -> Response[str]:
    return await _with_league(arena, slug, "leagues/_league.html")


async def _with_league(arena: Arena, slug: str, template: str) -> Response[str]:
    league = await get_league(arena, slug)
    return page(
        template,
        league=league.summary,
        standings=league.standings,
        meetings={(meeting.entrant, meeting.rival): meeting for meeting in league.meetings},
        latest=league.latest,
        # The cross-table costs the square of the entrants, so a large league is asked for less.
        refresh_ms=max(_REFRESH_MS, len(league.standings) ** 2),
    )


ROUTES = [league_list, league_page, league_fragment]
