"""The organiser keeps the list of members, and enters them by ticking and pairing."""

from collections import defaultdict
from random import SystemRandom
from typing import Any

from litestar import Response, get, post
from litestar.params import FromPath, FromQuery
from msgspec import UNSET, Struct

from arena.core.context import Arena
from arena.core.errors import Invalid, NotFound
from arena.errors import Phrase, quoted
from arena.series import events, members, views
from arena.series.events import EntrySheet, MemberEntry
from arena.series.members import MemberChanges, NewMember
from arena.series.pages.series import MENDABLE, SERIES, its_organiser_only
from arena.site.access import asker
from arena.site.addresses import AnyRequest
from arena.site.form_pages import form_page
from arena.site.forms import read_form, see_other, typed_in
from arena.site.handlers import TheArena

_MEMBER = SERIES + "/members/{id:str}"
# So that the form, with two fields for each, fits in a request.
_PER_PAGE = 450


class _Adding(Struct):
    names: str
    account: bool


class _Changing(Struct):
    active: bool
    name: str | None = None


class _Merging(Struct):
    into: str


@get(SERIES + "/members", guards=[its_organiser_only])
async def members_page(arena: TheArena, slug: FromPath[str]) -> Response[Any]:
    return await _members(arena, slug)


@post(SERIES + "/members", guards=[its_organiser_only])
async def add(request: AnyRequest, arena: TheArena, slug: FromPath[str]) -> Response[Any]:
    form = await read_form(request, _Adding)
    lines = [" ".join(line.split()) for line in form.names.splitlines()]
    try:
        wanted = [NewMember(line, form.account) for line in lines if line]
        await members.add_members(arena, asker(), slug, wanted)
    except MENDABLE as error:
        return await _members(arena, slug, error, form)
    return see_other(f"/series/{slug}/members")


@get(_MEMBER, guards=[its_organiser_only])
async def member_page(arena: TheArena, slug: FromPath[str], id: FromPath[str]) -> Response[Any]:
    return await _member(arena, slug, id)


@post(_MEMBER, guards=[its_organiser_only])
async def change(
    request: AnyRequest, arena: TheArena, slug: FromPath[str], id: FromPath[str]
) -> Response[Any]:
    form = await read_form(request, _Changing)
    try:
        changes = MemberChanges(UNSET if form.name is None else form.name, form.active)
        await members.change_member(arena, asker(), slug, id, changes)
    except MENDABLE as error:
        return await _member(arena, slug, id, error)
    return see_other(f"/series/{slug}/members")


@post(_MEMBER + "/merge", guards=[its_organiser_only])
async def merge(
    request: AnyRequest, arena: TheArena, slug: FromPath[str], id: FromPath[str]
) -> Response[Any]:
    try:
        await members.merge_member(
            arena, asker(), slug, id, (await read_form(request, _Merging)).into
        )
    except MENDABLE as error:
        return await _member(arena, slug, id, error)
    return see_other(f"/series/{slug}/members")


@post(_MEMBER + "/separate", guards=[its_organiser_only])
async def separate(arena: TheArena, slug: FromPath[str], id: FromPath[str]) -> Response[Any]:
    await members.separate_member(arena, asker(), slug, id)
    return see_other(f"/series/{slug}/members")


@post(_MEMBER + "/remove", guards=[its_organiser_only])
async def remove(arena: TheArena, slug: FromPath[str], id: FromPath[str]) -> Response[Any]:
    await members.remove_member(arena, asker(), slug, id)
    return see_other(f"/series/{slug}/members")


@get(SERIES + "/events/{league:str}", guards=[its_organiser_only])
async def entering_page(
    arena: TheArena, slug: FromPath[str], league: FromPath[str], page: FromQuery[int] = 1
) -> Response[Any]:
    return await _entering(arena, slug, league, page)


@post(SERIES + "/events/{league:str}", guards=[its_organiser_only])
async def enter(
    request: AnyRequest,
    arena: TheArena,
    slug: FromPath[str],
    league: FromPath[str],
    page: FromQuery[int] = 1,
) -> Response[Any]:
    typed, sheet = (
        await typed_in(request),
        await events.get_entry_sheet(arena, asker(), slug, league),
    )
    try:
        await events.enter_members(arena, asker(), slug, league, _entries(sheet, typed))
    except MENDABLE as error:
        return await _entering(arena, slug, league, page, error, typed)
    return see_other(f"/leagues/{league}/manage#entrants")


def _entries(sheet: EntrySheet, typed: dict[str, str]) -> list[MemberEntry]:
    """Those who have been entered since the page was drawn, as by a second tap, are passed over."""
    ticked = {member.id: member.name for member in sheet.others if f"in-{member.id}" in typed}
    if not any(name.startswith("in-") for name in typed):
        raise Invalid("tick those who play")
    if (size := sheet.side_size) == 1:
        return [MemberEntry((id,)) for id in ticked]
    by_mark = defaultdict(list)
    for id in ticked:
        by_mark[typed.get(f"pair-{id}", "").strip().casefold()].append(id)
    alone, pairs = by_mark.pop("", []), []
    for mark, ids in by_mark.items():
        if len(ids) > size == 3:
            raise Invalid(Phrase("more than three are in trio %(mark)s", mark=quoted(mark)))
        if len(ids) > size:
            raise Invalid(Phrase("more than two are in pair %(mark)s", mark=quoted(mark)))
        if len(ids) == 1:
            alone += ids
        else:
            pairs.append(ids)
    # In trios, two who share a number stay together, and a third is drawn for them.
    short = [id for ids in pairs if len(ids) < size for id in ids]
    spare = len(alone) - len(short) // 2
    if (alone or short) and ("draw" not in typed or spare < 0 or spare % size):
        names = ", ".join(ticked[id] for id in (*short, *alone))
        if size == 3 and "draw" in typed:
            raise Invalid(Phrase("these cannot be drawn into trios: %(names)s", names=names))
        if size == 3:
            raise Invalid(Phrase("without a whole trio: %(names)s", names=names))
        if "draw" in typed:
            raise Invalid(Phrase("an odd number are left to pair: %(names)s", names=names))
        raise Invalid(Phrase("without a partner: %(names)s", names=names))
    SystemRandom().shuffle(alone)
    pairs = [ids if len(ids) == size else [*ids, alone.pop()] for ids in pairs]
    pairs += [alone[at : at + size] for at in range(0, len(alone), size)]
    return [MemberEntry(tuple(pair)) for pair in pairs]


async def _members(
    arena: Arena, slug: str, error: Exception | None = None, typed: _Adding | None = None
) -> Response[Any]:
    return form_page(
        "series/members.html",
        error,
        series=await views.get_series(arena, slug, asker()),
        members=await members.list_members(arena, asker(), slug),
        typed=typed,
    )


async def _member(
    arena: Arena, slug: str, id: str, error: Exception | None = None
) -> Response[Any]:
    everybody = await members.list_members(arena, asker(), slug)
    if (member := next((each for each in everybody if each.id == id), None)) is None:
        raise NotFound("this series has no such member")
    others = [m for m in everybody if m is not member and not (m.player_id and member.player_id)]
    return form_page(
        "series/member.html",
        error,
        series=await views.get_series(arena, slug, asker()),
        member=member,
        others=[(other.id, other.name) for other in others],
    )


async def _entering(
    arena: Arena,
    slug: str,
    league: str,
    page: int,
    error: Exception | None = None,
    typed: dict[str, str] | None = None,
) -> Response[Any]:
    sheet, page = await events.get_entry_sheet(arena, asker(), slug, league), max(page, 1)
    return form_page(
        "series/entering.html",
        error,
        series=await views.get_series(arena, slug, asker()),
        sheet=sheet,
        offered=sheet.others[(page - 1) * _PER_PAGE : page * _PER_PAGE],
        next_page=page + 1 if page * _PER_PAGE < len(sheet.others) else None,
        typed=typed,
    )
