"""Players' profiles, and the leaderboard of wins."""

from typing import Annotated

from litestar import get
from litestar.params import FromPath, QueryParameter

from arena.core.paging import DEFAULT_LIMIT
from arena.profiles import leaderboard, views
from arena.profiles.leaderboard import Leaderboard
from arena.profiles.views import Profile
from arena.site.api_conventions import Limit, errors
from arena.site.handlers import TheArena, Viewer

_RIVALS = "`all`, `people`, or a house bot's id such as `house-easy`."


@get("/players/{id:str}", responses=errors(404))
async def get_player(arena: TheArena, viewer: Viewer, id: FromPath[str]) -> Profile:
    """A person's or a bot's results, figures and achievements."""
    return await views.get_profile(arena, viewer, id)


@get("/leaderboard", responses=errors())
async def get_leaderboard(
    arena: TheArena,
    viewer: Viewer,
    game: Annotated[str, QueryParameter(description="A game's name, or `all`.")] = "all",
    against: Annotated[str, QueryParameter(description=_RIVALS)] = "all",
    limit: Limit = DEFAULT_LIMIT,
) -> Leaderboard:
    """The people with most wins, and the asker's own row."""
    return await leaderboard.get_leaderboard(arena, viewer, game, against, limit)
