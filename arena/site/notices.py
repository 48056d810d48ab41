"""What the viewer should know whichever page they are on. base.html shows it under the masthead."""

import logging
from collections.abc import Awaitable, Callable, Sequence
from contextvars import ContextVar

from litestar.connection import ASGIConnection
from litestar.enums import ScopeType
from litestar.types import ASGIApp, Receive, Scope, Send
from msgspec import Struct

from arena.accounts.pages.identity import current_viewer
from arena.authors.views import my_down_bots
from arena.core.context import Arena
from arena.core.person import Person
from arena.errors import StorageError
from arena.leagues.bots import my_bots_at_risk
from arena.leagues.entrants.bot_requests import count_unanswered
from arena.leagues.fixtures.mine import Call, Move, my_calls, my_moves
from arena.site.addresses import Connection, arena_of, is_for_api
from arena.site.i18n import _, listed, ngettext
from arena.site.local_times import in_zone

_log = logging.getLogger(__name__)


class Notice(Struct, frozen=True):
    text: str
    link: str
    link_text: str
    is_bad: bool = False
    is_a_call: bool = False
    """It only asks them to come to `link`, and so does not show there."""


async def _bots_unable(arena: Arena, person: Person) -> list[Notice]:
    if person.is_guest:
        return []
    texts = {
        name: _("Your bot %(name)s is down, and gets no new matches.", name=name)
        for name in await my_down_bots(arena, person)
    }
    for risk in await my_bots_at_risk(arena, person):
        texts[risk.bot] = _(
            "Your bot %(name)s cannot play in %(leagues)s, and stands to lose matches by walkover.",
            name=risk.bot,
            leagues=listed([league.name for league in risk.leagues]),
        )
    return [Notice(text, f"/bots/{bot}", _("See why"), is_bad=True) for bot, text in texts.items()]


async def _bot_requests(arena: Arena, person: Person) -> list[Notice]:
    if person.is_guest or not (count := await count_unanswered(arena, person)):
        return []
    text = ngettext(
        "A league is waiting for you to agree to your bot’s entry.",
        "%(num)s entries of your bots are waiting for you to agree.",
        count,
    )
    return [Notice(text, "/bot-requests", _("See the terms"), is_a_call=True)]


async def _fixture_calls(arena: Arena, person: Person) -> list[Notice]:
    def notice(call: Call) -> Notice:
        if call.why == "begun":
            text = _("Your match in %(league)s has begun.", league=call.league)
            return Notice(text, call.path, _("Go to your table"), is_a_call=True)
        text = _("It is time for your fixture in %(league)s.", league=call.league)
        if call.waiting:
            text = ngettext(
                "%(names)s is waiting for you in %(league)s.",
                "%(names)s are waiting for you in %(league)s.",
                len(call.waiting),
                names=listed(call.waiting),
                league=call.league,
            )
        return Notice(text, call.path, _("Go to the fixture"), is_a_call=True)

    return [] if person.is_guest else list(map(notice, await my_calls(arena, person)))


async def _moved_fixtures(arena: Arena, person: Person) -> list[Notice]:
    def notice(move: Move) -> Notice:
        text = _("A fixture of yours in %(league)s has new dates.", league=move.league)
        if move.to is not None:
            when = in_zone(move.to, move.timezone)
            text = _("You have a new time in %(league)s: %(when)s.", league=move.league, when=when)
        return Notice(text, move.path, _("See the change"), is_a_call=True)

    return [] if person.is_guest else list(map(notice, await my_moves(arena, person)))


# Each is asked for every page that somebody opens, so it must cost no more than an indexed read.
_PROVIDERS: list[Callable[[Arena, Person], Awaitable[list[Notice]]]] = [
    _fixture_calls,
    _moved_fixtures,
    _bots_unable,
    _bot_requests,
]

notices: ContextVar[Sequence[Notice]] = ContextVar("notices", default=())
"""For the page in hand."""


async def notices_for(arena: Arena, person: Person | None, path: str) -> list[Notice]:
    if person is None:
        return []
    found = [notice for provide in _PROVIDERS for notice in await provide(arena, person)]
    return [notice for notice in found if not (notice.is_a_call and notice.link == path)]


def with_notices(app: ASGIApp) -> ASGIApp:
    """Gathers them before the router, since templates cannot wait and error pages show them too."""

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        connection: Connection = ASGIConnection(scope)
        found: list[Notice] = []
        is_fragment = connection.headers.get("sec-fetch-dest") == "empty"
        if scope["type"] == ScopeType.HTTP and not is_fragment and not is_for_api(connection):
            try:
                found = await notices_for(arena_of(connection), current_viewer(), scope["path"])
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
