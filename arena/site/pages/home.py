"""The front page."""

from litestar import Response, get
from litestar.di import NamedDependency

from arena.service.browsing_leagues import list_leagues
from arena.service.browsing_matches import list_matches
from arena.service.context import Arena
from arena.site.rendering import page

_LEAGUES = 6
_MATCHES = 8


@get("/")
async def home(arena: NamedDependency[Arena]) -> Response[str]:
    return await _with_activity(arena, "home.html")


@get("/activity")
async def activity(arena: NamedDependency[Arena]) -> Response[str]:
    return await _with_activity(arena, "_activity.html")


async def _with_activity(arena: Arena, template: str) -> Response[str]:
    playing = await list_leagues(arena, status="playing", limit=_LEAGUES)
    leagues = playing.items or (await list_leagues(arena, limit=_LEAGUES)).items
    matches = await list_matches(arena, status="finished", limit=_MATCHES)
    return page(template, leagues=leagues, in_play=bool(playing.items), matches=matches.items)


ROUTES = [home, activity]
