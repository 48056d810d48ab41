"""Opening a room, finding one by its code, and the forms of its lobby."""

import re
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from litestar import Response, get, post
from litestar.params import FromPath, FromQuery
from msgspec import Struct, structs

from arena.accounts.names import MAX_NAME_LENGTH
from arena.accounts.pages.identity import person_or_new_guest
from arena.accounts.signing_up import rename_guest
from arena.core import house
from arena.core.context import Arena
from arena.core.habits import habits_of
from arena.core.person import Person
from arena.games import get_variant
from arena.site.addresses import AnyRequest, client_address
from arena.site.errors import REFUSALS, as_refusal, sentence_of
from arena.site.forms import read_form, see_other, typed_in
from arena.site.handlers import TheArena, Viewer
from arena.site.rendering import page
from arena.tables import changes
from arena.tables.opening import CODE_ALPHABET, checked_terms, find_room, open_room
from arena.tables.pages.lobby import places_at, terms_fields
from arena.tables.pages.tables import at_table, to_table
from arena.tables.pages.variant_form import chosen_terms
from arena.tables.views import TableTerms, get_table

_FIRST_VARIANT = habits_of().first_variant
_FIRST_TURN_SECONDS = 60
_ENTRANT_CODE = re.compile(f"[{CODE_ALPHABET}]{{8}}")


class _RoomForm(Struct):
    """Beside the fields of the variant."""

    turn_seconds: int | None = None
    listed: bool = False
    name: str = ""


class _SeatForm(Struct):
    seat: int
    name: str = ""


class _AskingForm(Struct):
    name: str = ""


class _DoorForm(Struct):
    player: str
    let_in: bool = False


class _ListedForm(Struct):
    listed: bool


@get("/rooms/new")
async def new_room(variant: FromQuery[str] = _FIRST_VARIANT) -> Response[Any]:
    return _room_form(_first_terms(variant))


@post("/rooms/new")
async def create_room(request: AnyRequest, arena: TheArena) -> Response[Any]:
    terms, name = _first_terms(_FIRST_VARIANT), ""
    try:
        name = (await read_form(request, _RoomForm)).name
        terms = await _posted_terms(request)
        host = await _named_person(request, arena, name)
        return to_table(await open_room(arena, host, terms, client_address(request)))
    except REFUSALS as error:
        return as_refusal(_room_form(terms, name, sentence_of(error)), error)


@get("/join")
async def join(request: AnyRequest, arena: TheArena, code: FromQuery[str] = "") -> Response[Any]:
    if not code.strip():
        return page("tables/rooms/join.html", code="", problem=None)
    return await _enter(request, arena, code)


@get("/r/{code:str}")
async def invitation(request: AnyRequest, arena: TheArena, code: FromPath[str]) -> Response[Any]:
    return await _enter(request, arena, code)


@post("/tables/{table_id:str}/sit")
async def sit(
    request: AnyRequest, arena: TheArena, viewer: Viewer, table_id: FromPath[str]
) -> Response[Any]:
    form = await read_form(request, _SeatForm)
    sitting = partial(changes.sit, seat=form.seat)
    return await _come_in(request, arena, viewer, table_id, form.name, sitting)


@post("/tables/{table_id:str}/ask")
async def ask_in(
    request: AnyRequest, arena: TheArena, viewer: Viewer, table_id: FromPath[str]
) -> Response[Any]:
    form = await read_form(request, _AskingForm)
    return await _come_in(request, arena, viewer, table_id, form.name, changes.ask_in)


@post("/tables/{table_id:str}/door")
async def answer_door(
    request: AnyRequest, arena: TheArena, viewer: Viewer, table_id: FromPath[str]
) -> Response[Any]:
    person, form = at_table(viewer), await read_form(request, _DoorForm)
    await changes.answer_door(arena, person, table_id, form.player, let_in=form.let_in)
    return to_table(table_id)


@post("/tables/{table_id:str}/free")
async def free(
    request: AnyRequest, arena: TheArena, viewer: Viewer, table_id: FromPath[str]
) -> Response[Any]:
    person, form = at_table(viewer), await read_form(request, _SeatForm)
    await changes.free_seat(arena, person, table_id, form.seat)
    return to_table(table_id)


@post("/tables/{table_id:str}/terms")
async def change_terms(
    request: AnyRequest, arena: TheArena, viewer: Viewer, table_id: FromPath[str]
) -> Response[Any]:
    await changes.change_terms(arena, at_table(viewer), table_id, await _posted_terms(request))
    return to_table(table_id)


@post("/tables/{table_id:str}/start")
async def start(
    request: AnyRequest, arena: TheArena, viewer: Viewer, table_id: FromPath[str]
) -> Response[Any]:
    """The lobby sends its terms too, and the ids of those whom it showed to be away."""
    person, form = at_table(viewer), await typed_in(request)
    terms = await _posted_terms(request) if "game" in form else None
    without = form.get("without", "").split()
    await changes.start(arena, person, table_id, terms, without)
    return to_table(table_id)


@post("/tables/{table_id:str}/room")
async def back_to_room(arena: TheArena, viewer: Viewer, table_id: FromPath[str]) -> Response[Any]:
    await changes.back_to_room(arena, at_table(viewer), table_id)
    return to_table(table_id)


@post("/tables/{table_id:str}/leave")
async def leave(arena: TheArena, viewer: Viewer, table_id: FromPath[str]) -> Response[Any]:
    await changes.leave(arena, at_table(viewer), table_id)
    return to_table(table_id)


@post("/tables/{table_id:str}/listed")
async def set_listed(
    request: AnyRequest, arena: TheArena, viewer: Viewer, table_id: FromPath[str]
) -> Response[Any]:
    person, form = at_table(viewer), await read_form(request, _ListedForm)
    await changes.set_listed(arena, person, table_id, form.listed)
    return to_table(table_id)


def _first_terms(variant_name: str) -> TableTerms:
    variant = get_variant(variant_name)
    return TableTerms(variant.name, house.default_level(variant), _FIRST_TURN_SECONDS)


def _room_form(terms: TableTerms, name: str = "", problem: str | None = None) -> Response[Any]:
    return page(
        "tables/rooms/new.html",
        fields=terms_fields(terms),
        name=name,
        max_name_length=MAX_NAME_LENGTH,
        problem=problem,
    )


async def _enter(request: AnyRequest, arena: Arena, typed: str) -> Response[Any]:
    try:
        return to_table(await find_room(arena, typed, client_address(request)))
    except REFUSALS as error:
        # Somebody with a tournament's card comes here too, since the home page asks for a code.
        if found := _ENTRANT_CODE.fullmatch(re.sub(r"[\W_]", "", typed.upper().split("/GO/")[-1])):
            return see_other(f"/go/{found[0]}")
        return as_refusal(
            page("tables/rooms/join.html", code=typed, problem=sentence_of(error)), error
        )


async def _come_in(
    request: AnyRequest,
    arena: Arena,
    viewer: Person | None,
    table_id: str,
    name: str,
    step: Callable[[Arena, Person, str], Awaitable[None]],
) -> Response[Any]:
    was_seated = (await get_table(arena, viewer, table_id)).my_seat is not None
    try:
        await step(arena, await _named_person(request, arena, name), table_id)
    except REFUSALS as error:
        if was_seated:
            raise
        # A newcomer's form leaves the table's page, so they get the seats again to choose from.
        table = await get_table(arena, viewer, table_id)
        again = page(
            "tables/rooms/not_seated.html",
            table=table,
            places=places_at(table),
            name=name,
            max_name_length=MAX_NAME_LENGTH,
            problem=sentence_of(error),
        )
        return as_refusal(again, error)
    return to_table(table_id)


async def _posted_terms(request: AnyRequest) -> TableTerms:
    form = await read_form(request, _RoomForm)
    terms = chosen_terms(await typed_in(request))
    return checked_terms(structs.replace(terms, turn_seconds=form.turn_seconds, listed=form.listed))


async def _named_person(request: AnyRequest, arena: Arena, name: str) -> Person:
    """The viewer or a new guest. A guest who gave a name goes by it from now on."""
    person = await person_or_new_guest(request, name.strip() or None)
    if person.is_guest and name.strip() not in ("", person.name):
        return await rename_guest(arena, person, name)
    return person
