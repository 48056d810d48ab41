"""Who is asked to wait when the server is past its capacity, and how they are told."""

from typing import Any, Literal

from litestar import Request, Response
from litestar.enums import ScopeType
from litestar.types import ASGIApp, Receive, Scope, Send
from sqlalchemy import bindparam
from sqlmodel import col, select

from arena import metrics
from arena.core.context import Arena
from arena.site.addresses import AnyRequest, arena_of, is_for_api
from arena.site.errors import ErrorBody, Problem
from arena.site.forms import typed_in
from arena.site.i18n import _
from arena.site.middleware.measuring import route_of
from arena.site.notices import notices
from arena.site.rendering import page
from arena.site.viewer import current_viewer
from arena.store.tables import MatchRow
from arena.tables.company import company_at

Work = Literal["table", "deal", "rematch", "bots", "spectator", "page"]

# Any other form is always taken.
FORMS: dict[str, Work] = {
    "/play": "table",
    "/rooms/new": "table",
    "/ranked": "table",
    "/bots/{name}/challenge": "table",
    "/tables/{table_id}/start": "deal",
    "/tables/{table_id}/rematch": "rematch",
    "/bots/{name}/practice": "bots",
    "/api/v1/bots/{name}/practice": "bots",
    "/ladders/{variant}/practice": "bots",
    "/api/v1/ladders/{variant}/practice": "bots",
}
_TABLE, _MATCH = "/tables/{table_id}", "/matches/{match_id}"
# What the operator needs, and every step of the way to a seat that is waiting for somebody.
NEVER_WAITS = (
    *("/static/", "/healthz/", "/readyz/", "/metrics/", "/admin/", "/sign-in/", "/notices/"),
    *("/join/", "/r/", "/go/", "/invitations/", "/tables/", "/fixtures/", "/ranked/status/"),
    *(f"/leagues/{{slug}}/{page}/" for page in ("evening", "desk", "let-in", "fixtures/{number}")),
    *("/api/v1/me/", "/api/v1/codes/", "/api/v1/invitations/"),
    *(f"/api/v1/leagues/{{slug}}/{page}/" for page in ("evening", "fixtures/{number}")),
)
_IN_PLAY = select(MatchRow.id).where(
    MatchRow.public_id == bindparam("id"), col(MatchRow.finished_at).is_(None)
)


def within_capacity(app: ASGIApp) -> ASGIApp:
    """It must follow the check of a form's origin, since the waiting page sends the form again."""

    async def admitting(scope: Scope, receive: Receive, send: Send) -> None:
        arena: Arena = scope["app"].state.arena
        if scope["type"] != ScopeType.HTTP:
            with arena.capacity.attending():
                return await app(scope, receive, send)
        request: AnyRequest = Request(scope, receive, send)
        if (work := await _work_of(request)) == "page":
            async with arena.capacity.turn_for_page() as has_turn:
                if has_turn:
                    return await app(scope, receive, send)
        elif work is None or await _has_room(arena, work):
            return await app(scope, receive, send)
        metrics.TURNED_AWAY.labels(work).inc()
        answer = await _waiting(request, arena.capacity.retry_seconds())
        return await answer.to_asgi_response(None, request)(scope, receive, send)

    return admitting


async def _work_of(request: AnyRequest) -> Work | None:
    route = route_of(request.scope)
    if request.method != "GET":
        return FORMS.get(route) if request.method == "POST" else None
    if arena_of(request).capacity.turns_spectators_away and await _is_spectator(request, route):
        return "spectator"
    is_called = any(notice.is_a_call for notice in notices.get())
    return None if is_called or f"{route}/".startswith(NEVER_WAITS) else "page"


async def _is_spectator(request: AnyRequest, route: str) -> bool:
    arena, viewer = arena_of(request), current_viewer()
    if route == _TABLE:
        company = await company_at(arena, request.path_params["table_id"])
        key = None if viewer is None else viewer.key
        is_theirs = key is not None and key == company.table.host_id
        return company.phase == "playing" and company.seat_of(key) is None and not is_theirs
    if route == _MATCH:
        return bool(await arena.database.glance(_IN_PLAY, id=request.path_params["match_id"]))
    return False


async def _has_room(arena: Arena, work: Work) -> bool:
    capacity = arena.capacity
    if work in ("table", "deal"):
        return await capacity.room_for_table(is_gathered=work == "deal")
    return not (capacity.is_swamped if work == "rematch" else capacity.is_full)


async def _waiting(request: AnyRequest, seconds: int) -> Response[Any]:
    answer: Response[Any]
    if is_for_api(request):
        message = _("the server is full; please try again in %(seconds)s s", seconds=seconds)
        answer = Response(ErrorBody(Problem("server_full", message)), status_code=503)
    else:
        form = await typed_in(request) if request.method == "POST" else None
        is_in_place = request.headers.get("sec-fetch-dest") == "empty"
        answer = page("server/full.html", 503, seconds=seconds, form=form, is_in_place=is_in_place)
        if form is None:
            answer.headers["refresh"] = str(seconds)
    answer.headers.update({"retry-after": str(seconds), "cache-control": "no-store"})
    return answer
