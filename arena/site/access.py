"""Guards that turn somebody away by who they are, before any of their request's body is read.

The services check again, in the transaction that makes the change.
"""

from litestar.handlers import BaseRouteHandler

from arena.accounts.pages.identity import current_viewer, refuse_suspended
from arena.core.person import Person, require_account, require_role
from arena.leagues.terms import organised_terms
from arena.site.addresses import Connection, arena_of


def asker() -> Person:
    refuse_suspended()
    return require_account(current_viewer())


async def accounts_only(_connection: Connection, _handler: BaseRouteHandler) -> None:
    asker()


async def organisers_only(_connection: Connection, _handler: BaseRouteHandler) -> None:
    require_role(asker(), "organiser")


async def its_organiser_only(connection: Connection, _handler: BaseRouteHandler) -> None:
    """For a route with a league's `slug` in its path."""
    await organised_terms(arena_of(connection), asker(), connection.path_params["slug"])
