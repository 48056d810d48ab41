"""What the forms of a league's pages have in common."""

from litestar.handlers import BaseRouteHandler

from arena.core.context import Arena
from arena.core.errors import NotFound
from arena.leagues.browsing import League, get_league
from arena.leagues.entrants.browsing import EntrantSummary
from arena.leagues.terms import organised_terms
from arena.site.access import asker
from arena.site.addresses import Connection, arena_of


async def organised(arena: Arena, slug: str) -> League:
    """The league, if the asker may change it."""
    await organised_terms(arena, asker(), slug)
    return await get_league(arena, slug, asker())


def entrant_in(league: League, entrant_id: str) -> EntrantSummary:
    for entrant in league.entrants:
        if entrant.id == entrant_id:
            return entrant
    raise NotFound("this league has no such entrant")


async def its_organiser_only(connection: Connection, _handler: BaseRouteHandler) -> None:
    """For a route with a league's `slug` in its path."""
    await organised_terms(arena_of(connection), asker(), connection.path_params["slug"])
