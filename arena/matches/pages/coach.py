"""The coach: its answer for one move, which the replay shows in place, and a seat's review."""

from functools import partial

from litestar import Response, get
from litestar.params import FromPath

from arena.games import get_variant
from arena.matches.browsing import get_match, get_record
from arena.matches.coach import ask_coach, ask_review
from arena.matches.pages.match import Count
from arena.matches.pages.replay import action_name, marks_of, replay_at
from arena.matches.pages.seating import names_in
from arena.site.addresses import AnyRequest, client_address
from arena.site.handlers import TheArena, Viewer
from arena.site.looks import why_costly
from arena.site.rendering import page
from arena.workshop.reviewing import MOST_MARKED

_ASK_AGAIN_SECONDS = 1


@get("/matches/{match_id:str}/coach")
async def coach_page(
    request: AnyRequest,
    arena: TheArena,
    viewer: Viewer,
    match_id: FromPath[str],
    hand: Count = 0,
    action: Count = 0,
) -> Response[str]:
    record = await get_record(arena, match_id, viewer)
    coaching = await ask_coach(arena, record, hand, action, client_address(request))
    match = await get_match(arena, match_id, viewer)
    replay = replay_at(record, names_in(match), hand, action, str(coaching.seat))
    return page(
        "matches/coach.html",
        match=match,
        game=get_variant(match.variant).game,
        names=replay.names,
        replay=replay,
        coaching=coaching,
        action_name=partial(action_name, match.variant),
    )


@get("/matches/{match_id:str}/coach/review")
async def review_page(
    request: AnyRequest, arena: TheArena, viewer: Viewer, match_id: FromPath[str], seat: Count = 0
) -> Response[str]:
    review = await ask_review(arena, match_id, seat, viewer, client_address(request), why_costly)
    match = await get_match(arena, match_id, viewer)
    answer = page(
        "matches/review.html",
        match=match,
        names=names_in(match),
        seat=seat,
        is_own=viewer is not None and match.seats[seat].player_id == viewer.id,
        review=review,
        marks=marks_of(review),
        most=MOST_MARKED,
    )
    if review is None:
        answer.headers.update({"refresh": str(_ASK_AGAIN_SECONDS), "cache-control": "no-store"})
    return answer
