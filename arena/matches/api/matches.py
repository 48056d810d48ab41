"""Matches, what a spectator sees of them, and their records."""

from typing import TYPE_CHECKING, Annotated, Union

from litestar import MediaType, Response, get
from litestar.openapi import ResponseSpec
from litestar.params import FromPath, FromQuery, QueryParameter

from arena.core.paging import DEFAULT_LIMIT, Page
from arena.games import View
from arena.matches import browsing
from arena.matches.browsing import MatchSummary, Status
from arena.referee.records import Record, record_line
from arena.site.api_conventions import Cursor, Limit, errors
from arena.site.handlers import TheArena, Viewer
from arena.site.viewer import current_viewer

if TYPE_CHECKING:
    _AnyView = View
else:
    # So that the schema has each game's own fields.
    _AnyView = Union[*View.__subclasses__()]

_RECORD = ResponseSpec(Record, description="One line of JSON.", generate_examples=False)


@get("/matches", responses=errors(404))
async def list_matches(
    arena: TheArena,
    league: Annotated[str | None, QueryParameter(description="A league's slug.")] = None,
    player: Annotated[str | None, QueryParameter(description="A seat's `player_id`.")] = None,
    variant: Annotated[str | None, QueryParameter(description="Such as `tute-2p-3`.")] = None,
    status: FromQuery[Status | None] = None,
    cursor: Cursor = None,
    limit: Limit = DEFAULT_LIMIT,
) -> Page[MatchSummary]:
    """Matches, the latest to begin first."""
    return await browsing.list_matches(
        arena,
        league=league,
        player=player,
        variant=variant,
        status=status,
        cursor=cursor,
        limit=limit,
        viewer=current_viewer(),
    )


@get("/matches/{id:str}", responses=errors(404))
async def get_match(arena: TheArena, id: FromPath[str]) -> MatchSummary:
    """Who plays a match and, once it is over, its result."""
    return await browsing.get_match(arena, id, current_viewer())


@get("/matches/{id:str}/view", responses=errors(404, 409))
async def get_view(arena: TheArena, id: FromPath[str]) -> _AnyView:
    """What a spectator sees of the match's latest hand. 409 while its league withholds cards."""
    return await browsing.watch(arena, id, current_viewer())


@get("/matches/{id:str}/record", responses={200: _RECORD, **errors(404, 409)})
async def get_record(arena: TheArena, viewer: Viewer, id: FromPath[str]) -> Response[bytes]:
    """Every deal and action of a finished match, with its seed. 409 while it is in play.

    A bot's owner also gets its `notes`, and among them the causes of its faults.
    """
    record = await browsing.get_record(arena, id, viewer)
    return Response(record_line(record), media_type=MediaType.JSON)
