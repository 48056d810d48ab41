"""The page for a room's screen. It is the same for everybody who may see the league."""

import asyncio
import gzip
from collections.abc import Hashable
from hashlib import sha256
from typing import Any

from litestar import MediaType, Response, get
from litestar.params import FromPath, FromQuery
from markupsafe import Markup
from msgspec import Struct
from sqlmodel import Session

from arena.competition.round_clock import clock_until
from arena.core.context import Arena
from arena.core.person import Person
from arena.leagues.access import league_row
from arena.leagues.showing.overview import Overview, overview_of
from arena.leagues.showing.rounds import Round, round_of
from arena.leagues.showing.sharing import glimpse_for, shared
from arena.leagues.showing.slides import Show, slides_of
from arena.leagues.showing.viewing import Number
from arena.site import rendering
from arena.site.addresses import AnyRequest, arena_of, site_url
from arena.site.handlers import COMPRESSES_ITSELF, GZIP_LEVEL, TheArena, Viewer
from arena.site.i18n import language
from arena.site.viewer import current_viewer
from arena.times import in_ms

_REFRESH_MS = 3000
_TURN_SECONDS = 8
_ANSWERS_KEPT = 32


class _Drawn(Struct, frozen=True):
    overview: Overview
    round: Round
    slides: list[Markup]
    version: str
    answers: dict[Hashable, bytes] = {}
    """For all the screens that ask in the same second."""


@get("/leagues/{slug:str}/projector")
async def projector_page(
    request: AnyRequest,
    arena: TheArena,
    viewer: Viewer,
    slug: FromPath[str],
    show: FromQuery[Show | None] = None,
    slide: Number = None,
) -> Response[str]:
    context = await _context(request, arena, viewer, slug, show)
    return rendering.page("leagues/showing/projector.html", **context, slide=slide or 1, seen="")


@get("/leagues/{slug:str}/projector/live", opt={COMPRESSES_ITSELF: True})
async def projector_fragment(
    request: AnyRequest,
    slug: FromPath[str],
    show: FromQuery[Show | None] = None,
    seen: FromQuery[str] = "",
) -> Response[bytes]:
    """It leaves out the slides if the screen has `seen` their version."""
    # Not injected, which would start a task for each at every request.
    context = await _context(request, arena_of(request), current_viewer(), slug, show)
    drawn, clock = context["drawn"], context["clock"]
    is_zipped = "gzip" in request.headers.get("accept-encoding", "")
    face = clock and (clock.left_ms // 1000, not clock.left_ms, clock.paused)
    key = (seen == drawn.version, face, context["site_url"], is_zipped)
    if (answer := drawn.answers.get(key)) is None:
        html = rendering.render("leagues/showing/_projector.html", **context, slide=1, seen=seen)
        answer = gzip.compress(html.encode(), GZIP_LEVEL) if is_zipped else html.encode()
        if len(drawn.answers) < _ANSWERS_KEPT:
            drawn.answers[key] = answer
    headers = {"vary": "Accept-Encoding"} | ({"content-encoding": "gzip"} if is_zipped else {})
    return Response(answer, media_type=MediaType.HTML, headers=headers)


async def _context(
    request: AnyRequest, arena: Arena, viewer: Person | None, slug: str, show: Show | None
) -> dict[str, Any]:
    now = arena.clock.now_ms()

    def read(session: Session) -> tuple[Overview, Round]:
        league = league_row(session, slug, viewer)
        overview = overview_of(arena, session, league, None)
        return overview, round_of(session, league, overview.stage, overview.stage.round, now)

    async def draw() -> _Drawn:
        overview, round = await shared(arena, glimpse, "room", lambda: arena.database.read(read))
        return await asyncio.to_thread(_draw, overview, round, show)

    glimpse = await glimpse_for(arena, slug, viewer)
    drawn = await shared(arena, glimpse, (language.get(), show), draw)
    ends_at = drawn.round.ends_at
    return {
        "drawn": drawn,
        "league": drawn.overview.league,
        "show": show,
        "clock": ends_at and clock_until(in_ms(ends_at), glimpse.paused_at, arena.clock.now_ms()),
        "site_url": site_url(request),
        "refresh_ms": _REFRESH_MS,
        "turn_seconds": _TURN_SECONDS,
    }


def _draw(overview: Overview, round: Round, show: Show | None) -> _Drawn:
    slides = slides_of(overview, round, show)
    drawn = [
        rendering.render(
            "leagues/showing/_slide.html",
            overview=overview,
            slide=slide,
            number=number,
            count=len(slides),
        )
        for number, slide in enumerate(slides or [None], 1)
    ]
    return _Drawn(overview, round, drawn, sha256("".join(drawn).encode()).hexdigest()[:16])
