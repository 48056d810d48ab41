"""Who a token belongs to."""

from litestar import get
from msgspec import Struct

from arena.core.errors import Unauthorized
from arena.core.person import Role
from arena.site.api_conventions import with_token
from arena.site.handlers import Viewer


class Me(Struct, frozen=True):
    id: str
    """The `player_id` of their seats."""
    name: str
    is_guest: bool
    role: Role


@get("/me", **with_token(403))
async def get_me(viewer: Viewer) -> Me:
    """The person whose token this is."""
    if viewer is None:
        raise Unauthorized("send an API token as `Authorization: Bearer TOKEN`")
    return Me(viewer.id, viewer.name, viewer.is_guest, viewer.role)
