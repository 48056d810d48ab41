"""The one page on which a table's scores are reported, entered and corrected."""

from typing import Any

from litestar import Response, get, post
from litestar.params import FromPath, FromQuery

from arena.competition.room_scores import Score
from arena.core.context import Arena
from arena.core.errors import Invalid
from arena.leagues.browsing import get_summary
from arena.leagues.fixtures.browsing import get_fixture
from arena.leagues.pages.forms import its_organiser_only
from arena.leagues.pages.rulings import what_follows_page
from arena.leagues.pages.terms_form import Fields
from arena.leagues.room import scores
from arena.leagues.room.score_sheet import get_score_sheet
from arena.leagues.room.switching import choose_cards
from arena.leagues.stages.amending import Unconfirmed
from arena.site.access import asker, somebody
from arena.site.addresses import AnyRequest
from arena.site.errors import REFUSALS
from arena.site.form_pages import form_page
from arena.site.forms import see_other, typed_in
from arena.site.handlers import TheArena

_MOST_SIDES = 3


@get("/leagues/{slug:str}/fixtures/{number:int}/score")
async def score_page(
    arena: TheArena, slug: FromPath[str], number: FromPath[int], saved: FromQuery[int | None] = None
) -> Response[Any]:
    return await _page(arena, slug, number, {}, saved=saved)


@post("/leagues/{slug:str}/fixtures/{number:int}/score")
async def send_score(
    request: AnyRequest, arena: TheArena, slug: FromPath[str], number: FromPath[int]
) -> Response[Any]:
    person, fixtures = somebody(), f"/leagues/{slug}/fixtures"
    await get_score_sheet(arena, person, slug, number)
    fields = await typed_in(request)
    try:
        match, change = _number(fields.get("match", "")), fields.get("change")
        if change:
            score = None if change == "remove" else _score(fields)
            confirm = fields.get("confirm")
            await scores.correct_score(arena, person, slug, number, match, score, confirm)
            return see_other(f"{fixtures}/{number}/score")
        await scores.send_score(arena, person, slug, number, match, _score(fields))
    except Unconfirmed as error:
        return what_follows_page(request, await get_summary(arena, slug, person), fields, error)
    except REFUSALS as error:
        return await _page(arena, slug, number, fields, error)
    sheet = await get_score_sheet(arena, person, slug, number)
    if sheet.role != "player":
        return see_other(f"{fixtures}/{sheet.next_awaited or number}/score?saved={number}")
    league = await get_summary(arena, slug, person)
    return see_other(f"{fixtures}/{number}" if league.schedule else f"/leagues/{slug}/evening")


@post("/leagues/{slug:str}/fixtures/{number:int}/cards", guards=[its_organiser_only])
async def switch_cards(
    request: AnyRequest, arena: TheArena, slug: FromPath[str], number: FromPath[int]
) -> Response[Any]:
    real_cards = (await typed_in(request)).get("real_cards") == "1"
    try:
        await choose_cards(arena, asker(), slug, real_cards, number)
    except REFUSALS as error:
        return await _page(arena, slug, number, {}, error)
    return see_other(f"/leagues/{slug}/fixtures/{number}/score")


async def _page(
    arena: Arena,
    slug: str,
    number: int,
    typed: Fields,
    error: Exception | None = None,
    saved: int | None = None,
) -> Response[Any]:
    person = somebody()
    sheet = await get_score_sheet(arena, person, slug, number)
    seen = await get_fixture(arena, slug, number, person)
    return form_page(
        "leagues/room/score.html",
        error,
        sheet=sheet,
        seen=seen,
        fixture=seen.fixture,
        league=seen.league,
        typed=typed,
        saved=(await get_fixture(arena, slug, saved, person)).fixture if saved else None,
    )


def _score(fields: Fields) -> Score:
    keys = (f"score{side}" for side in range(_MOST_SIDES))
    return Score([_number(fields[key]) for key in keys if key in fields], "stopped" in fields)


def _number(text: str) -> int:
    if not ((text := text.strip()).isascii() and text.isdigit() and len(text) < 9):
        raise Invalid("give a whole number")
    return int(text)
