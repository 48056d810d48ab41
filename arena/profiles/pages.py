"""A player's profile, and the leaderboard of wins."""

from litestar import Response, get
from litestar.params import FromPath, FromQuery

from arena.authors.views import bot_name_of
from arena.core.namesakes import own_number, told_apart
from arena.ladders.views import ratings_of_player
from arena.matches.browsing import list_matches
from arena.matches.fortune import fortune_of_person
from arena.profiles.leaderboard import MAX_RANK, get_leaderboard, kinds_of_rival
from arena.profiles.views import get_profile
from arena.site.forms import see_other
from arena.site.handlers import TheArena, Viewer
from arena.site.i18n import _
from arena.site.rendering import page
from arena.site.wording import level_name

_MATCHES_PER_PAGE = 10


@get("/players/{player_id:str}")
async def profile_page(
    arena: TheArena, viewer: Viewer, player_id: FromPath[str], cursor: FromQuery[str] = ""
) -> Response[str]:
    if bot_name := await bot_name_of(arena, player_id):
        return see_other(f"/bots/{bot_name}")
    profile = await get_profile(arena, viewer, player_id)
    matches = await list_matches(
        arena, player=player_id, viewer=viewer, cursor=cursor, limit=_MATCHES_PER_PAGE
    )
    return page(
        "profiles/profile.html",
        profile=profile,
        ratings=await ratings_of_player(arena, player_id),
        is_own=viewer is not None and viewer.id == player_id,
        fortune=None if cursor else await fortune_of_person(arena, viewer, player_id),
        matches=matches,
        cursor=cursor,
        rival_name=_rival_name,
        own_number=own_number,
    )


@get("/leaderboard")
async def leaderboard_page(
    arena: TheArena, viewer: Viewer, game: FromQuery[str] = "all", against: FromQuery[str] = "all"
) -> Response[str]:
    board = await get_leaderboard(arena, viewer, game, against)
    return page(
        "profiles/leaderboard.html",
        board=board,
        names=told_apart({row.player_id: row.name for row in (*board.leaders, board.own) if row}),
        rivals=[(kind, _rival_name(kind)) for kind in kinds_of_rival()],
        max_rank=MAX_RANK,
    )


def _rival_name(kind: str) -> str:
    named = {"all": _("Everybody"), "people": _("People"), "bots": _("Other bots")}
    level = level_name(kind.removeprefix("house-"))
    return named.get(kind) or _("Computer: %(level)s", level=level)
