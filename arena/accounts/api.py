"""Who a token belongs to."""

from litestar import get
from litestar.di import NamedDependency
from msgspec import Struct

from arena.core.errors import Unauthorized
from arena.core.person import Person, Role
from arena.site.api_conventions import NEEDS_TOKEN, errors


class Me(Struct, frozen=True):
    id: str
    """The `player_id` of their seats."""
    name: str
    is_guest: bool
    role: Role


@get("/me", tags=["people"], security=NEEDS_TOKEN, responses=errors(401, 403))
async def get_me(viewer: NamedDependency[Person | None]) -> Me:
    """The person whose token this is."""
    if viewer is None:
        raise Unauthorized("send an API token as `Authorization: Bearer TOKEN`")
    return Me(viewer.id, viewer.name, viewer.is_guest, viewer.role)


ROUTES = [get_me]
