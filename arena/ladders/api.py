"""Ladders, their seasons, the ratings on them, enrolling, and a class's practice."""

from typing import Annotated, Any

from litestar import Response, delete, get, post, put
from litestar.params import FromPath, JSONBody, QueryParameter
from msgspec import Struct

from arena.core.context import Arena
from arena.core.paging import DEFAULT_LIMIT, Page
from arena.core.person import Person
from arena.ladders import entry, faults, histories, practice, seasons, views
from arena.ladders.faults import ClassBot, ClassFault
from arena.ladders.histories import Entrant, Point, Rivalry
from arena.ladders.seasons import SeasonPlan
from arena.ladders.views import Ladder, Rated, Rung, Season, Who
from arena.matches.browsing import MatchSummary
from arena.site.access import organisers_only, token_holder
from arena.site.api_conventions import Cursor, Limit, errors, with_token
from arena.site.downloads import XLSX, file_spec, sheet_download
from arena.site.handlers import TheArena, Viewer

Whom = Annotated[Who, QueryParameter(description="Whom to rank.")]
InSeason = Annotated[int | None, QueryParameter(description="From 1. The current one by default.")]

_LADDER = "/ladders/{variant:str}"
_ENTRANT = _LADDER + "/entrants/{id:str}"


class ClassPractice(Struct, forbid_unknown_fields=True):
    bot: str
    """One of yours, by name."""
    rival: str
    matches: int = 1


class ClassMatches(Struct):
    match_ids: list[str]


@get("/ladders", responses=errors())
async def list_ladders(arena: TheArena) -> Page[Ladder]:
    """Every public ladder, the oldest first. There is at most one for each variant, so one page."""
    return Page(await views.list_ladders(arena), None)


@get(_LADDER, responses=errors(404))
async def get_ladder(
    arena: TheArena, viewer: Viewer, variant: FromPath[str], season: InSeason = None
) -> Ladder:
    """One ladder, with its leaders. `league-SLUG` or `series-SLUG` is a class's practice ladder."""
    return await views.get_ladder(arena, variant, viewer=viewer, season=season)


@put(_LADDER, **with_token(403, 404, 409))
async def open_ladder(arena: TheArena, viewer: Viewer, variant: FromPath[str]) -> Ladder:
    """Open or reopen the ladder, unless it is open. For organisers and admins."""
    address = await entry.open_ladder(arena, viewer, variant)
    return await views.get_ladder(arena, address, viewer=viewer)


@delete(_LADDER, **with_token(403, 404))
async def close_ladder(arena: TheArena, viewer: Viewer, variant: FromPath[str]) -> None:
    """Close the ladder, which keeps its table. Matches in play are played out and rated."""
    await entry.close_ladder(arena, viewer, variant)


@get(_LADDER + "/seasons", responses=errors(404))
async def list_ladder_seasons(
    arena: TheArena, viewer: Viewer, variant: FromPath[str]
) -> list[Season]:
    """Every season with its leaders, the latest first."""
    return await views.list_seasons(arena, variant, viewer=viewer)


@post(_LADDER + "/seasons/{number:int}/end", status_code=200, **with_token(403, 404, 409))
async def end_ladder_season(
    arena: TheArena, viewer: Viewer, variant: FromPath[str], number: FromPath[int]
) -> Ladder:
    """Keep the season's table as final and begin the next, unless it has ended already."""
    await seasons.end_season(arena, viewer, variant, number)
    return await views.get_ladder(arena, variant, viewer=viewer)


@put(_LADDER + "/season-plan", guards=[organisers_only], **with_token(403, 404))
async def plan_ladder_seasons(
    arena: TheArena, viewer: Viewer, variant: FromPath[str], data: JSONBody[SeasonPlan]
) -> Ladder:
    """Set when the season ends, and how often after that."""
    await seasons.plan_seasons(arena, viewer, variant, data)
    return await views.get_ladder(arena, variant, viewer=viewer)


@delete(_LADDER + "/season-plan", **with_token(403, 404))
async def drop_season_plan(arena: TheArena, viewer: Viewer, variant: FromPath[str]) -> None:
    """The season goes on until it is ended."""
    await seasons.plan_seasons(arena, viewer, variant, None)


@get(_LADDER + "/standings", responses=errors(404))
async def get_ladder_standings(
    arena: TheArena,
    viewer: Viewer,
    variant: FromPath[str],
    who: Whom = "all",
    season: InSeason = None,
    cursor: Cursor = None,
    limit: Limit = DEFAULT_LIMIT,
) -> Page[Rung]:
    """A season's table, the highest rating first."""
    return await views.get_standings(
        arena, variant, who, cursor, limit, viewer=viewer, season=season
    )


@get(_LADDER + "/standings.csv", responses={**file_spec("text/csv", "The table."), **errors(404)})
async def export_ladder_csv(
    arena: TheArena,
    viewer: Viewer,
    variant: FromPath[str],
    who: Whom = "all",
    season: InSeason = None,
) -> Response[bytes]:
    """A season's whole table, for a spreadsheet."""
    return await _export(arena, viewer, variant, who, season, "csv")


@get(_LADDER + "/standings.xlsx", responses={**file_spec(XLSX, "The table."), **errors(404)})
async def export_ladder_xlsx(
    arena: TheArena,
    viewer: Viewer,
    variant: FromPath[str],
    who: Whom = "all",
    season: InSeason = None,
) -> Response[bytes]:
    """The rows of the CSV file, as a workbook."""
    return await _export(arena, viewer, variant, who, season, "xlsx")


@get(_LADDER + "/standings.json", responses=errors(404))
async def export_ladder_json(
    arena: TheArena,
    viewer: Viewer,
    variant: FromPath[str],
    who: Whom = "all",
    season: InSeason = None,
) -> Response[list[dict[str, Any]]]:
    """The rows of the CSV file, as objects."""
    return await _export(arena, viewer, variant, who, season, "json")


@get(_LADDER + "/matches", responses=errors(404))
async def list_rated_matches(
    arena: TheArena,
    viewer: Viewer,
    variant: FromPath[str],
    season: InSeason = None,
    cursor: Cursor = None,
    limit: Limit = DEFAULT_LIMIT,
) -> Page[MatchSummary]:
    """A season's rated matches, the latest to be rated first."""
    return await views.rated_matches(arena, variant, cursor, limit, viewer=viewer, season=season)


@get(_ENTRANT, responses=errors(404))
async def get_ladder_entrant(
    arena: TheArena,
    viewer: Viewer,
    variant: FromPath[str],
    id: FromPath[str],
    season: InSeason = None,
) -> Entrant:
    """A player's rating, the points of its chart, and their most frequent rivals."""
    return await histories.get_entrant(arena, variant, id, viewer=viewer, season=season)


@put(_ENTRANT, **with_token(403, 404, 409))
async def enrol_on_ladder(
    arena: TheArena, viewer: Viewer, variant: FromPath[str], id: FromPath[str]
) -> Entrant:
    """Enrol your bot, or yourself. One who has been on the ladder before keeps that rating."""
    await entry.set_enrolled(arena, viewer, variant, id, True)
    return await histories.get_entrant(arena, variant, id, viewer=viewer)


@delete(_ENTRANT, **with_token(403, 404))
async def withdraw_from_ladder(
    arena: TheArena, viewer: Viewer, variant: FromPath[str], id: FromPath[str]
) -> None:
    """Withdraw your bot, or yourself. Matches in play are played out and rated."""
    await entry.set_enrolled(arena, viewer, variant, id, False)


@get(_ENTRANT + "/history", responses=errors(404))
async def get_rating_history(
    arena: TheArena,
    viewer: Viewer,
    variant: FromPath[str],
    id: FromPath[str],
    season: InSeason = None,
    cursor: Cursor = None,
    limit: Limit = DEFAULT_LIMIT,
) -> Page[Point]:
    """Every change of a player's rating in a season, the latest first."""
    return await histories.get_history(
        arena, variant, id, cursor, limit, viewer=viewer, season=season
    )


@get(_ENTRANT + "/rivals/{rival:str}", responses=errors(404))
async def get_head_to_head(
    arena: TheArena,
    viewer: Viewer,
    variant: FromPath[str],
    id: FromPath[str],
    rival: FromPath[str],
    season: InSeason = None,
) -> Rivalry:
    """A player's rated matches against another, in a season."""
    return await histories.get_rivalry(arena, variant, id, rival, viewer=viewer, season=season)


@post(_LADDER + "/practice", **with_token(403, 404, 409, 429))
async def practise_with_a_classmate(
    arena: TheArena, variant: FromPath[str], data: JSONBody[ClassPractice]
) -> ClassMatches:
    """Deal unrated matches between your bot and another, both on a class's practice ladder."""
    bots = data.bot, data.rival
    return ClassMatches(
        await practice.practise(arena, token_holder(), variant, *bots, data.matches)
    )


@get(_LADDER + "/bots", **with_token(403, 404))
async def list_class_bots(
    arena: TheArena, viewer: Viewer, variant: FromPath[str]
) -> list[ClassBot]:
    """A class's bots and how many faults each has had. For its organiser."""
    return await faults.class_bots(arena, viewer, variant)


@get(_LADDER + "/faults", **with_token(403, 404))
async def list_class_faults(
    arena: TheArena,
    viewer: Viewer,
    variant: FromPath[str],
    bot: Annotated[str | None, QueryParameter(description="Only this bot's, by name.")] = None,
    cursor: Cursor = None,
    limit: Limit = DEFAULT_LIMIT,
) -> Page[ClassFault]:
    """The faults in a class's leagues and practice, the latest first. For its organiser."""
    return await faults.class_faults(arena, viewer, variant, bot, cursor, limit)


@get("/players/{id:str}/ratings", responses=errors(404))
async def get_player_ratings(arena: TheArena, id: FromPath[str]) -> list[Rated]:
    """A player's rating on each public ladder that they have been on."""
    return await views.ratings_of_player(arena, id)


async def _export(
    arena: Arena, viewer: Person | None, address: str, who: Who, season: int | None, ending: str
) -> Response[Any]:
    sheet = await views.standings_sheet(arena, address, who, viewer=viewer, season=season)
    name = address if season is None else f"{address}-season-{season}"
    return await sheet_download(sheet, f"{name}-standings.{ending}")
