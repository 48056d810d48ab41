"""Players' profiles, and the leaderboard of wins."""

from typing import Annotated

from litestar import get
from litestar.di import NamedDependency
from litestar.params import FromPath, QueryParameter

from arena.core.context import Arena
from arena.core.paging import DEFAULT_LIMIT
from arena.core.person import Person
from arena.profiles import leaderboard, views
from arena.profiles.leaderboard import Leaderboard
from arena.profiles.views import Profile
from arena.site.api_conventions import Limit, errors

_TAGS = ["players"]
_RIVALS = "`all`, `people`, or a house bot's id such as `house-easy`."


@get("/players/{id:str}", tags=_TAGS, responses=errors(404))
async def get_player(
    arena: NamedDependency[Arena], viewer: NamedDependency[Person | None], id: FromPath[str]
) -> Profile:
    """A person's or a bot's results, figures and achievements."""
    return await views.get_profile(arena, viewer, id)


@get("/leaderboard", tags=_TAGS, responses=errors())
async def get_leaderboard(
    arena: NamedDependency[Arena],
    viewer: NamedDependency[Person | None],
    game: Annotated[str, QueryParameter(description="A game's name, or `all`.")] = "all",
    against: Annotated[str, QueryParameter(description=_RIVALS)] = "all",
    limit: Limit = DEFAULT_LIMIT,
) -> Leaderboard:
    """The people with most wins, and the asker's own row."""
    return await leaderboard.get_leaderboard(arena, viewer, game, against, limit)


ROUTES = [get_player, get_leaderboard]
