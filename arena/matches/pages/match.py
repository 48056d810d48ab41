"""One match: the spectator's table while it is in play, and the replay once it is over."""

from typing import Annotated

from litestar import Response, get, websocket
from litestar.params import FromPath, FromQuery, QueryParameter

from arena.core.context import Arena
from arena.core.person import Person
from arena.matches.browsing import (
    MatchSummary,
    NoRecord,
    Withheld,
    get_match,
    get_record,
    own_side,
    require_known_variant,
)
from arena.matches.pages.luck_chart import luck_chart
from arena.matches.pages.replay import ending_sentence, known_marks, replay_at
from arena.matches.pages.seating import addressed_to, names_in
from arena.site.errors import sentence_of
from arena.site.forms import see_other
from arena.site.handlers import TheArena, Viewer
from arena.site.rendering import page
from arena.site.sockets import Socket
from arena.site.wording import fault_sentence
from arena.tables.pages.live.following import MatchFollower
from arena.tables.pages.live.streaming import seen_by, stream
from arena.tables.views import table_of_match

Count = Annotated[int, QueryParameter(ge=0)]

# Bots can move a thousand times a second, and drawing that for nobody to see would slow them.
_SPECTATOR_REST_SECONDS = 0.3


@get("/matches/{match_id:str}")
async def match_page(
    arena: TheArena,
    viewer: Viewer,
    match_id: FromPath[str],
    hand: Count = 0,
    action: Count = 0,
    view: FromQuery[str] = "all",
) -> Response[str]:
    match = await get_match(arena, match_id, viewer)
    names = names_in(match)
    try:
        if match.status == "playing":
            return await _in_play(arena, viewer, match)
        record = await get_record(arena, match_id, viewer)
    except Withheld:
        return page("matches/no_replay.html", match=match, names=names, why=None)
    except NoRecord as error:
        return page("matches/no_replay.html", match=match, names=names, why=sentence_of(error))
    replay = replay_at(record, names, hand, action, view, known_marks(arena, record, view))
    own_seat = next((s.seat for s in match.seats if viewer and s.player_id == viewer.id), None)
    luck = luck_chart(record, addressed_to(names, own_seat), await own_side(arena, match, viewer))
    return page(
        "matches/replay.html",
        match=match,
        names=names,
        replay=replay,
        luck=luck,
        ending=ending_sentence(record, names),
        faults=[(f, fault_sentence(f.reason, names.seats[f.seat])) for f in record.faults],
    )


@get("/matches/{match_id:str}/replay")
async def replay_fragment(
    arena: TheArena,
    viewer: Viewer,
    match_id: FromPath[str],
    hand: Count = 0,
    action: Count = 0,
    view: FromQuery[str] = "all",
) -> Response[str]:
    names = names_in(await get_match(arena, match_id, viewer))
    record = await get_record(arena, match_id, viewer)
    replay = replay_at(record, names, hand, action, view, known_marks(arena, record, view))
    return page("matches/_replay.html", replay=replay)


@websocket("/matches/{match_id:str}/live")
async def match_stream(
    socket: Socket, arena: TheArena, viewer: Viewer, match_id: FromPath[str]
) -> None:
    follower = MatchFollower(arena, viewer, match_id, seen_by(socket))
    await stream(arena, socket, viewer, follower, _SPECTATOR_REST_SECONDS)


async def _in_play(arena: Arena, viewer: Person | None, match: MatchSummary) -> Response[str]:
    require_known_variant(match.variant)
    table = await table_of_match(arena, viewer, match.id)
    if table is not None and table.my_seat is not None:
        return see_other(f"/tables/{table.id}")
    follower = MatchFollower(arena, viewer, match.id)
    frame = (await follower.news())[-1]
    assert follower.framer is not None
    return page(
        "matches/live.html",
        match=match,
        names=follower.framer.names,
        frame=frame,
        live=frame.whole,
    )
