"""Refusing what a page on another site makes a visitor's browser send.

Browsers say where a request comes from in headers that no page can forge, so forms need no token.
"""

import logging

from litestar.connection import ASGIConnection
from litestar.types import ASGIApp, Receive, Scope, Send

from arena.core.errors import Forbidden
from arena.site.addresses import Connection, own_origin, site_url

_log = logging.getLogger(__name__)

_SAFE_METHODS = ("GET", "HEAD", "OPTIONS")


def refusing_other_origins(app: ASGIApp) -> ASGIApp:
    """Middleware for every request that may change something, and every WebSocket handshake."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") not in _SAFE_METHODS and _is_foreign(ASGIConnection(scope)):
            raise Forbidden("this was sent from another site, so nothing was done")
        await app(scope, receive, send)

    return guarded


def _is_foreign(connection: Connection) -> bool:
    # This one holds whatever a proxy does to Host. `same-site` is a sibling domain or another port.
    if (relation := connection.headers.get("sec-fetch-site")) is not None:
        return relation not in ("same-origin", "none")
    # Browsers leave it out over plain HTTP, and some do for WebSockets, but then send Origin.
    origin = connection.headers.get("origin")
    if origin is None:
        return False
    site = site_url(connection)
    ours = {site, own_origin(connection)}
    # A proxy may have ended TLS without saying so. The reverse is never accepted.
    ours |= {url.replace("http://", "https://", 1) for url in ours}
    if site.startswith("https:"):
        ours = {url for url in ours if url.startswith("https:")}
    if origin.lower() in map(_without_default_port, ours):
        return False
    _log.warning("refused origin %.100r; if that is this site, set it as --public-url", origin)
    return True


def _without_default_port(origin: str) -> str:
    return origin.removesuffix(":443" if origin.startswith("https:") else ":80")
