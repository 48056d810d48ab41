"""The coach."""

from typing import Annotated

from litestar import get
from litestar.params import FromPath, QueryParameter

from arena.matches.browsing import get_record
from arena.matches.coach import Coaching, ask_coach
from arena.site.addresses import AnyRequest, client_address
from arena.site.api_conventions import errors
from arena.site.handlers import TheArena, Viewer


@get("/matches/{id:str}/coach", responses=errors(404, 409, 429))
async def get_coaching(
    request: AnyRequest,
    arena: TheArena,
    viewer: Viewer,
    id: FromPath[str],
    hand: Annotated[int, QueryParameter(ge=0, description="From 0.")],
    action: Annotated[int, QueryParameter(ge=0, description="Its index in the hand's actions.")],
) -> Coaching:
    """What `hard` would do in place of that action, from that seat's view. 409 while in play."""
    record = await get_record(arena, id, viewer)
    return await ask_coach(arena, record, hand, action, client_address(request))
