"""A table's one page, and the forms that play a match at it."""

from typing import Any, Literal

from litestar import MediaType, Response, get, post
from litestar.params import FromPath, FromQuery
from msgspec import Struct

from arena.core.errors import Forbidden
from arena.core.person import Person
from arena.games import get_variant
from arena.matches import moves
from arena.site.addresses import AnyRequest, site_url
from arena.site.forms import read_form, see_other
from arena.site.handlers import TheArena, Viewer
from arena.site.rendering import page
from arena.site.viewer import refuse_suspended
from arena.tables import changes, presence
from arena.tables.absence import stop_waiting
from arena.tables.pages.live.following import TableFollower


class _AboutMatch(Struct):
    match: str


class _StopWaiting(_AboutMatch):
    way: Literal["cancelled", "takeover"]


class _Move(_AboutMatch):
    after: int
    action: str


@get("/tables/{table_id:str}")
async def table_page(
    request: AnyRequest,
    arena: TheArena,
    viewer: Viewer,
    table_id: FromPath[str],
    action: FromQuery[str | None] = None,
) -> Response[str]:
    await presence.call_in(arena, viewer, table_id)
    follower = TableFollower(arena, viewer, table_id, site_url(request), asked=action)
    frame = (await follower.news())[-1]
    table = follower.table
    assert table is not None
    response = page(
        "tables/table.html",
        table=table,
        game=get_variant(table.terms.variant).game,
        frame=frame,
        live=frame.whole,
    )
    # The back button must not bring back cards that have since been played.
    response.headers["cache-control"] = "no-store"
    return response


@get("/tables/{table_id:str}/here")
async def still_here(arena: TheArena, viewer: Viewer, table_id: FromPath[str]) -> Response[str]:
    """A hidden frame of a room's page, which asks for itself again where there are no scripts."""
    await presence.call_in(arena, viewer, table_id)
    headers = {
        "refresh": str(presence.CALL_IN_SECONDS),
        "cache-control": "no-store",
        "content-security-policy": "default-src 'none'; frame-ancestors 'self'",
    }
    return Response("<!doctype html>", media_type=MediaType.HTML, headers=headers)


@post("/tables/{table_id:str}/move")
async def move(
    request: AnyRequest, arena: TheArena, viewer: Viewer, table_id: FromPath[str]
) -> Response[Any]:
    person, form = at_table(viewer), await read_form(request, _Move)
    await moves.make_move(arena, person, form.match, form.after, form.action)
    return to_table(table_id)


@post("/tables/{table_id:str}/resign")
async def resign(
    request: AnyRequest, arena: TheArena, viewer: Viewer, table_id: FromPath[str]
) -> Response[Any]:
    await moves.resign(arena, at_table(viewer), (await read_form(request, _AboutMatch)).match)
    return to_table(table_id)


@post("/tables/{table_id:str}/return")
async def come_back(
    request: AnyRequest, arena: TheArena, viewer: Viewer, table_id: FromPath[str]
) -> Response[Any]:
    await moves.come_back(arena, at_table(viewer), (await read_form(request, _AboutMatch)).match)
    return to_table(table_id)


@post("/tables/{table_id:str}/rematch")
async def rematch(arena: TheArena, viewer: Viewer, table_id: FromPath[str]) -> Response[Any]:
    await changes.ask_rematch(arena, at_table(viewer), table_id)
    return to_table(table_id)


@post("/tables/{table_id:str}/rematch/withdraw")
async def withdraw_rematch(
    arena: TheArena, viewer: Viewer, table_id: FromPath[str]
) -> Response[Any]:
    await changes.withdraw_rematch(arena, at_table(viewer), table_id)
    return to_table(table_id)


@post("/tables/{table_id:str}/stop-waiting")
async def stop_waiting_for_the_absent(
    request: AnyRequest, arena: TheArena, viewer: Viewer, table_id: FromPath[str]
) -> Response[Any]:
    person, form = at_table(viewer), await read_form(request, _StopWaiting)
    await stop_waiting(arena, person, table_id, form.match, form.way)
    return to_table(table_id)


def at_table(viewer: Person | None) -> Person:
    """Whoever sent a table's form. The service sees whether they have a seat there."""
    refuse_suspended()
    if viewer is None:
        raise Forbidden("you have no seat at this table")
    return viewer


def to_table(table_id: str) -> Response[Any]:
    return see_other(f"/tables/{table_id}")
