"""The list of leagues, a league's own page, and its log."""

from litestar import Response, get
from litestar.params import FromPath, FromQuery

from arena.core.context import Arena
from arena.core.person import Person, require_account
from arena.leagues.browsing import get_league, get_summary, list_leagues
from arena.leagues.fixtures.browsing import get_rounds, list_fixtures, next_fixture
from arena.leagues.fixtures.mine import note_seen
from arena.leagues.fixtures.times import BEFORE_THE_START
from arena.leagues.log import read_log
from arena.site.addresses import AnyRequest, site_url
from arena.site.handlers import TheArena, Viewer
from arena.site.rendering import page

_PER_PAGE = 24
_REFRESH_MS = 2000
_SCHEDULED_REFRESH_MS = 5000
_FIXTURES_SHOWN = 16
_LOG_LINES_SHOWN = 5


@get("/leagues")
async def league_list(
    arena: TheArena, viewer: Viewer, cursor: FromQuery[str] = "", mine: FromQuery[bool] = False
) -> Response[str]:
    own = None
    if mine or (viewer is not None and not viewer.is_guest and not cursor):
        own = await list_leagues(arena, of=require_account(viewer), cursor=cursor, limit=_PER_PAGE)
    public = None if mine else await list_leagues(arena, cursor=cursor, limit=_PER_PAGE)
    return page("leagues/list.html", own=own, public=public, cursor=cursor)


@get("/leagues/{slug:str}")
async def league_page(
    request: AnyRequest, arena: TheArena, viewer: Viewer, slug: FromPath[str]
) -> Response[str]:
    if viewer is not None:
        await note_seen(arena, viewer, slug, BEFORE_THE_START)
    return await _with_league(request, arena, viewer, slug, "leagues/league.html")


@get("/leagues/{slug:str}/live")
async def league_fragment(
    request: AnyRequest, arena: TheArena, viewer: Viewer, slug: FromPath[str]
) -> Response[str]:
    return await _with_league(request, arena, viewer, slug, "leagues/_league.html")


@get("/leagues/{slug:str}/log")
async def log_page(
    arena: TheArena, viewer: Viewer, slug: FromPath[str], cursor: FromQuery[str] = ""
) -> Response[str]:
    return page(
        "leagues/log.html",
        league=await get_summary(arena, slug, viewer),
        log=await read_log(arena, slug, viewer, cursor=cursor),
        cursor=cursor,
    )


async def _with_league(
    request: AnyRequest, arena: Arena, viewer: Person | None, slug: str, template: str
) -> Response[str]:
    league = await get_league(arena, slug, viewer)
    rounds = fixtures = log = None
    if is_on_site := league.summary.organiser is not None:
        rounds = await get_rounds(arena, slug, viewer)
        fixtures = await list_fixtures(
            arena, slug, viewer, round=rounds.current, limit=_FIXTURES_SHOWN
        )
        log = await read_log(arena, slug, viewer, limit=_LOG_LINES_SHOWN)
    next_fixtures = {}
    for own in (entrant.id for entrant in league.entrants if entrant.is_mine):
        coming = await next_fixture(arena, slug, viewer, own)
        next_fixtures[own] = [coming] if coming else []
    return page(
        template,
        league=league.summary,
        standings=league.standings,
        meetings={(meeting.entrant, meeting.rival): meeting for meeting in league.meetings},
        latest=league.latest,
        entrants=league.entrants,
        i_organise=league.i_organise,
        rounds=rounds,
        fixtures=fixtures,
        next_fixtures=next_fixtures,
        log=log,
        site_url=site_url(request),
        # The cross-table costs the square of the entrants, so a large league is asked for less.
        refresh_ms=max(
            _SCHEDULED_REFRESH_MS if is_on_site else _REFRESH_MS, len(league.standings) ** 2
        ),
    )
