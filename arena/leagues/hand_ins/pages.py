"""An entrant's page for handing in, and the organiser's list."""

from typing import Any

from litestar import Response, get, post
from litestar.params import FromPath

from arena.core.context import Arena
from arena.leagues.browsing import get_summary
from arena.leagues.hand_ins import handing_in
from arena.leagues.hand_ins.api import FORM_BYTES, may_hand_in
from arena.leagues.hand_ins.handing_in import MAX_BYTES, MAX_MIB
from arena.leagues.hand_ins.queries import list_hand_ins
from arena.leagues.pages.forms import its_organiser_only
from arena.leagues.publishing.taking_back import take_back
from arena.leagues.terms import organised_terms
from arena.site.access import asker
from arena.site.addresses import AnyRequest, site_url
from arena.site.errors import REFUSALS
from arena.site.form_pages import form_page
from arena.site.forms import see_other, typed_in, uploaded
from arena.site.handlers import TheArena
from arena.site.local_times import from_field


@get("/leagues/{slug:str}/hand-in")
async def hand_in_page(arena: TheArena, slug: FromPath[str]) -> Response[Any]:
    return await _hand_in_page(arena, slug)


@post("/leagues/{slug:str}/hand-in", request_max_body_size=MAX_BYTES + FORM_BYTES)
async def hand_in(request: AnyRequest, arena: TheArena, slug: FromPath[str]) -> Response[Any]:
    try:
        # Not as a guard, so that a refusal is shown beside the hand-in that still stands.
        await may_hand_in(request, request.route_handler)
        await handing_in.hand_in(arena, asker(), slug, await uploaded(request))
    except REFUSALS as error:
        return await _hand_in_page(arena, slug, error)
    return see_other(f"/leagues/{slug}/hand-in")


@get("/leagues/{slug:str}/hand-ins", guards=[its_organiser_only])
async def list_page(request: AnyRequest, arena: TheArena, slug: FromPath[str]) -> Response[Any]:
    return await _list_page(request, arena, slug)


@post("/leagues/{slug:str}/hand-ins", guards=[its_organiser_only])
async def set_deadline(request: AnyRequest, arena: TheArena, slug: FromPath[str]) -> Response[Any]:
    typed = (await typed_in(request)).get("deadline", "")
    try:
        zone = (await organised_terms(arena, asker(), slug)).timezone
        await handing_in.set_deadline(arena, asker(), slug, from_field(typed, zone))
    except REFUSALS as error:
        return await _list_page(request, arena, slug, typed, error)
    return see_other(f"/leagues/{slug}/hand-ins")


@post("/leagues/{slug:str}/unpublish")
async def unpublish(arena: TheArena, slug: FromPath[str]) -> Response[Any]:
    await take_back(arena, asker(), slug)
    return see_other(f"/leagues/{slug}/manage")


async def _hand_in_page(arena: Arena, slug: str, error: Exception | None = None) -> Response[Any]:
    hand_ins = await list_hand_ins(arena, slug, asker())
    return form_page(
        "leagues/hand_ins/hand_in.html",
        error,
        league=await get_summary(arena, slug, asker()),
        hand_ins=hand_ins,
        own=next((each for each in hand_ins.entrants if each.is_mine), None),
        max_mib=MAX_MIB,
    )


async def _list_page(
    request: AnyRequest, arena: Arena, slug: str, typed: str = "", error: Exception | None = None
) -> Response[Any]:
    return form_page(
        "leagues/hand_ins/list.html",
        error,
        league=await get_summary(arena, slug, asker()),
        hand_ins=await list_hand_ins(arena, slug, asker()),
        typed=typed,
        site_url=site_url(request),
    )
