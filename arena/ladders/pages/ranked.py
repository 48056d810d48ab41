"""Asking for a ranked match, and waiting for it."""

from typing import Any

from litestar import Response, get, post
from msgspec import Struct

from arena.core.context import Arena
from arena.core.person import Person
from arena.ladders import search as ladder_search
from arena.ladders.search import Search
from arena.ladders.views import list_ladders
from arena.site.addresses import AnyRequest
from arena.site.form_pages import form_page
from arena.site.forms import read_form, see_other
from arena.site.handlers import TheArena, Viewer


class _Asking(Struct):
    variant: str


@get("/ranked")
async def ranked_page(arena: TheArena, viewer: Viewer) -> Response[Any]:
    search = await _search_of(arena, viewer)
    if search.status == "playing":
        return see_other(_next_page(search))
    if search.status == "waiting":
        return form_page("ladders/waiting.html", search=search)
    return form_page("ladders/choose.html", ladders=await list_ladders(arena))


@get("/ranked/status")
async def status_fragment(arena: TheArena, viewer: Viewer) -> Response[Any]:
    search = await _search_of(arena, viewer)
    return form_page("ladders/_search.html", search=search, next_page=_next_page(search))


@post("/ranked")
async def start(request: AnyRequest, arena: TheArena, viewer: Viewer) -> Response[Any]:
    if viewer is None or viewer.is_guest:
        return see_other("/ranked")
    variant = (await read_form(request, _Asking)).variant
    return see_other(_next_page(await ladder_search.start_search(arena, viewer, variant)))


@post("/ranked/away", status_code=204)
async def step_away(arena: TheArena, viewer: Viewer) -> None:
    await ladder_search.pause_search(arena, viewer)


@post("/ranked/cancel")
async def cancel(arena: TheArena, viewer: Viewer) -> Response[Any]:
    return see_other(_next_page(await ladder_search.cancel_search(arena, viewer)))


async def _search_of(arena: Arena, viewer: Person | None) -> Search:
    if viewer is None or viewer.is_guest:
        return Search(status="idle")
    return await ladder_search.keep_searching(arena, viewer)


def _next_page(search: Search) -> str:
    return f"/tables/{search.table_id}" if search.status == "playing" else "/ranked"
