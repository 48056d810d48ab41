"""A player's one page for the whole evening, and its live connection."""

from typing import Any, Literal

from litestar import Response, get, post, websocket
from litestar.params import FromPath, FromQuery
from markupsafe import Markup
from msgspec import Struct
from msgspec.structs import replace

from arena.core.changes import LEAGUES_TOPIC
from arena.core.context import Arena
from arena.core.person import Person
from arena.leagues.evening.board import Board
from arena.leagues.evening.check_in import check_in
from arena.leagues.evening.places import Place, PlaceWatcher
from arena.leagues.fixtures.browsing import stay_ready
from arena.leagues.fixtures.meeting import set_ready
from arena.site.access import somebody
from arena.site.addresses import AnyRequest
from arena.site.errors import REFUSALS
from arena.site.form_pages import form_page
from arena.site.forms import read_form, see_other
from arena.site.handlers import TheArena, Viewer
from arena.site.rendering import render
from arena.site.sockets import Socket
from arena.site.viewer import current_viewer
from arena.tables.pages.live.frames import Frame
from arena.tables.pages.live.streaming import stream
from arena.times import moment

_TABLES_NAMED = 4


class _Act(Struct):
    act: Literal["check-in", "check-out", "ready", "away"]
    fixture: int = 0


class _PlaceFollower:
    topics = (LEAGUES_TOPIC,)

    def __init__(self, arena: Arena, slug: str, viewer: Person | None) -> None:
        self._arena = arena
        self._watcher = PlaceWatcher(arena, slug, viewer)
        self._shown: object = None
        self._last_result: tuple[object, Markup] = (None, Markup())

    async def news(self) -> list[Frame]:
        board, place = await self._watcher.look()
        context = _context(self._arena, board, place)
        # The browser counts the seconds, and nothing is drawn for a change that it would not show.
        league, clock = board.room.league, place.clock
        shown = (
            replace(
                place, clock=None, tables_out=0 if place.state == "called" else place.tables_out
            ),
            clock and (clock.ends_at, clock.paused),
            (league.phase, league.check_in, board.room.takes_late_entries),
            (board.room.stage, context["last_tables"], context["champions"]),
        )
        if shown == self._shown:
            return []
        if league.visibility == "members":
            await self._watcher.check_sight()
        self._shown = shown
        if self._last_result[0] != (last := (place.last_fixture, place.last_match)):
            self._last_result = last, _last_result(place)
        context["last_result"] = self._last_result[1]
        return [
            Frame(html=str(render("leagues/evening/_place.html", **context)), match="", index=0)
        ]


@get("/leagues/{slug:str}/evening")
async def evening_page(
    arena: TheArena, viewer: Viewer, slug: FromPath[str], waiting: FromQuery[bool] = False
) -> Response[Any]:
    board, place = await PlaceWatcher(arena, slug, viewer).look()
    # With no scripts, it is by loading the page that somebody stays ready and reaches the table.
    if waiting and place.table:
        return see_other(f"/tables/{place.table}")
    if viewer and place.fixture and viewer.id in place.ready:
        await stay_ready(arena, viewer, slug, place.fixture.number)
    return _page(arena, board, place)


@post("/leagues/{slug:str}/evening")
async def act(request: AnyRequest, arena: TheArena, slug: FromPath[str]) -> Response[Any]:
    person, form = somebody(), await read_form(request, _Act)
    try:
        if form.act in ("ready", "away"):
            await set_ready(arena, person, slug, form.fixture, form.act == "ready")
        else:
            await check_in(arena, person, slug, None, form.act == "check-in")
    except REFUSALS as error:
        return _page(arena, *await PlaceWatcher(arena, slug, current_viewer()).look(), error)
    return see_other(f"/leagues/{slug}/evening")


@websocket("/leagues/{slug:str}/evening/live")
async def evening_stream(
    socket: Socket, arena: TheArena, viewer: Viewer, slug: FromPath[str]
) -> None:
    await stream(arena, socket, viewer, _PlaceFollower(arena, slug, viewer), rest_seconds=0)


def _page(
    arena: Arena, board: Board, place: Place, error: Exception | None = None
) -> Response[Any]:
    context = _context(arena, board, place) | {"last_result": _last_result(place)}
    return form_page("leagues/evening/evening.html", error, **context)


def _last_result(place: Place) -> Markup:
    template = "leagues/evening/_last_result.html"
    return render(template, fixture=place.last_fixture, match=place.last_match)


def _context(arena: Arena, board: Board, place: Place) -> dict[str, Any]:
    is_over, are_few = board.room.league.phase == "finished", place.tables_out <= _TABLES_NAMED
    return {
        "league": board.room.league,
        "room": board.room,
        "place": place,
        "now": moment(arena.clock.now_ms()),
        "last_tables": [table.fixture for table in board.still_out] if are_few else [],
        "champions": [each.name for each in board.entrants if each.place == 1] if is_over else [],
    }
