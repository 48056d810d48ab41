"""Ladders, a player's rating on one, and the forms that open, join and leave them."""

from typing import Any

from litestar import Response, get, post
from litestar.params import FromPath, FromQuery
from msgspec import Struct

from arena.core.context import Arena
from arena.games import VARIANTS, get_variant
from arena.ladders import entry, views
from arena.ladders.pages.rating_chart import chart_of
from arena.ladders.views import Who
from arena.site.access import accounts_only, organisers_only
from arena.site.addresses import AnyRequest
from arena.site.forms import local_path, read_form, see_other
from arena.site.handlers import TheArena, Viewer
from arena.site.rendering import page
from arena.site.wording import variant_name

_MATCHES = 8
_CHANGES = 10


class _Opening(Struct):
    variant: str


class _Enrolling(Struct):
    enrolled: bool
    back: str = ""


@get("/ladders")
async def ladders_page(arena: TheArena) -> Response[str]:
    ladders = await views.list_ladders(arena)
    opened = {ladder.variant for ladder in ladders}
    unopened = [(name, variant_name(name)) for name in VARIANTS if name not in opened]
    return page("ladders/list.html", ladders=ladders, unopened=unopened)


@post("/ladders", guards=[organisers_only])
async def open_ladder(request: AnyRequest, arena: TheArena, viewer: Viewer) -> Response[Any]:
    variant = get_variant((await read_form(request, _Opening)).variant).name
    await entry.open_ladder(arena, viewer, variant)
    return see_other(f"/ladders/{variant}")


@get("/ladders/{variant:str}")
async def ladder_page(
    arena: TheArena,
    viewer: Viewer,
    variant: FromPath[str],
    who: FromQuery[Who] = "all",
    cursor: FromQuery[str] = "",
) -> Response[str]:
    context = await _activity(arena, variant, who, cursor)
    own = await views.ratings_of_player(arena, viewer.id) if viewer else []
    enrolments = await views.enrolments_of(arena, viewer)
    return page(
        "ladders/ladder.html",
        own=next((rated for rated in own if rated.variant == variant), None),
        enrolments=[each for each in enrolments if each.variant == variant],
        daily_limit=arena.settings.ladder_daily_limit,
        **context,
    )


@get("/ladders/{variant:str}/activity")
async def activity_fragment(
    arena: TheArena,
    variant: FromPath[str],
    who: FromQuery[Who] = "all",
    cursor: FromQuery[str] = "",
) -> Response[str]:
    return page("ladders/_activity.html", **await _activity(arena, variant, who, cursor))


@get("/ladders/{variant:str}/entrants/{player_id:str}")
async def entrant_page(
    arena: TheArena, variant: FromPath[str], player_id: FromPath[str], cursor: FromQuery[str] = ""
) -> Response[str]:
    entrant = await views.get_entrant(arena, variant, player_id)
    return page(
        "ladders/entrant.html",
        entrant=entrant,
        chart=chart_of(entrant.chart),
        history=await views.get_history(arena, variant, player_id, cursor, _CHANGES),
        cursor=cursor,
    )


@post("/ladders/{variant:str}/entrants/{player_id:str}", guards=[accounts_only])
async def enrol(
    request: AnyRequest,
    arena: TheArena,
    viewer: Viewer,
    variant: FromPath[str],
    player_id: FromPath[str],
) -> Response[Any]:
    form = await read_form(request, _Enrolling)
    await entry.set_enrolled(arena, viewer, variant, player_id, form.enrolled)
    return see_other(local_path(form.back, f"/ladders/{variant}"))


async def _activity(arena: Arena, variant: str, who: Who, cursor: str) -> dict[str, Any]:
    return {
        "ladder": await views.get_ladder(arena, variant),
        "standings": await views.get_standings(arena, variant, who, cursor),
        "matches": (await views.rated_matches(arena, variant, limit=_MATCHES)).items,
        "who": who,
        "cursor": cursor,
    }
