"""What the viewer should know whichever page they are on. base.html shows it under the masthead."""

import logging
from collections.abc import Awaitable, Callable, Sequence
from contextvars import ContextVar
from typing import cast

from litestar.connection import ASGIConnection
from litestar.enums import ScopeType
from litestar.types import ASGIApp, Receive, Scope, Send
from msgspec import Struct

from arena.core.context import Arena
from arena.core.person import Person
from arena.errors import StorageError
from arena.site.addresses import Connection, arena_of, is_for_api
from arena.site.viewer import current_viewer

_log = logging.getLogger(__name__)


class Notice(Struct, frozen=True):
    text: str
    link: str
    link_text: str
    is_bad: bool = False
    is_a_call: bool = False
    """It only asks them to come to `link`, and so does not show there."""


Provider = Callable[[Arena, Person], Awaitable[list[Notice]]]
"""Each is asked for every page that somebody opens, so it may cost no more than an indexed read."""

notices: ContextVar[Sequence[Notice]] = ContextVar("notices", default=())
"""For the page in hand."""


async def notices_for(connection: Connection, path: str) -> list[Notice]:
    if (person := current_viewer()) is None:
        return []
    arena, providers = arena_of(connection), cast(list[Provider], connection.app.state.notices)
    found = [notice for provide in providers for notice in await provide(arena, person)]
    return [notice for notice in found if not (notice.is_a_call and notice.link == path)]


def with_notices(app: ASGIApp) -> ASGIApp:
    """Gathers them before the router, since templates cannot wait and error pages show them too."""

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        connection: Connection = ASGIConnection(scope)
        found: list[Notice] = []
        is_fragment = connection.headers.get("sec-fetch-dest") == "empty"
        is_page = scope["type"] == ScopeType.HTTP and not is_fragment and not is_for_api(connection)
        # Turning somebody away must cost next to nothing. The page's script asks for them later.
        if is_page and not arena_of(connection).capacity.turns_pages_away:
            try:
                found = await notices_for(connection, scope["path"])
            except StorageError:
                pass  # The page meets the outage too, and reports it.
            except Exception:
                _log.exception("a page goes without its notices")
        outer = notices.set(found)
        try:
            await app(scope, receive, send)
        finally:
            notices.reset(outer)

    return serve
