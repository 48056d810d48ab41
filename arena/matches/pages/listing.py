"""The list of matches, with its filters."""

from typing import Literal

from litestar import Response, get
from litestar.params import FromQuery

from arena.core.namesakes import told_apart
from arena.games import VARIANTS
from arena.leagues.browsing import names_in_league, public_league_names
from arena.matches.browsing import list_matches
from arena.site.handlers import TheArena
from arena.site.rendering import page
from arena.site.viewer import current_viewer
from arena.site.wording import shown_name, variant_name

_PER_PAGE = 25


@get("/matches")
async def match_list(
    arena: TheArena,
    league: FromQuery[str] = "",
    player: FromQuery[str] = "",
    variant: FromQuery[str] = "",
    status: FromQuery[Literal["", "playing", "finished"]] = "",
    cursor: FromQuery[str] = "",
) -> Response[str]:
    leagues = await public_league_names(arena)
    players: dict[str, str] = {}
    if league:
        leagues[league], players = await names_in_league(arena, league, current_viewer())
        # The form sends the last league's entrant along with a newly chosen league.
        player = player if player in players else ""
    matches = await list_matches(
        arena,
        league=league,
        player=player,
        variant=variant,
        status=status or None,
        cursor=cursor,
        limit=_PER_PAGE,
        viewer=current_viewer(),
    )
    seats = (seat for match in matches.items for seat in match.seats)
    players = {seat.player_id: seat.name for seat in seats if seat.player_id == player} | players
    labels = told_apart({id: shown_name(name) for id, name in players.items()})
    return page(
        "matches/list.html",
        matches=matches,
        cursor=cursor,
        filters={"league": league, "player": player, "variant": variant, "status": status},
        leagues=leagues.items(),
        players=sorted(labels.items(), key=lambda item: item[1].casefold()),
        variants=[(name, variant_name(name)) for name in VARIANTS],
    )
