"""The front page."""

from typing import Any

from litestar import Response, get
from litestar.di import NamedDependency

from arena.service.browsing_leagues import list_leagues
from arena.service.browsing_matches import list_matches
from arena.service.context import Arena
from arena.service.ladder_views import list_ladders
from arena.service.person import Person
from arena.service.table_resuming import open_tables
from arena.service.table_views import last_choices
from arena.site.rendering import page

_LEAGUES = 6
_MATCHES = 8
_LIVE_MATCHES = 4


@get("/")
async def home(
    arena: NamedDependency[Arena], viewer: NamedDependency[Person | None]
) -> Response[str]:
    choices = await last_choices(arena, viewer)
    tables = await open_tables(arena, viewer)
    return await _with_activity(arena, "home.html", choices=choices, tables=tables)


@get("/activity")
async def activity(arena: NamedDependency[Arena]) -> Response[str]:
    return await _with_activity(arena, "_activity.html")


async def _with_activity(arena: Arena, template: str, **context: Any) -> Response[str]:
    playing = await list_leagues(arena, status="playing", limit=_LEAGUES)
    leagues = playing.items or (await list_leagues(arena, limit=_LEAGUES)).items
    matches = await list_matches(arena, status="finished", limit=_MATCHES)
    live = await list_matches(arena, status="playing", limit=_LIVE_MATCHES)
    return page(
        template,
        leagues=leagues,
        in_play=bool(playing.items),
        matches=matches.items,
        live_matches=live.items,
        ladders=await list_ladders(arena),
        **context,
    )


ROUTES = [home, activity]
