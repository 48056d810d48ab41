"""The list of matches, with its filters."""

from collections import Counter
from typing import Literal

from litestar import Response, get
from litestar.params import FromQuery

from arena.core.namesakes import told_apart
from arena.games import VARIANTS
from arena.leagues.browsing import get_league, list_leagues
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
    leagues = {item.slug: item.name for item in (await list_leagues(arena)).items}
    players = {}
    if league:
        chosen = await get_league(arena, league, current_viewer())
        leagues[league] = chosen.summary.name
        players = {one.id: one.name for row in chosen.standings for one in row.players}
        alone = [(row.players[0].id, row.name) for row in chosen.standings if len(row.players) == 1]
        # A house bot may play for several entrants, and then has no one name in the standings.
        entered = Counter(one.id for row in chosen.standings for one in row.players)
        players |= {id: name for id, name in alone if entered[id] == 1}
        if chosen.summary.played_elsewhere:
            # Its matches were played by each entrant's code, under the entrant's own id.
            players = {row.id: row.name for row in chosen.standings}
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
