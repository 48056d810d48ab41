"""Series of events, their members and their tables."""

from typing import Annotated, Any

from litestar import Response, delete, get, patch, post, put
from litestar.params import FromPath, JSONBody, QueryParameter
from msgspec import Struct

from arena.core.context import Arena
from arena.core.paging import DEFAULT_LIMIT, Page
from arena.leagues.browsing import LeagueSummary, get_summary
from arena.series import events, members, setup, views
from arena.series.events import MemberEntry, NextEvent
from arena.series.members import MemberChanges, NewMember, SeriesMember
from arena.series.pages.series import its_organiser_only
from arena.series.setup import NewSeries, SeriesChanges
from arena.series.views import Series, SeriesStanding, SeriesSummary
from arena.site.access import organisers_only, token_holder
from arena.site.api_conventions import Cursor, Limit, errors, with_token
from arena.site.downloads import XLSX, file_spec, sheet_download
from arena.site.handlers import TheArena, Viewer
from arena.site.viewer import current_viewer

InSeason = Annotated[int | None, QueryParameter(description="From 1. The current one by default.")]

_SERIES = "/series/{slug:str}"
_MEMBER = _SERIES + "/members/{id:str}"
_EVENT = _SERIES + "/events/{league:str}"
_CHANGES: dict[str, Any] = {**with_token(403, 404, 409), "guards": [its_organiser_only]}


class NewSeason(Struct, forbid_unknown_fields=True):
    name: str


class NewMembers(Struct, forbid_unknown_fields=True):
    members: list[NewMember]


class Merging(Struct, forbid_unknown_fields=True):
    into: str
    """A member's id."""


class MemberEntries(Struct, forbid_unknown_fields=True):
    entries: list[MemberEntry]


class Added(Struct):
    ids: list[str]


@get("/series", responses=errors())
async def list_series(
    arena: TheArena, viewer: Viewer, cursor: Cursor = None, limit: Limit = DEFAULT_LIMIT
) -> Page[SeriesSummary]:
    """The public series and your own, the newest first."""
    return await views.list_series(arena, viewer, cursor, limit)


@post("/series", guards=[organisers_only], **with_token(403, 404, 409, 429))
async def create_series(arena: TheArena, data: JSONBody[NewSeries]) -> Series:
    """For organisers and admins."""
    return await _shown(arena, await setup.create_series(arena, token_holder(), data))


@get(_SERIES, responses=errors(404))
async def get_series(
    arena: TheArena, viewer: Viewer, slug: FromPath[str], season: InSeason = None
) -> Series:
    """A series, with one season's events and scale."""
    return await views.get_series(arena, slug, viewer, season)


@patch(_SERIES, **_CHANGES)
async def change_series(
    arena: TheArena, slug: FromPath[str], data: JSONBody[SeriesChanges]
) -> Series:
    """Change those fields that are sent."""
    await setup.change_series(arena, token_holder(), slug, data)
    return await _shown(arena, slug)


@delete(_SERIES, **_CHANGES)
async def delete_series(arena: TheArena, slug: FromPath[str]) -> None:
    """Delete a series that has no events, with its list of members."""
    await setup.delete_series(arena, token_holder(), slug)


@post(_SERIES + "/seasons", **_CHANGES)
async def begin_series_season(
    arena: TheArena, slug: FromPath[str], data: JSONBody[NewSeason]
) -> Series:
    """Begin a new table. The old one is kept, and so are the members and the scale."""
    await setup.begin_season(arena, token_holder(), slug, data.name)
    return await _shown(arena, slug)


@get(_SERIES + "/standings", responses=errors(404))
async def get_series_standings(
    arena: TheArena, viewer: Viewer, slug: FromPath[str], season: InSeason = None
) -> list[SeriesStanding]:
    """A season's table, from the finished events that you may see."""
    return (await views.get_table(arena, slug, viewer, season))[1]


@get(_SERIES + "/standings.csv", responses={**file_spec("text/csv", "The table."), **errors(404)})
async def export_series_csv(
    arena: TheArena, slug: FromPath[str], season: InSeason = None
) -> Response[bytes]:
    """A season's table for a spreadsheet, with each event's place and points."""
    return await _export(arena, slug, season, "csv")


@get(_SERIES + "/standings.xlsx", responses={**file_spec(XLSX, "The table."), **errors(404)})
async def export_series_xlsx(
    arena: TheArena, slug: FromPath[str], season: InSeason = None
) -> Response[bytes]:
    """The rows of the CSV file, as a workbook."""
    return await _export(arena, slug, season, "xlsx")


@get(_SERIES + "/standings.json", responses=errors(404))
async def export_series_json(
    arena: TheArena, slug: FromPath[str], season: InSeason = None
) -> Response[list[dict[str, Any]]]:
    """The rows of the CSV file, as objects."""
    return await _export(arena, slug, season, "json")


@get(_SERIES + "/members", **with_token(403, 404))
async def list_series_members(arena: TheArena, slug: FromPath[str]) -> list[SeriesMember]:
    """Those who were added, and all who have entered its events. For the organiser."""
    return await members.list_members(arena, token_holder(), slug)


@post(_SERIES + "/members", **_CHANGES)
async def add_series_members(
    arena: TheArena, slug: FromPath[str], data: JSONBody[NewMembers]
) -> Added:
    """Add all of these, or none."""
    return Added(await members.add_members(arena, token_holder(), slug, data.members))


@patch(_MEMBER, status_code=204, **_CHANGES)
async def change_series_member(
    arena: TheArena, slug: FromPath[str], id: FromPath[str], data: JSONBody[MemberChanges]
) -> None:
    """Correct the name of somebody with no account, or say whether they still come."""
    await members.change_member(arena, token_holder(), slug, id, data)


@delete(_MEMBER, **_CHANGES)
async def remove_series_member(arena: TheArena, slug: FromPath[str], id: FromPath[str]) -> None:
    """Remove a member who is in no event."""
    await members.remove_member(arena, token_holder(), slug, id)


@post(_MEMBER + "/merge", status_code=204, **_CHANGES)
async def merge_series_member(
    arena: TheArena, slug: FromPath[str], id: FromPath[str], data: JSONBody[Merging]
) -> None:
    """Count two members as one person."""
    await members.merge_member(arena, token_holder(), slug, id, data.into)


@delete(_MEMBER + "/merge", **_CHANGES)
async def separate_series_member(arena: TheArena, slug: FromPath[str], id: FromPath[str]) -> None:
    """Undo a merge, given an id from a member's `merged`."""
    await members.separate_member(arena, token_holder(), slug, id)


@post(_SERIES + "/events", guards=[its_organiser_only], **with_token(403, 404, 409, 429))
async def make_next_event(
    arena: TheArena, slug: FromPath[str], data: JSONBody[NextEvent]
) -> LeagueSummary:
    """Make a league with the last event's terms, and nobody entered."""
    league = await events.make_next_event(arena, token_holder(), slug, data)
    return await get_summary(arena, league, token_holder())


@put(_EVENT, **_CHANGES)
async def add_series_event(arena: TheArena, slug: FromPath[str], league: FromPath[str]) -> Series:
    """Add a league of yours to the current season, even one that is over."""
    await events.add_event(arena, token_holder(), slug, league)
    return await _shown(arena, slug)


@delete(_EVENT, **_CHANGES)
async def remove_series_event(arena: TheArena, slug: FromPath[str], league: FromPath[str]) -> None:
    """Take a league out of the series."""
    await events.remove_event(arena, token_holder(), slug, league)


@post(_EVENT + "/entrants", **_CHANGES)
async def enter_series_members(
    arena: TheArena, slug: FromPath[str], league: FromPath[str], data: JSONBody[MemberEntries]
) -> Added:
    """Enter members, alone or in pairs: all of these, or none. The ids are the entrants'."""
    return Added(await events.enter_members(arena, token_holder(), slug, league, data.entries))


async def _shown(arena: Arena, slug: str) -> Series:
    return await views.get_series(arena, slug, token_holder())


async def _export(arena: Arena, slug: str, season: int | None, ending: str) -> Response[Any]:
    sheet = await views.standings_sheet(arena, slug, current_viewer(), season)
    name = slug if season is None else f"{slug}-season-{season}"
    return await sheet_download(sheet, f"{name}-standings.{ending}")
