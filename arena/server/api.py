"""The features' JSON routes, and the document that describes them."""

from importlib.metadata import version

from litestar import Router
from litestar.openapi import OpenAPIConfig
from litestar.openapi.plugins import JsonRenderPlugin
from litestar.openapi.spec import Components, SecurityScheme

from arena.accounts import api as me
from arena.authors import api as bots
from arena.ladders import api as ladders
from arena.leagues.api import bot_requests, fixtures, leagues, setup, sheets, stages
from arena.leagues.evening import api as evening
from arena.leagues.hand_ins import api as hand_ins
from arena.leagues.publishing import api as publishing
from arena.leagues.room import api as room
from arena.matches.api import coach, matches
from arena.profiles import api as players
from arena.series import api as series
from arena.site.handlers import handlers_in

_TOKEN = SecurityScheme("http", scheme="bearer", description="An API token, from /account.")
_BY_TAG = {
    "leagues": (leagues, stages, sheets, setup, fixtures, bot_requests, room, evening),
    "contests": (hand_ins, publishing),
    "matches": (matches, coach),
    "players": (players,),
    "people": (me,),
    "bots": (bots,),
    "ladders": (ladders,),
    "series": (series,),
}


def router() -> Router:
    tagged = [
        Router("/", route_handlers=handlers_in(*map(vars, modules)), tags=[tag])
        for tag, modules in _BY_TAG.items()
    ]
    return Router("/api/v1", route_handlers=tagged)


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
