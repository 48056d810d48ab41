"""Leagues, their standings and log, and what can be exported."""

from typing import Annotated, Any

from litestar import Response, get
from litestar.params import FromPath, FromQuery, QueryParameter
from litestar.response import Stream

from arena.competition.standings import Meeting
from arena.core.paging import DEFAULT_LIMIT, Page
from arena.core.person import require_account
from arena.leagues import browsing, exports, log
from arena.leagues.browsing import LeagueStanding, LeagueSummary
from arena.leagues.log import LogLine
from arena.matches.browsing import Status
from arena.site.addresses import AnyRequest, client_address, site_url
from arena.site.api_conventions import NEEDS_TOKEN, Cursor, Limit, errors
from arena.site.downloads import XLSX, file_spec, saved_as, sheet_download
from arena.site.handlers import TheArena
from arena.site.viewer import current_viewer

WithRoster = Annotated[
    bool, QueryParameter(description="Add roster names and outside ids. For the organiser.")
]
OfStage = Annotated[
    int | None,
    QueryParameter(ge=1, le=1000, description="That stage's tables, in place of the ranking."),
]

_JSON_LINES = "application/jsonl"


@get("/leagues", responses=errors(401))
async def list_leagues(
    arena: TheArena,
    status: FromQuery[Status | None] = None,
    mine: Annotated[bool, QueryParameter(description="Those you organise or are in.")] = False,
    cursor: Cursor = None,
    limit: Limit = DEFAULT_LIMIT,
) -> Page[LeagueSummary]:
    """Public leagues, or all of your own, the newest first."""
    of = require_account(current_viewer()) if mine else None
    return await browsing.list_leagues(arena, status=status, cursor=cursor, limit=limit, of=of)


@get("/leagues/{slug:str}", responses=errors(404))
async def get_league(arena: TheArena, slug: FromPath[str]) -> LeagueSummary:
    """A league's terms and progress."""
    return await browsing.get_summary(arena, slug, current_viewer())


@get("/leagues/{slug:str}/standings", responses=errors(404))
async def get_standings(arena: TheArena, slug: FromPath[str]) -> list[LeagueStanding]:
    """The league's table, best first."""
    return (await browsing.get_league(arena, slug, current_viewer())).standings


@get("/leagues/{slug:str}/meetings", responses=errors(404))
async def get_meetings(arena: TheArena, slug: FromPath[str]) -> list[Meeting]:
    """The cross-table: each entrant's results against each rival that it has met."""
    return (await browsing.get_league(arena, slug, current_viewer())).meetings


@get("/leagues/{slug:str}/log", responses=errors(404))
async def get_league_log(
    arena: TheArena, slug: FromPath[str], cursor: Cursor = None, limit: Limit = DEFAULT_LIMIT
) -> Page[LogLine]:
    """What has happened in the league, with its organiser's reasons, the latest first."""
    return await log.read_log(arena, slug, current_viewer(), cursor=cursor, limit=limit)


@get(
    "/leagues/{slug:str}/standings.csv",
    responses={**file_spec("text/csv", "A row for each entrant."), **errors(401, 403, 404)},
)
async def export_standings_csv(
    arena: TheArena, slug: FromPath[str], roster: WithRoster = False, stage: OfStage = None
) -> Response[bytes]:
    """The standings for a spreadsheet."""
    sheet = await exports.standings_sheet(arena, slug, current_viewer(), stage, with_roster=roster)
    return await sheet_download(sheet, f"{slug}-standings.csv")


@get(
    "/leagues/{slug:str}/standings.xlsx",
    responses={**file_spec(XLSX, "A row for each entrant."), **errors(401, 403, 404)},
)
async def export_standings_xlsx(
    arena: TheArena, slug: FromPath[str], roster: WithRoster = False, stage: OfStage = None
) -> Response[bytes]:
    """The rows of the CSV file, as a workbook."""
    sheet = await exports.standings_sheet(arena, slug, current_viewer(), stage, with_roster=roster)
    return await sheet_download(sheet, f"{slug}-standings.xlsx")


@get("/leagues/{slug:str}/standings.json", responses=errors(401, 403, 404))
async def export_standings_json(
    arena: TheArena, slug: FromPath[str], roster: WithRoster = False, stage: OfStage = None
) -> Response[list[dict[str, Any]]]:
    """The rows of the CSV file, as objects."""
    sheet = await exports.standings_sheet(arena, slug, current_viewer(), stage, with_roster=roster)
    return await sheet_download(sheet, f"{slug}-standings.json")


@get(
    "/leagues/{slug:str}/invitations.csv",
    security=NEEDS_TOKEN,
    responses={**file_spec("text/csv", "A row for each invited person."), **errors(401, 403, 404)},
)
async def export_invitations(
    request: AnyRequest, arena: TheArena, slug: FromPath[str]
) -> Response[bytes]:
    """Everybody's invitation link, for the organiser."""
    person = require_account(current_viewer())
    sheet = await exports.invitations_sheet(arena, slug, person, site_url(request))
    return await sheet_download(sheet, f"{slug}-invitations.csv")


@get(
    "/leagues/{slug:str}/invitations.xlsx",
    security=NEEDS_TOKEN,
    responses={**file_spec(XLSX, "A row for each invited person."), **errors(401, 403, 404)},
)
async def export_invitations_xlsx(
    request: AnyRequest, arena: TheArena, slug: FromPath[str]
) -> Response[bytes]:
    """The rows of the CSV file, as a workbook."""
    person = require_account(current_viewer())
    sheet = await exports.invitations_sheet(arena, slug, person, site_url(request))
    return await sheet_download(sheet, f"{slug}-invitations.xlsx")


@get(
    "/leagues/{slug:str}/records.jsonl",
    responses={**file_spec(_JSON_LINES, "A record on each line."), **errors(404, 409, 429)},
)
async def export_records(request: AnyRequest, arena: TheArena, slug: FromPath[str]) -> Stream:
    """The records of all finished matches, streamed. 409 while the league withholds them."""
    lines = await exports.record_lines(arena, slug, current_viewer(), client_address(request))
    return Stream(lines, media_type=_JSON_LINES, headers=saved_as(f"{slug}-records.jsonl"))
