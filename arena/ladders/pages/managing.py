"""An organiser closes a ladder, ends its seasons, and reads a class's faults."""

from typing import Any

from litestar import Response, get, post
from litestar.params import FromPath, FromQuery
from msgspec import Struct

from arena.core.context import Arena
from arena.core.errors import Invalid, Refused
from arena.ladders import entry, faults, practice, seasons, views
from arena.ladders.seasons import SeasonPlan
from arena.site.access import asker, organisers_only
from arena.site.addresses import AnyRequest
from arena.site.form_pages import form_page
from arena.site.forms import read_form, see_other
from arena.site.handlers import TheArena
from arena.site.local_times import from_field, zone_names

_LADDER = "/ladders/{variant:str}"


class _Planning(Struct):
    first_end: str = ""
    every_months: int | None = None
    timezone: str = "UTC"
    drop: bool = False


@get(_LADDER + "/manage", guards=[organisers_only])
async def manage_page(arena: TheArena, variant: FromPath[str]) -> Response[Any]:
    return await _managing(arena, variant)


@post(_LADDER + "/close", guards=[organisers_only])
async def close(arena: TheArena, variant: FromPath[str]) -> Response[Any]:
    await entry.close_ladder(arena, asker(), variant)
    return see_other(f"/ladders/{variant}")


@post(_LADDER + "/seasons/{number:int}/end", guards=[organisers_only])
async def end_season(
    arena: TheArena, variant: FromPath[str], number: FromPath[int]
) -> Response[Any]:
    try:
        await seasons.end_season(arena, asker(), variant, number)
    except Refused as error:
        return await _managing(arena, variant, error)
    return see_other(f"/ladders/{variant}?season={number}")


@post(_LADDER + "/season-plan", guards=[organisers_only])
async def plan(request: AnyRequest, arena: TheArena, variant: FromPath[str]) -> Response[Any]:
    form, chosen = await read_form(request, _Planning), None
    try:
        if not form.drop:
            first_end = from_field(form.first_end, form.timezone)
            chosen = SeasonPlan(first_end, form.every_months, form.timezone)
        await seasons.plan_seasons(arena, asker(), variant, chosen)
    except Invalid as error:
        return await _managing(arena, variant, error, form)
    return see_other(f"/ladders/{variant}/manage")


@get(_LADDER + "/faults", guards=[organisers_only])
async def faults_page(
    arena: TheArena, variant: FromPath[str], bot: FromQuery[str] = "", cursor: FromQuery[str] = ""
) -> Response[Any]:
    return form_page(
        "ladders/faults.html",
        bots=await faults.class_bots(arena, asker(), variant),
        faults=await faults.class_faults(arena, asker(), variant, bot, cursor),
        classroom=await practice.get_classroom(arena, variant, asker()),
        address=variant,
        bot=bot,
        cursor=cursor,
    )


async def _managing(
    arena: Arena, address: str, error: Exception | None = None, typed: _Planning | None = None
) -> Response[Any]:
    return form_page(
        "ladders/manage.html",
        error,
        ladder=await views.get_managed_ladder(arena, address, asker()),
        classroom=await practice.get_classroom(arena, address, asker()),
        zones=zone_names(),
        typed=typed,
    )
