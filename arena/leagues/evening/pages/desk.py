"""The organiser's one page for the whole evening. Assistants see its tables and its clock."""

from typing import Any, Literal

from litestar import Response, get, post
from litestar.params import FromPath, FromQuery
from msgspec import Struct

from arena.competition.names import name_key
from arena.core.context import Arena
from arena.core.errors import Forbidden
from arena.leagues import rulings, setup
from arena.leagues.entrants.adding import Entry
from arena.leagues.evening import controls
from arena.leagues.evening.board import RoomTable, get_desk
from arena.leagues.evening.check_in import check_in, enter_late
from arena.leagues.pages.forms import its_organiser_only
from arena.leagues.pages.setup import member_in
from arena.leagues.pages.terms_form import Fields
from arena.site.access import asker, somebody
from arena.site.addresses import AnyRequest
from arena.site.errors import REFUSALS
from arena.site.form_pages import form_page
from arena.site.forms import read_form, see_other, typed_in
from arena.site.handlers import TheArena
from arena.site.i18n import _
from arena.site.rendering import page
from arena.times import moment

MORE_MINUTES = 5


class _Act(Struct):
    act: Literal[
        "check-in", "check-out", "all-in", "start", "time", "pause", "resume", "absent", "late"
    ]
    entrant: str = ""
    fixture: int | None = None
    side: list[int] = []


@get("/leagues/{slug:str}/desk")
async def desk_page(
    arena: TheArena, slug: FromPath[str], added: FromQuery[str] = ""
) -> Response[Any]:
    context = await _context(arena, slug)
    newcomer = next((each for each in context["by_name"] if each.id == added), None)
    return form_page("leagues/evening/desk.html", **context, typed={}, added=newcomer)


@get("/leagues/{slug:str}/desk/live")
async def desk_fragment(arena: TheArena, slug: FromPath[str]) -> Response[str]:
    return page("leagues/evening/_desk.html", **await _context(arena, slug))


@post("/leagues/{slug:str}/desk", guards=[its_organiser_only])
async def act_at_desk(request: AnyRequest, arena: TheArena, slug: FromPath[str]) -> Response[Any]:
    form, typed = await read_form(request, _Act), await typed_in(request)
    try:
        where = await _do(arena, slug, form, typed)
    except REFUSALS as error:
        return form_page(
            "leagues/evening/desk.html", error, **await _context(arena, slug), typed=typed
        )
    return see_other(f"/leagues/{slug}/desk{where}")


async def _do(arena: Arena, slug: str, form: _Act, typed: Fields) -> str:
    """Returns where on the desk to come back to."""
    signed = arena, asker(), slug
    match form.act:
        case "check-in" | "check-out":
            await check_in(*signed, [form.entrant], form.act == "check-in")
        case "all-in":
            entrants = (await get_desk(arena, slug, asker())).board.entrants
            await check_in(
                *signed, [each.id for each in entrants if each.status == "entered"], True
            )
        case "start":
            await setup.start_league(*signed)
        case "time":
            await controls.give_time(*signed, MORE_MINUTES, form.fixture)
        case "pause":
            await rulings.pause_league(*signed, _("A break"))
        case "resume":
            await rulings.resume_league(*signed, _("The break is over"))
        case "absent":
            await controls.stop_waiting(*signed, form.fixture or 0, form.side)
        case "late":
            seats = [seat for seat in "123" if seat == "1" or typed.get(f"name{seat}", "").strip()]
            members = tuple(member_in(typed, seat) for seat in seats)
            return f"?added={await enter_late(*signed, Entry(members, typed.get('team')))}"
    return f"#table-{form.fixture}" if form.fixture else ""


def _urgency(table: RoomTable) -> int:
    """Disputes come first, and then the tables that wait for somebody."""
    fixture = table.fixture
    if len({tuple(report.scores) for report in fixture.reports}) > 1:
        return 0
    return 3 if fixture.status == "playing" else 2 if fixture.real_cards else 1


async def _context(arena: Arena, slug: str) -> dict[str, Any]:
    desk = await get_desk(arena, slug, somebody())
    if not desk.i_score:
        raise Forbidden("only the league's organiser can do that")
    return {
        "league": desk.board.room.league,
        "room": desk.board.room,
        "board": desk.board,
        "still_out": sorted(desk.board.still_out, key=_urgency),
        "by_name": sorted(desk.board.entrants, key=lambda entrant: name_key(entrant.name)),
        "i_organise": desk.i_organise,
        "more_minutes": MORE_MINUTES,
        "now": moment(arena.clock.now_ms()),
    }
