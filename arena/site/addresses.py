"""Where a request comes from, and where the site is."""

from ipaddress import IPv6Address, IPv6Network, ip_address
from typing import Any

from litestar import Request
from litestar.connection import ASGIConnection

from arena.core.context import Arena

Connection = ASGIConnection[Any, Any, Any, Any]
AnyRequest = Request[Any, Any, Any]


def arena_of(connection: Connection) -> Arena:
    arena: Arena = connection.app.state.arena
    return arena


def is_for_api(connection: Connection) -> bool:
    path = connection.scope["path"]
    return path == "/api" or path.startswith(("/api/", "/schema/"))


def client_address(connection: Connection) -> str:
    """For rate limits. One IPv6 subscriber has a whole /64, so that counts as one address."""
    try:
        address = ip_address(connection.client.host if connection.client else "")
    except ValueError:
        return "unknown"
    if isinstance(address, IPv6Address):
        return str(address.ipv4_mapped or IPv6Network((int(address), 64), strict=False))
    return str(address)


def own_origin(connection: Connection) -> str:
    """The scheme and host that the request arrived with."""
    scheme = "https" if connection.scope["scheme"] in ("https", "wss") else "http"
    return f"{scheme}://{connection.headers.get('host') or connection.base_url.netloc}".lower()


def site_url(connection: Connection) -> str:
    """What links to this site begin with. It has no closing slash."""
    return arena_of(connection).settings.public_url or own_origin(connection)
