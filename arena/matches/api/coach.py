"""The coach."""

from typing import Annotated

from litestar import get
from litestar.params import FromPath, QueryParameter
from msgspec import Struct

from arena.matches.browsing import get_record
from arena.matches.coach import COACH, Coaching, ask_coach, ask_review
from arena.site.addresses import AnyRequest, client_address
from arena.site.api_conventions import errors
from arena.site.handlers import TheArena, Viewer
from arena.site.looks import why_costly


class CostlyMove(Struct):
    hand: int
    action: int
    """Its index in the hand's actions."""
    played: str
    better: str
    chance: float
    """The seat's estimated chance of winning the match after what it played, from 0 to 1."""
    cost: float
    """How much higher that chance is after the better move."""
    reason: str
    """In the request's language, and addressed to the seat's player."""


class SeatReview(Struct):
    bot: str
    seat: int
    ready: bool
    """Until it is, the rest is empty. Ask again: each request waits a few seconds."""
    mistakes: list[CostlyMove]
    """Three at most, the costliest first. A clean match has none."""
    judged: int
    """How many choices the seat's player made."""
    left_out: int
    """How many the clock, a fault or a stand-in made instead."""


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


@get("/matches/{id:str}/coach/review", responses=errors(404, 409, 429))
async def get_review(
    request: AnyRequest,
    arena: TheArena,
    viewer: Viewer,
    id: FromPath[str],
    seat: Annotated[int, QueryParameter(ge=0, description="From 0.")],
) -> SeatReview:
    """The seat's moves that cost most, and why, by what it could see. 409 while in play."""
    review = await ask_review(arena, id, seat, viewer, client_address(request), why_costly)
    if review is None:
        return SeatReview(COACH, seat, False, [], 0, 0)
    moves = [
        CostlyMove(
            *each.point,
            each.played,
            each.better,
            round(each.chance, 4),
            round(each.cost, 4),
            " ".join(why_costly(each)),
        )
        for each in review.mistakes
    ]
    return SeatReview(COACH, seat, True, moves, review.judged, review.left_out)
