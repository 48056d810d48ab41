"""Counting, timing and logging requests, by route: a path may hold a token, and is never used."""

import logging
import time
from http import HTTPMethod

from litestar.enums import ScopeType
from litestar.types import ASGIApp, Message, Receive, Scope, Send

from arena import metrics

_log = logging.getLogger(__name__)


def route_of(scope: Scope) -> str:
    """Such as `/invitations/{token}`."""
    return scope.get("path_template") or "unknown"


def with_measures(app: ASGIApp) -> ASGIApp:
    async def measured(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != ScopeType.HTTP:
            with metrics.WEBSOCKETS.track_inprogress():
                await app(scope, receive, send)
            return
        status, began = 500, time.perf_counter()

        async def send_and_note(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
            await send(message)

        try:
            await app(scope, receive, send_and_note)
        finally:
            _record(scope, status, time.perf_counter() - began)

    return measured


def _record(scope: Scope, status: int, seconds: float) -> None:
    method, route = str(scope.get("method")), route_of(scope)
    if method not in HTTPMethod.__members__:
        method = "other"
    metrics.HTTP_REQUESTS.labels(method, route, status).inc()
    metrics.HTTP_SECONDS.labels(method, route).observe(seconds)
    if _log.isEnabledFor(logging.DEBUG):
        client = scope["client"][0] if scope["client"] else None
        details = {"method": method, "route": route, "status": status, "client": client}
        _log.debug("request", extra={**details, "ms": round(seconds * 1000, 1)})
