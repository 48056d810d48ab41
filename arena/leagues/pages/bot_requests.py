"""An owner answers organisers who want their bots."""

from typing import Any

from litestar import Response, get, post
from litestar.params import FromPath

from arena.core.context import Arena
from arena.leagues.entrants import bot_requests
from arena.site.access import asker
from arena.site.errors import REFUSALS
from arena.site.form_pages import form_page
from arena.site.forms import see_other
from arena.site.handlers import TheArena


@get("/bot-requests")
async def requests_page(arena: TheArena) -> Response[Any]:
    return await _requests_page(arena)


@post("/bot-requests/{request_id:str}/agree")
async def agree(arena: TheArena, request_id: FromPath[str]) -> Response[Any]:
    try:
        slug = await bot_requests.agree(arena, asker(), request_id)
    except REFUSALS as error:
        return await _requests_page(arena, error)
    return see_other(f"/leagues/{slug}")


@post("/bot-requests/{request_id:str}/decline")
async def decline(arena: TheArena, request_id: FromPath[str]) -> Response[Any]:
    try:
        await bot_requests.decline(arena, asker(), request_id)
    except REFUSALS as error:
        return await _requests_page(arena, error)
    return see_other("/bot-requests")


@post("/bot-requests/{request_id:str}/take-back")
async def take_back(arena: TheArena, request_id: FromPath[str]) -> Response[Any]:
    slug = await bot_requests.take_back(arena, asker(), request_id)
    return see_other(f"/leagues/{slug}/manage#entrants")


async def _requests_page(arena: Arena, error: Exception | None = None) -> Response[Any]:
    requests = await bot_requests.list_requests(arena, asker())
    return form_page("leagues/entrants/requests.html", error, requests=requests)
