"""Ladders, a player's rating on one, and the forms that open, join and leave them."""

from typing import Any

from litestar import Response, get, post
from litestar.params import FromPath, FromQuery
from msgspec import Struct

from arena.core.context import Arena
from arena.core.errors import Invalid, Refused, TooMany
from arena.core.person import Person
from arena.games import VARIANTS
from arena.ladders import entry, histories, practice, views
from arena.ladders.pages.rating_chart import chart_of
from arena.ladders.views import Who
from arena.site.access import accounts_only, asker, organisers_only
from arena.site.addresses import AnyRequest
from arena.site.form_pages import form_page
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


class _Practising(Struct):
    bot: str
    rival: str
    count: int = 1


@get("/ladders")
async def ladders_page(arena: TheArena) -> Response[str]:
    ladders = await views.list_ladders(arena)
    opened = {ladder.variant for ladder in ladders}
    unopened = [(name, variant_name(name)) for name in VARIANTS if name not in opened]
    return page("ladders/list.html", ladders=ladders, unopened=unopened)


@post("/ladders", guards=[organisers_only])
async def open_ladder(request: AnyRequest, arena: TheArena, viewer: Viewer) -> Response[Any]:
    address = await entry.open_ladder(arena, viewer, (await read_form(request, _Opening)).variant)
    return see_other(f"/ladders/{address}")


@get("/ladders/{variant:str}")
async def ladder_page(
    arena: TheArena,
    viewer: Viewer,
    variant: FromPath[str],
    who: FromQuery[Who] = "all",
    cursor: FromQuery[str] = "",
    season: FromQuery[int | None] = None,
) -> Response[Any]:
    return await _ladder_page(arena, viewer, variant, who, cursor, season)


@get("/ladders/{variant:str}/activity")
async def activity_fragment(
    arena: TheArena,
    viewer: Viewer,
    variant: FromPath[str],
    who: FromQuery[Who] = "all",
    cursor: FromQuery[str] = "",
    season: FromQuery[int | None] = None,
) -> Response[str]:
    context = await _activity(arena, viewer, variant, who, cursor, season)
    return page("ladders/_activity.html", **context)


@get("/ladders/{variant:str}/entrants/{player_id:str}")
async def entrant_page(
    arena: TheArena,
    viewer: Viewer,
    variant: FromPath[str],
    player_id: FromPath[str],
    cursor: FromQuery[str] = "",
    season: FromQuery[int | None] = None,
) -> Response[str]:
    asked: dict[str, Any] = {"viewer": viewer, "season": season}
    entrant = await histories.get_entrant(arena, variant, player_id, **asked)
    return page(
        "ladders/entrant.html",
        entrant=entrant,
        ladder=await views.get_ladder(arena, variant, **asked),
        chart=chart_of(entrant.chart),
        history=await histories.get_history(arena, variant, player_id, cursor, _CHANGES, **asked),
        cursor=cursor,
    )


@post("/ladders/{variant:str}/practice", guards=[accounts_only])
async def practise(request: AnyRequest, arena: TheArena, variant: FromPath[str]) -> Response[Any]:
    form = await read_form(request, _Practising)
    try:
        await practice.practise(arena, asker(), variant, form.bot, form.rival, form.count)
    except (Invalid, Refused, TooMany) as error:
        return await _ladder_page(arena, asker(), variant, error=error, asked=form)
    return see_other(f"/ladders/{variant}#practice")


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


async def _ladder_page(
    arena: Arena,
    viewer: Person | None,
    address: str,
    who: Who = "all",
    cursor: str = "",
    season: int | None = None,
    error: Exception | None = None,
    asked: _Practising | None = None,
) -> Response[Any]:
    classroom = await practice.get_classroom(arena, address, viewer)
    if classroom is not None and not classroom.has_ladder:
        return form_page("ladders/unopened.html", error, classroom=classroom, address=address)
    context = await _activity(arena, viewer, address, who, cursor, season)
    own = await views.ratings_of_player(arena, viewer.id) if viewer else []
    may_enrol = not context["ladder"].closed and (classroom is None or classroom.i_belong)
    return form_page(
        "ladders/ladder.html",
        error,
        own=next((rated for rated in own if rated.ladder == address), None),
        enrolments=await views.enrolments_of(arena, viewer, address) if may_enrol else [],
        seasons=await views.list_seasons(arena, address, viewer=viewer),
        daily_limit=arena.settings.ladder_daily_limit,
        classroom=classroom,
        asked=asked,
        **context,
    )


async def _activity(
    arena: Arena, viewer: Person | None, address: str, who: Who, cursor: str, season: int | None
) -> dict[str, Any]:
    asked: dict[str, Any] = {"viewer": viewer, "season": season}
    return {
        "ladder": await views.get_ladder(arena, address, **asked),
        "standings": await views.get_standings(arena, address, who, cursor, **asked),
        "matches": (await views.rated_matches(arena, address, limit=_MATCHES, **asked)).items,
        "who": who,
        "cursor": cursor,
    }
