"""Real cards: scores, entrants' codes, and assistants."""

from typing import Annotated, Any

from litestar import delete, get, post, put
from litestar.params import FromPath, JSONBody, QueryParameter
from msgspec import Struct

from arena.competition.room_scores import Score
from arena.core.context import Arena
from arena.leagues.api.setup import CHANGING
from arena.leagues.api.stages import AMENDING
from arena.leagues.browsing import LeagueSummary, get_summary
from arena.leagues.entrants.browsing import EntrantPlayer
from arena.leagues.fixtures.browsing import FixtureSummary, get_fixture
from arena.leagues.pages.forms import its_organiser_only
from arena.leagues.room import assistants, codes, scores
from arena.leagues.room.codes import Asking, CodeHolder, EntrantCode
from arena.leagues.room.switching import choose_cards
from arena.site.access import asker
from arena.site.addresses import AnyRequest, client_address
from arena.site.api_conventions import errors
from arena.site.handlers import TheArena
from arena.site.viewer import current_viewer

_ACTING: dict[str, Any] = {**CHANGING, "status_code": 200}
_ORGANISING: dict[str, Any] = {**_ACTING, "guards": [its_organiser_only]}
_LEAGUE = "/leagues/{slug:str}"
_FIXTURE = f"{_LEAGUE}/fixtures/{{number:int}}"

Confirmation = Annotated[
    str | None, QueryParameter(description="From the refusal that said what would follow.")
]


class NewScore(Score, frozen=True, forbid_unknown_fields=True, kw_only=True):
    match: int
    """Which of the fixture's, from 1."""


class Correction(Score, frozen=True, forbid_unknown_fields=True):
    confirm: str | None = None
    """From the refusal that said what would follow."""


class Cards(Struct, frozen=True, forbid_unknown_fields=True):
    real_cards: bool


class NewAssistant(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    """An account's."""


@post(f"{_FIXTURE}/scores", **_ACTING)
async def send_score(
    arena: TheArena, slug: FromPath[str], number: FromPath[int], data: JSONBody[NewScore]
) -> FixtureSummary:
    """Give the score of a match with real cards.

    The organiser's or an assistant's counts at once. A player's counts when every side has sent it.
    """
    await scores.send_score(arena, asker(), slug, number, data.match, data)
    return await _fixture(arena, slug, number)


@put(f"{_FIXTURE}/scores/{{match:int}}", **AMENDING)
async def correct_score(
    arena: TheArena,
    slug: FromPath[str],
    number: FromPath[int],
    match: FromPath[int],
    data: JSONBody[Correction],
) -> FixtureSummary:
    """Correct a score. If later draws would change, the organiser must confirm what follows."""
    await scores.correct_score(arena, asker(), slug, number, match, data, data.confirm)
    return await _fixture(arena, slug, number)


@delete(f"{_FIXTURE}/scores/{{match:int}}", **AMENDING)
async def remove_score(
    arena: TheArena,
    slug: FromPath[str],
    number: FromPath[int],
    match: FromPath[int],
    confirm: Confirmation = None,
) -> FixtureSummary:
    """Take out the score of a fixture's last match."""
    await scores.correct_score(arena, asker(), slug, number, match, None, confirm)
    return await _fixture(arena, slug, number)


@post(f"{_FIXTURE}/cards", **_ORGANISING)
async def choose_fixture_cards(
    arena: TheArena, slug: FromPath[str], number: FromPath[int], data: JSONBody[Cards]
) -> FixtureSummary:
    """Have the rest of a fixture played with real cards, or on screens."""
    await choose_cards(arena, asker(), slug, data.real_cards, number)
    return await _fixture(arena, slug, number)


@post(f"{_LEAGUE}/cards", **_ORGANISING)
async def choose_league_cards(
    arena: TheArena, slug: FromPath[str], data: JSONBody[Cards]
) -> LeagueSummary:
    """The same for every fixture that has not been chosen for singly."""
    await choose_cards(arena, asker(), slug, data.real_cards)
    return await get_summary(arena, slug, asker())


@get(f"{_LEAGUE}/assistants", **CHANGING)
async def list_assistants(arena: TheArena, slug: FromPath[str]) -> list[EntrantPlayer]:
    """For the organiser: who else may enter scores."""
    return await assistants.list_assistants(arena, asker(), slug)


@post(f"{_LEAGUE}/assistants", **_ORGANISING)
async def add_assistant(
    arena: TheArena, slug: FromPath[str], data: JSONBody[NewAssistant]
) -> list[EntrantPlayer]:
    """Let an account enter this league's scores."""
    await assistants.add_assistant(arena, asker(), slug, data.name)
    return await assistants.list_assistants(arena, asker(), slug)


@delete(f"{_LEAGUE}/assistants/{{id:str}}", **CHANGING)
async def remove_assistant(arena: TheArena, slug: FromPath[str], id: FromPath[str]) -> None:
    """Remove an assistant. The scores that they entered stay."""
    await assistants.remove_assistant(arena, asker(), slug, id)


@get(f"{_LEAGUE}/codes", **CHANGING)
async def list_codes(arena: TheArena, slug: FromPath[str]) -> list[EntrantCode]:
    """For the organiser: each entrant's secret code."""
    return await codes.list_codes(arena, asker(), slug)


@post(f"{_LEAGUE}/entrants/{{id:str}}/code", **_ACTING)
async def replace_code(
    arena: TheArena, slug: FromPath[str], id: FromPath[str]
) -> list[EntrantCode]:
    """Give an entrant a new code, and free the seats that were taken with the old one."""
    await codes.replace_code(arena, asker(), slug, id)
    return [code for code in await codes.list_codes(arena, asker(), slug) if code.id == id]


@get(f"{_LEAGUE}/let-in", **CHANGING)
async def list_askings(arena: TheArena, slug: FromPath[str]) -> list[Asking]:
    """Who wants your leave to carry on a match from another phone."""
    return await codes.askings_for(arena, asker(), slug)


@post(f"{_LEAGUE}/let-in/{{id:str}}/{{position:int}}", status_code=204, **CHANGING)
async def let_in(
    arena: TheArena, slug: FromPath[str], id: FromPath[str], position: FromPath[int]
) -> None:
    """Give that leave, for one seat of an entrant."""
    await codes.let_in(arena, asker(), slug, id, position)


@get("/codes/{code:str}", responses=errors(404, 429))
async def get_code(request: AnyRequest, arena: TheArena, code: FromPath[str]) -> CodeHolder:
    """The entrant whose code this is, and its seats."""
    return await codes.look_up(arena, code, current_viewer(), client_address(request))


@post("/codes/{code:str}/seats/{position:int}", **_ACTING)
async def take_seat(
    request: AnyRequest, arena: TheArena, code: FromPath[str], position: FromPath[int]
) -> CodeHolder:
    """Take one of its seats with your account."""
    await codes.take_seat(arena, code, position, asker(), client_address(request))
    return await codes.look_up(arena, code, asker(), client_address(request))


async def _fixture(arena: Arena, slug: str, number: int) -> FixtureSummary:
    return (await get_fixture(arena, slug, number, asker())).fixture
