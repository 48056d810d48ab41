"""Guards that turn somebody away by who they are, before any of their request's body is read.

The services check again, in the transaction that makes the change.
"""

from litestar.handlers import BaseRouteHandler

from arena.core.errors import Unauthorized
from arena.core.person import Person, require_account, require_role
from arena.site.addresses import Connection
from arena.site.viewer import current_viewer, refuse_suspended


def asker() -> Person:
    refuse_suspended()
    return require_account(current_viewer())


def somebody() -> Person:
    """A guest will do."""
    refuse_suspended()
    if (viewer := current_viewer()) is None:
        raise Unauthorized("you are not signed in")
    return viewer


def token_holder() -> Person:
    if (viewer := current_viewer()) is None or viewer.is_guest:
        raise Unauthorized("send an API token as `Authorization: Bearer TOKEN`")
    return viewer


async def accounts_only(_connection: Connection, _handler: BaseRouteHandler) -> None:
    asker()


async def organisers_only(_connection: Connection, _handler: BaseRouteHandler) -> None:
    require_role(asker(), "organiser")


async def admins_only(_connection: Connection, _handler: BaseRouteHandler) -> None:
    require_role(current_viewer(), "admin")
