"""Ladders, the ratings on them, and enrolling."""

from typing import Annotated

from litestar import delete, get, put
from litestar.di import NamedDependency
from litestar.params import FromPath, QueryParameter

from arena.core.context import Arena
from arena.core.paging import DEFAULT_LIMIT, Page
from arena.core.person import Person
from arena.games import get_variant
from arena.ladders import entry, views
from arena.ladders.views import Entrant, Ladder, Point, Rated, Rivalry, Rung, Who
from arena.matches.browsing import MatchSummary
from arena.site.api_conventions import NEEDS_TOKEN, Cursor, Limit, errors

_TAGS = ["ladders"]
_LADDER = "/ladders/{variant:str}"
_ENTRANT = _LADDER + "/entrants/{id:str}"


@get("/ladders", tags=_TAGS, responses=errors())
async def list_ladders(arena: NamedDependency[Arena]) -> Page[Ladder]:
    """Every ladder, the oldest first. There is at most one for each variant, so one page."""
    return Page(await views.list_ladders(arena), None)


@get(_LADDER, tags=_TAGS, responses=errors(404))
async def get_ladder(arena: NamedDependency[Arena], variant: FromPath[str]) -> Ladder:
    """One ladder, with its leaders."""
    return await views.get_ladder(arena, variant)


@put(_LADDER, tags=_TAGS, security=NEEDS_TOKEN, responses=errors(401, 403))
async def open_ladder(
    arena: NamedDependency[Arena], viewer: NamedDependency[Person | None], variant: FromPath[str]
) -> Ladder:
    """Open the variant's ladder, unless it is open. For organisers and admins."""
    await entry.open_ladder(arena, viewer, variant)
    return await views.get_ladder(arena, get_variant(variant).name)


@get(_LADDER + "/standings", tags=_TAGS, responses=errors(404))
async def get_ladder_standings(
    arena: NamedDependency[Arena],
    variant: FromPath[str],
    who: Annotated[Who, QueryParameter(description="Whom to rank.")] = "all",
    cursor: Cursor = None,
    limit: Limit = DEFAULT_LIMIT,
) -> Page[Rung]:
    """Everybody who is enrolled, the highest rating first."""
    return await views.get_standings(arena, variant, who, cursor, limit)


@get(_LADDER + "/matches", tags=_TAGS, responses=errors(404))
async def list_rated_matches(
    arena: NamedDependency[Arena],
    variant: FromPath[str],
    cursor: Cursor = None,
    limit: Limit = DEFAULT_LIMIT,
) -> Page[MatchSummary]:
    """The ladder's rated matches, the latest to be rated first."""
    return await views.rated_matches(arena, variant, cursor, limit)


@get(_ENTRANT, tags=_TAGS, responses=errors(404))
async def get_ladder_entrant(
    arena: NamedDependency[Arena], variant: FromPath[str], id: FromPath[str]
) -> Entrant:
    """A player's rating, the points of its chart, and their most frequent rivals."""
    return await views.get_entrant(arena, variant, id)


@put(_ENTRANT, tags=_TAGS, security=NEEDS_TOKEN, responses=errors(401, 403, 404, 409))
async def enrol_on_ladder(
    arena: NamedDependency[Arena],
    viewer: NamedDependency[Person | None],
    variant: FromPath[str],
    id: FromPath[str],
) -> Entrant:
    """Enrol your bot, or yourself. One who has been on the ladder before keeps that rating."""
    await entry.set_enrolled(arena, viewer, variant, id, True)
    return await views.get_entrant(arena, variant, id)


@delete(_ENTRANT, tags=_TAGS, security=NEEDS_TOKEN, responses=errors(401, 403, 404))
async def withdraw_from_ladder(
    arena: NamedDependency[Arena],
    viewer: NamedDependency[Person | None],
    variant: FromPath[str],
    id: FromPath[str],
) -> None:
    """Withdraw your bot, or yourself. Matches in play are played out and rated."""
    await entry.set_enrolled(arena, viewer, variant, id, False)


@get(_ENTRANT + "/history", tags=_TAGS, responses=errors(404))
async def get_rating_history(
    arena: NamedDependency[Arena],
    variant: FromPath[str],
    id: FromPath[str],
    cursor: Cursor = None,
    limit: Limit = DEFAULT_LIMIT,
) -> Page[Point]:
    """Every change of a player's rating, the latest first."""
    return await views.get_history(arena, variant, id, cursor, limit)


@get(_ENTRANT + "/rivals/{rival:str}", tags=_TAGS, responses=errors(404))
async def get_head_to_head(
    arena: NamedDependency[Arena], variant: FromPath[str], id: FromPath[str], rival: FromPath[str]
) -> Rivalry:
    """A player's rated matches against another."""
    return await views.get_rivalry(arena, variant, id, rival)


@get("/players/{id:str}/ratings", tags=_TAGS, responses=errors(404))
async def get_player_ratings(arena: NamedDependency[Arena], id: FromPath[str]) -> list[Rated]:
    """A player's rating on each ladder that they have been on."""
    return await views.ratings_of_player(arena, id)


ROUTES = [
    *(list_ladders, get_ladder, open_ladder, get_ladder_standings, list_rated_matches),
    *(get_ladder_entrant, enrol_on_ladder, withdraw_from_ladder),
    *(get_rating_history, get_head_to_head, get_player_ratings),
]
