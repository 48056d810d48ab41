"""Choosing a game against the computer, and dealing it."""

from typing import Any

from litestar import Response, get, post
from litestar.params import FromQuery

from arena.accounts.pages.identity import person_or_new_guest
from arena.games import GAMES
from arena.site.addresses import AnyRequest, client_address
from arena.site.forms import see_other, typed_in
from arena.site.handlers import TheArena, Viewer
from arena.site.rendering import link, page
from arena.tables.opening import checked_terms, play_computer
from arena.tables.pages.variant_form import chosen_terms, variant_choices
from arena.tables.resuming import open_tables
from arena.tables.views import last_choices


@get("/play")
async def choose(arena: TheArena, viewer: Viewer, game: FromQuery[str] = GAMES[0]) -> Response[str]:
    last = await last_choices(arena, viewer)
    tables = await open_tables(arena, viewer)
    return page(
        "tables/play.html",
        choices=variant_choices(last.get(game, last[GAMES[0]]), *last.values()),
        tables=sorted(tables, key=lambda table: not table.is_unfinished(game)),
    )


@post("/play")
async def deal(request: AnyRequest, arena: TheArena, viewer: Viewer) -> Response[Any]:
    """A form that names only a game is offered any unfinished match, or else the last choice."""
    form = await typed_in(request)
    last = await last_choices(arena, viewer) if form.keys() == {"game"} else {}
    if last and any(
        table.is_unfinished(form["game"]) for table in await open_tables(arena, viewer)
    ):
        return see_other(link("/play", game=form["game"]))
    terms = last.get(form.get("game", "")) or checked_terms(chosen_terms(form))
    person = await person_or_new_guest(request)
    table_id = await play_computer(arena, person, terms, client_address(request))
    return see_other(f"/tables/{table_id}")
