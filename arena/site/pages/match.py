"""One match: the spectator's table while it is in play, and the replay once it is over."""

from typing import Annotated

from litestar import Response, get
from litestar.di import NamedDependency
from litestar.params import FromPath, FromQuery, QueryParameter

from arena.service.browsing_matches import MatchSummary, get_match, get_record, watch
from arena.service.context import Arena
from arena.site.rendering import link, page
from arena.site.replay import ending_sentence, replay_at
from arena.site.seating import names_for
from arena.site.table import render_table
from arena.site.wording import fault_sentence

Count = Annotated[int, QueryParameter(ge=0)]


@get("/matches/{match_id:str}")
async def match_page(
    arena: NamedDependency[Arena],
    match_id: FromPath[str],
    hand: Count = 0,
    action: Count = 0,
    view: FromQuery[str] = "all",
) -> Response[str]:
    match = await get_match(arena, match_id)
    if match.status == "playing":
        return await _spectating(arena, match, "matches/live.html")
    record = await get_record(arena, match_id)
    replay = replay_at(record, hand, action, view)
    names = replay.names
    return page(
        "matches/replay.html",
        match=match,
        names=names,
        replay=replay,
        ending=ending_sentence(record, names),
        faults=[(f, fault_sentence(f.reason, names.seats[f.seat])) for f in record.faults],
    )


@get("/matches/{match_id:str}/replay")
async def replay_fragment(
    arena: NamedDependency[Arena],
    match_id: FromPath[str],
    hand: Count = 0,
    action: Count = 0,
    view: FromQuery[str] = "all",
) -> Response[str]:
    replay = replay_at(await get_record(arena, match_id), hand, action, view)
    return page("matches/_replay.html", replay=replay)


@get("/matches/{match_id:str}/live")
async def live_fragment(arena: NamedDependency[Arena], match_id: FromPath[str]) -> Response[str]:
    match = await get_match(arena, match_id)
    if match.status == "playing":
        return await _spectating(arena, match, "matches/_live.html")
    hands = (await get_record(arena, match_id)).hands
    ending = link(f"/matches/{match.id}", hand=len(hands) - 1, action=len(hands[-1].actions))
    return page("matches/_over.html", ending=ending)


async def _spectating(arena: Arena, match: MatchSummary, template: str) -> Response[str]:
    names = names_for([seat.name for seat in match.seats])
    table = render_table(await watch(arena, match.id), names)
    return page(template, match=match, names=names, table=table)


ROUTES = [match_page, replay_fragment, live_fragment]
