"""How to play: an introduction, and a page for each game."""

from litestar import Response, get
from litestar.params import FromPath

from arena.core.errors import NotFound
from arena.core.habits import habits_of
from arena.games import GAMES
from arena.site.looks import looks_of
from arena.site.rendering import page


@get("/rules")
async def rules_index() -> Response[str]:
    return page("rules/index.html")


@get("/rules/{game:str}")
async def rules_of_game(game: FromPath[str]) -> Response[str]:
    if game not in GAMES:
        raise NotFound("there is nothing at this address")
    examples = looks_of(habits_of(game).first_variant).examples
    return page(f"looks/{game}/rules.html", game=game, examples=examples)
