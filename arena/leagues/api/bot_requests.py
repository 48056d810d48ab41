"""Organisers' requests for other people's bots."""

from litestar import delete, get, post
from litestar.params import FromPath

from arena.leagues.api.setup import CHANGING
from arena.leagues.entrants import bot_requests
from arena.leagues.entrants.bot_requests import BotRequest
from arena.site.access import asker
from arena.site.handlers import TheArena


@get("/me/bot-requests", **CHANGING)
async def list_bot_requests(arena: TheArena) -> list[BotRequest]:
    """The leagues that want a bot of yours, with their terms."""
    return await bot_requests.list_requests(arena, asker())


@post("/bot-requests/{id:str}/agree", status_code=204, **CHANGING)
async def agree_to_bot_request(arena: TheArena, id: FromPath[str]) -> None:
    """Let your bot play, on the terms that were listed with this id."""
    await bot_requests.agree(arena, asker(), id)


@post("/bot-requests/{id:str}/decline", status_code=204, **CHANGING)
async def decline_bot_request(arena: TheArena, id: FromPath[str]) -> None:
    """Tell the organiser that your bot will not play."""
    await bot_requests.decline(arena, asker(), id)


@delete("/bot-requests/{id:str}", **CHANGING)
async def take_back_bot_request(arena: TheArena, id: FromPath[str]) -> None:
    """For the organiser: take back a request for a substitute."""
    await bot_requests.take_back(arena, asker(), id)
