"""The list of series, a series' table, and the forms that make and change one."""

import re
from typing import Any

from litestar import Response, get, post
from litestar.handlers import BaseRouteHandler
from litestar.params import FromPath, FromQuery
from msgspec import Struct

from arena.competition.terms import Visibility
from arena.core.context import Arena
from arena.core.errors import Invalid, Refused, TooMany
from arena.core.person import Person
from arena.errors import Phrase
from arena.series import events, setup, views
from arena.series.events import NextEvent
from arena.series.points import MAX_POINTS, Scale
from arena.series.setup import NewSeries, SeriesChanges
from arena.site.access import asker, organisers_only
from arena.site.addresses import AnyRequest, Connection, arena_of
from arena.site.form_pages import form_page
from arena.site.forms import read_form, see_other, typed_in
from arena.site.handlers import TheArena, Viewer
from arena.site.local_times import from_field
from arena.site.rendering import page

SERIES = "/series/{slug:str}"
MENDABLE = (Invalid, Refused, TooMany)
"""Refusals after which a form is shown again, as it was typed."""


class _Settings(Struct):
    name: str
    visibility: Visibility
    season_name: str
    points: str
    others: int = 0
    best: int | None = None


class _Naming(Struct):
    name: str
    first_round: str = ""


class _Choosing(Struct):
    league: str


async def its_organiser_only(connection: Connection, _handler: BaseRouteHandler) -> None:
    await setup.require_organiser(arena_of(connection), asker(), connection.path_params["slug"])


@get("/series")
async def list_page(arena: TheArena, viewer: Viewer, cursor: FromQuery[str] = "") -> Response[Any]:
    return await _listing(arena, viewer, cursor)


@post("/series", guards=[organisers_only])
async def create(request: AnyRequest, arena: TheArena) -> Response[Any]:
    try:
        slug = await setup.create_series(arena, asker(), await read_form(request, NewSeries))
    except MENDABLE as error:
        return await _listing(arena, asker(), "", error, await typed_in(request))
    return see_other(f"/series/{slug}/manage")


@get(SERIES)
async def series_page(
    arena: TheArena, viewer: Viewer, slug: FromPath[str], season: FromQuery[int | None] = None
) -> Response[str]:
    series, standings = await views.get_table(arena, slug, viewer, season)
    return page("series/series.html", series=series, standings=standings)


@get(SERIES + "/manage", guards=[its_organiser_only])
async def manage_page(request: AnyRequest, arena: TheArena, slug: FromPath[str]) -> Response[Any]:
    return await _managing(request, arena, slug)


@post(SERIES + "/edit", guards=[its_organiser_only])
async def edit(request: AnyRequest, arena: TheArena, slug: FromPath[str]) -> Response[Any]:
    try:
        form = await read_form(request, _Settings)
        scale = Scale(_numbers(form.points), form.others, form.best)
        changes = SeriesChanges(form.name, form.visibility, form.season_name, scale)
        await setup.change_series(arena, asker(), slug, changes)
    except MENDABLE as error:
        return await _managing(request, arena, slug, error, "edit")
    return see_other(f"/series/{slug}")


@post(SERIES + "/seasons", guards=[its_organiser_only])
async def begin_season(request: AnyRequest, arena: TheArena, slug: FromPath[str]) -> Response[Any]:
    try:
        await setup.begin_season(arena, asker(), slug, (await read_form(request, _Naming)).name)
    except MENDABLE as error:
        return await _managing(request, arena, slug, error, "season")
    return see_other(f"/series/{slug}/manage")


@post(SERIES + "/delete", guards=[its_organiser_only])
async def delete(arena: TheArena, slug: FromPath[str]) -> Response[Any]:
    await setup.delete_series(arena, asker(), slug)
    return see_other("/series")


@post(SERIES + "/next", guards=[its_organiser_only])
async def make_next(request: AnyRequest, arena: TheArena, slug: FromPath[str]) -> Response[Any]:
    try:
        form = await read_form(request, _Naming)
        zone = (await events.get_planning(arena, asker(), slug)).timezone
        event = NextEvent(form.name, from_field(form.first_round, zone) if zone else None)
        league = await events.make_next_event(arena, asker(), slug, event)
    except MENDABLE as error:
        return await _managing(request, arena, slug, error, "next")
    return see_other(f"/series/{slug}/events/{league}")


@post(SERIES + "/events", guards=[its_organiser_only])
async def add_event(request: AnyRequest, arena: TheArena, slug: FromPath[str]) -> Response[Any]:
    await events.add_event(arena, asker(), slug, (await read_form(request, _Choosing)).league)
    return see_other(f"/series/{slug}/manage")


@post(SERIES + "/events/{league:str}/remove", guards=[its_organiser_only])
async def remove_event(
    arena: TheArena, slug: FromPath[str], league: FromPath[str]
) -> Response[Any]:
    await events.remove_event(arena, asker(), slug, league)
    return see_other(f"/series/{slug}/manage")


async def _listing(
    arena: Arena,
    viewer: Person | None,
    cursor: str,
    error: Exception | None = None,
    typed: dict[str, str] | None = None,
) -> Response[Any]:
    organiser = viewer if viewer and viewer.has_role("organiser") else None
    return form_page(
        "series/list.html",
        error,
        found=await views.list_series(arena, viewer, cursor),
        planning=organiser and await events.get_planning(arena, organiser),
        cursor=cursor,
        typed=typed or {},
    )


async def _managing(
    request: AnyRequest, arena: Arena, slug: str, error: Exception | None = None, form: str = ""
) -> Response[Any]:
    return form_page(
        "series/manage.html",
        error,
        series=await views.get_series(arena, slug, asker()),
        planning=await events.get_planning(arena, asker(), slug),
        refused=form,
        typed=await typed_in(request) if form else {},
    )


def _numbers(text: str) -> tuple[int, ...]:
    words = text.replace(",", " ").replace(";", " ").split()
    if not all(re.fullmatch("[0-9]{1,9}", word) for word in words):
        raise Invalid(Phrase("points are whole numbers from 0 to %(limit)s", limit=MAX_POINTS))
    return tuple(map(int, words))
