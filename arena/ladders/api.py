"""Ladders, the ratings on them, and enrolling."""

from typing import Annotated

from litestar import delete, get, put
from litestar.params import FromPath, QueryParameter

from arena.core.paging import DEFAULT_LIMIT, Page
from arena.games import get_variant
from arena.ladders import entry, views
from arena.ladders.views import Entrant, Ladder, Point, Rated, Rivalry, Rung, Who
from arena.matches.browsing import MatchSummary
from arena.site.api_conventions import Cursor, Limit, errors, with_token
from arena.site.handlers import TheArena, Viewer

_LADDER = "/ladders/{variant:str}"
_ENTRANT = _LADDER + "/entrants/{id:str}"


@get("/ladders", responses=errors())
async def list_ladders(arena: TheArena) -> Page[Ladder]:
    """Every ladder, the oldest first. There is at most one for each variant, so one page."""
    return Page(await views.list_ladders(arena), None)


@get(_LADDER, responses=errors(404))
async def get_ladder(arena: TheArena, variant: FromPath[str]) -> Ladder:
    """One ladder, with its leaders."""
    return await views.get_ladder(arena, variant)


@put(_LADDER, **with_token(403))
async def open_ladder(arena: TheArena, viewer: Viewer, variant: FromPath[str]) -> Ladder:
    """Open the variant's ladder, unless it is open. For organisers and admins."""
    await entry.open_ladder(arena, viewer, variant)
    return await views.get_ladder(arena, get_variant(variant).name)


@get(_LADDER + "/standings", responses=errors(404))
async def get_ladder_standings(
    arena: TheArena,
    variant: FromPath[str],
    who: Annotated[Who, QueryParameter(description="Whom to rank.")] = "all",
    cursor: Cursor = None,
    limit: Limit = DEFAULT_LIMIT,
) -> Page[Rung]:
    """Everybody who is enrolled, the highest rating first."""
    return await views.get_standings(arena, variant, who, cursor, limit)


@get(_LADDER + "/matches", responses=errors(404))
async def list_rated_matches(
    arena: TheArena, variant: FromPath[str], cursor: Cursor = None, limit: Limit = DEFAULT_LIMIT
) -> Page[MatchSummary]:
    """The ladder's rated matches, the latest to be rated first."""
    return await views.rated_matches(arena, variant, cursor, limit)


@get(_ENTRANT, responses=errors(404))
async def get_ladder_entrant(arena: TheArena, variant: FromPath[str], id: FromPath[str]) -> Entrant:
    """A player's rating, the points of its chart, and their most frequent rivals."""
    return await views.get_entrant(arena, variant, id)


@put(_ENTRANT, **with_token(403, 404, 409))
async def enrol_on_ladder(
    arena: TheArena, viewer: Viewer, variant: FromPath[str], id: FromPath[str]
) -> Entrant:
    """Enrol your bot, or yourself. One who has been on the ladder before keeps that rating."""
    await entry.set_enrolled(arena, viewer, variant, id, True)
    return await views.get_entrant(arena, variant, id)


@delete(_ENTRANT, **with_token(403, 404))
async def withdraw_from_ladder(
    arena: TheArena, viewer: Viewer, variant: FromPath[str], id: FromPath[str]
) -> None:
    """Withdraw your bot, or yourself. Matches in play are played out and rated."""
    await entry.set_enrolled(arena, viewer, variant, id, False)


@get(_ENTRANT + "/history", responses=errors(404))
async def get_rating_history(
    arena: TheArena,
    variant: FromPath[str],
    id: FromPath[str],
    cursor: Cursor = None,
    limit: Limit = DEFAULT_LIMIT,
) -> Page[Point]:
    """Every change of a player's rating, the latest first."""
    return await views.get_history(arena, variant, id, cursor, limit)


@get(_ENTRANT + "/rivals/{rival:str}", responses=errors(404))
async def get_head_to_head(
    arena: TheArena, variant: FromPath[str], id: FromPath[str], rival: FromPath[str]
) -> Rivalry:
    """A player's rated matches against another."""
    return await views.get_rivalry(arena, variant, id, rival)


@get("/players/{id:str}/ratings", responses=errors(404))
async def get_player_ratings(arena: TheArena, id: FromPath[str]) -> list[Rated]:
    """A player's rating on each ladder that they have been on."""
    return await views.ratings_of_player(arena, id)
