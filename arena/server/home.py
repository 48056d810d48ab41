"""The front page."""

from typing import Any

from litestar import Response, get

from arena.core.context import Arena
from arena.ladders.views import list_ladders
from arena.leagues.browsing import list_leagues
from arena.matches.browsing import list_matches
from arena.site.handlers import TheArena, Viewer
from arena.site.rendering import page
from arena.tables.resuming import open_tables
from arena.tables.views import last_choices

_LEAGUES = 6
_MATCHES = 8
_LIVE_MATCHES = 4


@get("/")
async def home(arena: TheArena, viewer: Viewer) -> Response[str]:
    choices = await last_choices(arena, viewer)
    tables = await open_tables(arena, viewer)
    return await _with_activity(arena, "server/home.html", choices=choices, tables=tables)


@get("/activity")
async def activity(arena: TheArena) -> Response[str]:
    return await _with_activity(arena, "server/_activity.html")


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
