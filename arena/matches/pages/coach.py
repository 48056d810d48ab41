"""The coach's answer for one move of a finished match. The replay shows it in place."""

from litestar import Response, get
from litestar.params import FromPath

from arena.games import DECK, get_variant
from arena.matches.browsing import get_match, get_record
from arena.matches.coach import ask_coach
from arena.matches.pages.match import Count
from arena.matches.pages.replay import replay_at
from arena.matches.pages.seating import names_in
from arena.site.addresses import AnyRequest, client_address
from arena.site.handlers import TheArena, Viewer
from arena.site.looks import looks_of
from arena.site.rendering import page
from arena.site.wording import card_name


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
    word_name = looks_of(match.variant).word_name
    return page(
        "matches/coach.html",
        match=match,
        game=get_variant(match.variant).game,
        names=replay.names,
        replay=replay,
        coaching=coaching,
        action_name=lambda action: card_name(action) if action in DECK else word_name(action),
    )
