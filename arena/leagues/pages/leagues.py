"""The list of leagues, a league's own page, and its log."""

from typing import Any

from litestar import Response, get
from litestar.params import FromPath, FromQuery

from arena.core.context import Arena
from arena.core.person import Person, require_account
from arena.leagues.browsing import get_summary, list_leagues
from arena.leagues.fixtures.browsing import list_fixtures, next_fixture
from arena.leagues.fixtures.mine import note_seen
from arena.leagues.fixtures.times import BEFORE_THE_START
from arena.leagues.hand_ins.queries import list_hand_ins
from arena.leagues.log import read_log
from arena.leagues.room.assistants import keeps_score
from arena.leagues.showing.crossing import get_crossing
from arena.leagues.showing.overview import Overview, Visit, fixtures_numbered, visit_league
from arena.leagues.showing.viewing import Number, Sought, View, view_of
from arena.series.views import series_of_event
from arena.site import rendering
from arena.site.addresses import AnyRequest, site_url
from arena.site.handlers import TheArena, Viewer

_PER_PAGE = 24
_REFRESH_MS = 2000
_SCHEDULED_REFRESH_MS = 5000
_FIXTURES_SHOWN = 16
_LOG_LINES_SHOWN = 5
_MOST_CROSSED = 32
"""A larger cross-table is only on its own page."""


@get("/leagues")
async def league_list(
    arena: TheArena, viewer: Viewer, cursor: FromQuery[str] = "", mine: FromQuery[bool] = False
) -> Response[str]:
    own = None
    if mine or (viewer is not None and not viewer.is_guest and not cursor):
        own = await list_leagues(arena, of=require_account(viewer), cursor=cursor, limit=_PER_PAGE)
    public = None if mine else await list_leagues(arena, cursor=cursor, limit=_PER_PAGE)
    return rendering.page("leagues/list.html", own=own, public=public, cursor=cursor)


@get(["/leagues/{slug:str}", "/leagues/{slug:str}/live"])
async def league_page(
    request: AnyRequest,
    arena: TheArena,
    viewer: Viewer,
    slug: FromPath[str],
    stage: Number = None,
    page: Number = None,
    tie: Number = None,
    find: Sought = "",
    entrant: FromQuery[str] = "",
) -> Response[str]:
    is_fragment = request.scope["path_template"].endswith("/live")
    if viewer is not None and not is_fragment:
        await note_seen(arena, viewer, slug, BEFORE_THE_START)
    visit = await visit_league(arena, slug, viewer, stage)
    tables = visit.overview.tables.tables
    view = view_of(visit, tables, page=page, tie=tie, typed=find, entrant=entrant)
    return rendering.page(
        "leagues/_league.html" if is_fragment else "leagues/league.html",
        **await _around(arena, viewer, visit, view),
        asked={"stage": stage, "page": page, "tie": tie, "find": find, "entrant": entrant},
        site_url=site_url(request),
    )


@get("/leagues/{slug:str}/log")
async def log_page(
    arena: TheArena, viewer: Viewer, slug: FromPath[str], cursor: FromQuery[str] = ""
) -> Response[str]:
    return rendering.page(
        "leagues/log.html",
        league=await get_summary(arena, slug, viewer),
        log=await read_log(arena, slug, viewer, cursor=cursor),
        cursor=cursor,
    )


async def _around(
    arena: Arena, viewer: Person | None, visit: Visit[Overview], view: View
) -> dict[str, Any]:
    """The page's context, with the fixtures that go with this view."""
    overview = visit.overview
    league, stage, slug = overview.league, overview.stage, overview.league.slug
    fixtures = log = crossing = None
    if is_on_site := league.organiser is not None:
        log = await read_log(arena, slug, viewer, limit=_LOG_LINES_SHOWN)
    if is_on_site and view.tables:
        fixtures = await list_fixtures(
            arena, slug, viewer, stage=stage.number, round=stage.round, limit=_FIXTURES_SHOWN
        )
    if stage.format == "round-robin" and stage.groups == 1 and stage.entrants <= _MOST_CROSSED:
        crossing = await get_crossing(arena, slug, viewer, stage.number, view.tables)
    ties = [tie for window in view.windows.values() for tie in window.ties]
    ties += filter(None, [overview.tree.third_place])
    numbers = {tie.slot.fixture for tie in ties if tie.slot.fixture}
    next_fixtures = {}
    for each in {each.id for each in visit.own} | view.marked.keys():
        coming = await next_fixture(arena, slug, viewer, each)
        next_fixtures[each] = [coming] if coming else []
    return {
        "league": league,
        "overview": overview,
        "view": view,
        "entrants": visit.own,
        "i_organise": visit.i_organise,
        "i_score": is_on_site and await keeps_score(arena, viewer, slug),
        "series": await series_of_event(arena, slug, viewer),
        "fixtures": fixtures,
        "in_bracket": await fixtures_numbered(arena, slug, viewer, numbers),
        "next_fixtures": next_fixtures,
        "crossing": crossing,
        "log": log,
        "hand_ins": await list_hand_ins(arena, slug, viewer)
        if league.hand_ins and is_on_site
        else None,
        "refresh_ms": max(_SCHEDULED_REFRESH_MS if is_on_site else _REFRESH_MS, visit.lasts_ms),
    }
