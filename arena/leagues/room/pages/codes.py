"""Following an entrant's code, and the organiser's pages of codes and assistants."""

from typing import Any
from urllib.parse import urlsplit

from litestar import Response, get, post
from litestar.params import FromPath, FromQuery

from arena.accounts.pages import identity
from arena.core.context import Arena
from arena.core.errors import NotFound
from arena.core.person import Person
from arena.leagues.browsing import LeagueSummary, get_summary
from arena.leagues.evening.board import get_desk
from arena.leagues.pages.forms import its_organiser_only
from arena.leagues.room import assistants, codes
from arena.leagues.room.switching import choose_cards
from arena.protocol.transport import is_loopback
from arena.site.access import asker, somebody
from arena.site.addresses import AnyRequest, client_address, site_url
from arena.site.errors import REFUSALS
from arena.site.form_pages import form_page
from arena.site.forms import see_other, typed_in
from arena.site.handlers import TheArena
from arena.site.i18n import _
from arena.site.notices import Notice
from arena.site.viewer import current_viewer, refuse_suspended


@get("/go")
async def code_form() -> Response[Any]:
    return form_page("leagues/room/go.html", typed="")


@post("/go")
async def type_code(request: AnyRequest, arena: TheArena) -> Response[Any]:
    typed = (await typed_in(request)).get("code", "")
    try:
        holder = await codes.look_up(arena, typed, None, client_address(request))
    except REFUSALS as error:
        return form_page("leagues/room/go.html", error, typed=typed)
    return see_other(f"/go/{holder.code}")


@get("/go/{code:str}")
async def seats_page(request: AnyRequest, arena: TheArena, code: FromPath[str]) -> Response[Any]:
    return await _seats_page(request, arena, code)


@post("/go/{code:str}/{position:int}")
async def take_seat(
    request: AnyRequest, arena: TheArena, code: FromPath[str], position: FromPath[int]
) -> Response[Any]:
    refuse_suspended()
    address = client_address(request)
    try:
        if signed_in := await codes.take_seat(arena, code, position, current_viewer(), address):
            identity.enter_as_guest(request, signed_in)
    except NotFound as error:
        return form_page("leagues/room/go.html", error, typed=code)
    except REFUSALS as error:
        return await _seats_page(request, arena, code, error)
    holder = await codes.look_up(arena, code, current_viewer(), address)
    if not any(seat.position == position and seat.state == "mine" for seat in holder.seats):
        return see_other(f"/go/{holder.code}")
    return see_other(players_page(await get_summary(arena, holder.league.slug, somebody())))


@get("/leagues/{slug:str}/let-in")
async def let_in_page(arena: TheArena, slug: FromPath[str]) -> Response[Any]:
    return await _let_in_page(arena, slug)


@post("/leagues/{slug:str}/let-in/{entrant_id:str}/{position:int}")
async def let_in(
    arena: TheArena, slug: FromPath[str], entrant_id: FromPath[str], position: FromPath[int]
) -> Response[Any]:
    person = somebody()
    try:
        await codes.let_in(arena, person, slug, entrant_id, position)
    except REFUSALS as error:
        return await _let_in_page(arena, slug, error)
    return see_other(await _own_page(arena, slug, person))


@get("/leagues/{slug:str}/room")
async def room_page(arena: TheArena, slug: FromPath[str]) -> Response[Any]:
    return await _room_page(arena, slug)


@post("/leagues/{slug:str}/room", guards=[its_organiser_only])
async def change_room(request: AnyRequest, arena: TheArena, slug: FromPath[str]) -> Response[Any]:
    person, fields, place = asker(), await typed_in(request), "assistants"
    try:
        if "replace" in fields:
            await codes.replace_code(arena, person, slug, fields["replace"])
            place = f"code-{fields['replace']}"
        elif "real_cards" in fields:
            await choose_cards(arena, person, slug, fields["real_cards"] == "1")
            place = "cards"
        elif "remove" in fields:
            await assistants.remove_assistant(arena, person, slug, fields["remove"])
        else:
            await assistants.add_assistant(arena, person, slug, fields.get("assistant", ""))
    except REFUSALS as error:
        return await _room_page(arena, slug, error, fields.get("assistant", ""))
    return see_other(f"/leagues/{slug}/room#{place}")


@get("/leagues/{slug:str}/codes")
async def cards_to_print(
    request: AnyRequest, arena: TheArena, slug: FromPath[str], entrant: FromQuery[str] = ""
) -> Response[Any]:
    everybody = await codes.list_codes(arena, asker(), slug)
    host = urlsplit(site_url(request)).hostname or ""
    return form_page(
        "leagues/room/cards.html",
        league=await get_summary(arena, slug, asker()),
        codes=[each for each in everybody if each.code and entrant in ("", each.id)],
        site_url=site_url(request),
        is_local=is_loopback(host) or host in ("0.0.0.0", "::"),
    )


def players_page(league: LeagueSummary) -> str:
    return f"/leagues/{league.slug}{'' if league.schedule else '/evening'}"


async def askings_to_grant(arena: Arena, person: Person) -> list[Notice]:
    return [
        Notice(
            _("%(name)s wants to carry on from another phone.", name=asking.name),
            f"/leagues/{asking.league.slug}/let-in",
            _("Answer"),
            is_a_call=True,
        )
        for asking in await codes.askings_for(arena, person)
    ]


async def _own_page(arena: Arena, slug: str, person: Person) -> str:
    desk = await get_desk(arena, slug, person)
    if desk.i_score and person.id not in desk.board.by_player:
        return f"/leagues/{slug}/desk"
    return players_page(desk.board.room.league)


async def _seats_page(
    request: AnyRequest, arena: Arena, code: str, error: Exception | None = None
) -> Response[Any]:
    try:
        holder = await codes.look_up(arena, code, current_viewer(), client_address(request))
    except REFUSALS as wrong:
        return form_page("leagues/room/go.html", wrong, typed=code)
    return form_page("leagues/room/seats.html", error, holder=holder, league=holder.league)


async def _let_in_page(arena: Arena, slug: str, error: Exception | None = None) -> Response[Any]:
    league = await get_summary(arena, slug, somebody())
    return form_page(
        "leagues/room/let_in.html",
        error,
        league=league,
        askings=await codes.askings_for(arena, somebody(), slug),
        back=await _own_page(arena, slug, somebody()),
    )


async def _room_page(
    arena: Arena, slug: str, error: Exception | None = None, typed: str = ""
) -> Response[Any]:
    return form_page(
        "leagues/room/room.html",
        error,
        codes=await codes.list_codes(arena, asker(), slug),
        assistants=await assistants.list_assistants(arena, asker(), slug),
        league=await get_summary(arena, slug, asker()),
        typed=typed,
    )
