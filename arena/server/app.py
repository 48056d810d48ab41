"""The ASGI application: every route, and what all of them share."""

from typing import cast

from litestar import Litestar
from litestar.config.compression import CompressionConfig
from litestar.datastructures import State
from litestar.di import Provide
from litestar.types import (
    ASGIApp,
    LifeSpanReceive,
    LifeSpanScope,
    LifeSpanSend,
    Receive,
    Scope,
    Send,
)

from arena.accounts.pages.identity import refusing_unidentified, with_identity
from arena.core.context import Arena
from arena.core.errors import Invalid
from arena.leagues.pages.notices import NOTICES
from arena.operations.pages import admin, monitoring
from arena.server import api, routes
from arena.server.admission import within_capacity
from arena.site.api_conventions import require_readable_json
from arena.site.assets import static_file
from arena.site.errors import answer_error
from arena.site.forms import MAX_BODY_BYTES
from arena.site.handlers import COMPRESSES_ITSELF, GZIP_LEVEL
from arena.site.i18n import _
from arena.site.middleware.headers import add_standard_headers
from arena.site.middleware.measuring import with_measures
from arena.site.middleware.origins import refusing_other_origins
from arena.site.middleware.socket_failures import note_socket_failure, with_outages_explained
from arena.site.notices import with_notices
from arena.site.preferences import with_preferences
from arena.site.viewer import current_viewer


def create_app(arena: Arena) -> Litestar:
    """The site of one arena. It must run on the event loop that opened `arena`."""
    site = _Site(
        route_handlers=[
            *routes.ROUTES,
            admin.ROUTER,
            api.router(),
            static_file,
            *monitoring.ROUTES,
        ],
        dependencies={
            "arena": Provide(_arena, sync_to_thread=False),
            "viewer": Provide(current_viewer, sync_to_thread=False),
        },
        state=State({"arena": arena, "notices": NOTICES}),
        middleware=[refusing_other_origins, refusing_unidentified, _refusing_nul, within_capacity],
        request_max_body_size=MAX_BODY_BYTES,
        before_request=require_readable_json,
        before_send=[add_standard_headers],
        exception_handlers={Exception: answer_error, 500: answer_error},
        after_exception=[note_socket_failure],
        compression_config=CompressionConfig(
            backend="gzip", gzip_compress_level=GZIP_LEVEL, exclude_opt_key=COMPRESSES_ITSELF
        ),
        openapi_config=api.openapi_config(),
        # Logging is the command's to set up; Litestar would replace the root logger's handlers.
        logging_config=None,
    )
    for wrap in (
        with_outages_explained,
        with_notices,
        with_identity,
        with_preferences,
        with_measures,
    ):
        site.asgi_handler = wrap(site.asgi_handler)
    return site


def _arena(state: State) -> Arena:
    return cast(Arena, state.arena)


def _refusing_nul(app: ASGIApp) -> ASGIApp:
    """No name or id holds one, and not every database can be asked for it."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if "\0" in scope["path"] or b"%00" in scope["query_string"]:
            raise Invalid(_("the address holds a NUL character"))
        await app(scope, receive, send)

    return guarded


class _Site(Litestar):
    """Answers HEAD wherever it answers GET, for monitors and link previews."""

    async def __call__(
        self,
        scope: Scope | LifeSpanScope,
        receive: Receive | LifeSpanReceive,
        send: Send | LifeSpanSend,
    ) -> None:
        if scope.get("method") == "HEAD":
            # The server keeps its own scope, and so still leaves the body out.
            scope = cast(Scope, {**scope, "method": "GET"})
        await super().__call__(scope, receive, send)
