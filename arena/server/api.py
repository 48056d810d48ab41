"""The features' JSON routes, and the document that describes them."""

from importlib.metadata import version

from litestar import Router
from litestar.openapi import OpenAPIConfig
from litestar.openapi.plugins import JsonRenderPlugin
from litestar.openapi.spec import Components, SecurityScheme

from arena.accounts import api as me
from arena.authors import api as bots
from arena.ladders import api as ladders
from arena.leagues.api import bot_requests, fixtures, leagues, setup
from arena.matches.api import coach, matches
from arena.profiles import api as players

_TOKEN = SecurityScheme("http", scheme="bearer", description="An API token, from /account.")


def router() -> Router:
    return Router(
        "/api/v1",
        route_handlers=[
            *leagues.ROUTES,
            *setup.ROUTES,
            *fixtures.ROUTES,
            *matches.ROUTES,
            *coach.ROUTES,
            *players.ROUTES,
            *me.ROUTES,
            *bots.ROUTES,
            *bot_requests.ROUTES,
            *ladders.ROUTES,
        ],
    )


def openapi_config() -> OpenAPIConfig:
    # Only the document itself: every viewer that Litestar offers loads from another host.
    return OpenAPIConfig(
        title="Naipes Arena",
        version=version("naipes-arena"),
        use_handler_docstrings=True,
        operation_id_creator=lambda handler, _method, _path: handler.handler_name,
        components=Components(security_schemes={"token": _TOKEN}),
        render_plugins=[JsonRenderPlugin()],
    )
