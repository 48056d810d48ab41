"""A league's fixtures, the page where people meet for one, and a person's own with their feed."""

from typing import Any

from litestar import Response, get, post
from litestar.params import FromPath, FromQuery

from arena.core.context import Arena
from arena.leagues.entrants.fortune import fortune_of_entrant
from arena.leagues.fixtures import browsing, meeting, mine
from arena.leagues.pages.calendar_feed import calendar_of, calendar_url
from arena.leagues.showing.overview import get_entrant, visit_outline
from arena.leagues.showing.rounds import get_byes
from arena.leagues.showing.viewing import Number
from arena.site.access import asker, somebody
from arena.site.addresses import AnyRequest, site_url
from arena.site.errors import REFUSALS
from arena.site.form_pages import form_page
from arena.site.forms import see_other, typed_in
from arena.site.handlers import TheArena, Viewer
from arena.site.local_times import from_field
from arena.site.rendering import page
from arena.site.viewer import current_viewer
from arena.times import in_ms, moment

_MATCHES_PER_PAGE = 20


@get("/leagues/{slug:str}/fixtures")
async def fixture_list(
    arena: TheArena,
    viewer: Viewer,
    slug: FromPath[str],
    stage: Number = None,
    round: Number = None,
    group: Number = None,
    entrant: FromQuery[str] = "",
    cursor: FromQuery[str] = "",
) -> Response[str]:
    visit = await visit_outline(arena, slug, viewer, stage)
    overview = visit.overview
    # An entrant's fixtures are listed through all stages.
    stage = stage if entrant else overview.stage.number
    fixtures = await browsing.list_fixtures(
        arena, slug, viewer, stage=stage, round=round, group=group, entrant=entrant, cursor=cursor
    )
    is_their_page = bool(entrant) and not cursor
    return page(
        "leagues/fixtures/fixtures.html",
        league=overview.league,
        overview=overview,
        entrant=await get_entrant(arena, slug, viewer, entrant) if entrant else None,
        fortune=await fortune_of_entrant(arena, slug, viewer, entrant) if is_their_page else None,
        fixtures=fixtures,
        byes=await get_byes(arena, slug, viewer, stage, round, entrant) if round or entrant else [],
        marked={own.id for own in visit.own} - {entrant},
        asked={"stage": stage, "round": round, "group": group, "entrant": entrant},
    )


@get("/leagues/{slug:str}/fixtures/{number:int}")
async def fixture_page(
    arena: TheArena,
    slug: FromPath[str],
    number: FromPath[int],
    waiting: FromQuery[bool] = False,
    cursor: FromQuery[str] = "",
) -> Response[Any]:
    context = await _seen(arena, slug, number, cursor)
    if (viewer := current_viewer()) is not None:
        await mine.note_seen(arena, viewer, slug, number)
    if waiting and context["seen"].my_table:
        return see_other(f"/tables/{context['seen'].my_table}")
    return form_page("leagues/fixtures/fixture.html", **context)


@get("/leagues/{slug:str}/fixtures/{number:int}/live")
async def fixture_fragment(
    arena: TheArena, slug: FromPath[str], number: FromPath[int]
) -> Response[str]:
    return page("leagues/fixtures/_fixture.html", **await _seen(arena, slug, number))


@post("/leagues/{slug:str}/fixtures/{number:int}/ready")
async def ready(
    request: AnyRequest, arena: TheArena, slug: FromPath[str], number: FromPath[int]
) -> Response[Any]:
    person, is_ready = somebody(), (await typed_in(request)).get("ready") != "0"
    try:
        await meeting.set_ready(arena, person, slug, number, is_ready)
    except REFUSALS as error:
        return form_page("leagues/fixtures/fixture.html", error, **await _seen(arena, slug, number))
    return see_other(f"/leagues/{slug}/fixtures/{number}{'?waiting=1' if is_ready else ''}")


@post("/leagues/{slug:str}/fixtures/{number:int}/propose")
async def propose(
    request: AnyRequest, arena: TheArena, slug: FromPath[str], number: FromPath[int]
) -> Response[Any]:
    person, fields = somebody(), await typed_in(request)
    try:
        at = from_field(fields.get("at", ""), fields.get("timezone", "UTC"))
        await meeting.propose_time(arena, person, slug, number, in_ms(at))
    except REFUSALS as error:
        seen = await _seen(arena, slug, number)
        # Only the form for proposing names a zone: a rival's time is accepted with a button.
        typed = fields if "timezone" in fields else {}
        return form_page("leagues/fixtures/fixture.html", error, **seen, typed=typed)
    return see_other(f"/leagues/{slug}/fixtures/{number}")


@get("/fixtures")
async def agenda_page(request: AnyRequest, arena: TheArena) -> Response[Any]:
    agenda = await mine.get_agenda(arena, asker())
    feed = agenda.calendar_secret and calendar_url(site_url(request), agenda.calendar_secret)
    return form_page("leagues/fixtures/mine.html", agenda=agenda, feed=feed, most=mine.MAX_COMING)


@post("/fixtures/calendar")
async def replace_calendar(arena: TheArena) -> Response[Any]:
    await mine.replace_calendar(arena, asker())
    return see_other("/fixtures#calendar")


@get("/calendars/{secret:str}/fixtures.ics")
async def calendar_feed(
    request: AnyRequest, arena: TheArena, secret: FromPath[str]
) -> Response[bytes]:
    appointments = await mine.read_calendar(arena, secret)
    feed = calendar_of(appointments, site_url(request), moment(arena.clock.now_ms()))
    return Response(feed, media_type="text/calendar", headers={"cache-control": "no-store"})


async def _seen(arena: Arena, slug: str, number: int, cursor: str = "") -> dict[str, Any]:
    viewer = current_viewer()
    if viewer is not None:
        await browsing.stay_ready(arena, viewer, slug, number)
    seen = await browsing.get_fixture(arena, slug, number, viewer)
    matches = await browsing.fixture_matches(
        arena, slug, number, viewer, cursor=cursor, limit=_MATCHES_PER_PAGE
    )
    return {
        "seen": seen,
        "fixture": seen.fixture,
        "league": seen.league,
        "matches": matches,
        "cursor": cursor,
        "i_am_ready": viewer is not None and viewer.id in seen.ready,
    }
