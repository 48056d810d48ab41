"""Submitting a bot, looking after it, and how it has done."""

from typing import Annotated

from litestar import get, patch, post
from litestar.datastructures import CacheControlHeader
from litestar.di import NamedDependency
from litestar.params import FromPath, JSONBody, QueryParameter
from msgspec import Struct

from arena.authors import figures, practice, submission, views
from arena.authors.figures import BotFault, BotResult, Latency
from arena.authors.submission import BotChanges, IssuedBot
from arena.authors.views import BotSummary, HouseBot, OwnBot
from arena.core.context import Arena
from arena.core.errors import Unauthorized
from arena.core.paging import DEFAULT_LIMIT, Page
from arena.core.person import Person
from arena.site.api_conventions import NEEDS_TOKEN, Cursor, Limit, errors
from arena.site.viewer import current_viewer

_TAGS = ["bots"]
_NO_STORE = CacheControlHeader(no_store=True)
_READING = errors(401, 403, 404)
_CHANGING = errors(401, 403, 404, 409, 429)


class NewBot(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    address: str | None = None
    """`host:port` or `tls://host:port`. With none, the bot dials in."""


class PracticeTerms(Struct, frozen=True, forbid_unknown_fields=True):
    variant: str
    opponent: str
    """A house bot's name."""
    matches: int = 1


class Practice(Struct, frozen=True):
    match_ids: list[str]


@get("/bots", tags=_TAGS, responses=errors())
async def list_bots(
    arena: NamedDependency[Arena],
    open_to_challenges: Annotated[bool, QueryParameter(description="Only such bots.")] = False,
    cursor: Cursor = None,
    limit: Limit = DEFAULT_LIMIT,
) -> Page[BotSummary]:
    """Submitted bots that have passed the check and are not retired, the newest first."""
    return await views.list_bots(
        arena, open_to_challenges=open_to_challenges, cursor=cursor, limit=limit
    )


@post(
    "/bots",
    tags=_TAGS,
    security=NEEDS_TOKEN,
    responses=errors(401, 403, 409, 429),
    cache_control=_NO_STORE,
)
async def submit_bot(arena: NamedDependency[Arena], data: JSONBody[NewBot]) -> IssuedBot:
    """Add a bot. The answer holds its secret, or its token if it dials in, this once."""
    return await submission.submit_bot(arena, _owner(), data.name, data.address)


@get("/bots/house", tags=_TAGS, responses=errors())
async def list_house_bots() -> list[HouseBot]:
    """The bots to practise against."""
    return views.list_house_bots()


@get("/bots/mine", tags=_TAGS, security=NEEDS_TOKEN, responses=errors(401, 403))
async def list_my_bots(arena: NamedDependency[Arena]) -> list[OwnBot]:
    """All of your bots, the oldest first."""
    return await views.my_bots(arena, _owner())


@get("/bots/{name:str}", tags=_TAGS, responses=errors(404))
async def get_bot(arena: NamedDependency[Arena], name: FromPath[str]) -> OwnBot | BotSummary:
    """One bot. Its owner also gets its address, caps, checklist, leagues and why it is down."""
    return await views.get_bot(arena, current_viewer(), name)


@patch(
    "/bots/{name:str}",
    tags=_TAGS,
    security=NEEDS_TOKEN,
    responses=_CHANGING,
    cache_control=_NO_STORE,
)
async def change_bot(
    arena: NamedDependency[Arena], name: FromPath[str], data: JSONBody[BotChanges]
) -> IssuedBot:
    """Change the fields given. Going between an address and dialling in issues a credential."""
    return await submission.change_bot(arena, _owner(), name, data)


@post(
    "/bots/{name:str}/rotate",
    status_code=200,
    tags=_TAGS,
    security=NEEDS_TOKEN,
    responses=_CHANGING,
    cache_control=_NO_STORE,
)
async def rotate_credential(arena: NamedDependency[Arena], name: FromPath[str]) -> IssuedBot:
    """Issue a new secret or token. The old one stops working at once."""
    return await submission.rotate_credential(arena, _owner(), name)


@post(
    "/bots/{name:str}/check", status_code=202, tags=_TAGS, security=NEEDS_TOKEN, responses=_CHANGING
)
async def check_bot(arena: NamedDependency[Arena], name: FromPath[str]) -> OwnBot:
    """Start the checklist. It is over when the bot's `status` is no longer `checking`."""
    return await submission.ask_for_check(arena, _owner(), name)


@post(
    "/bots/{name:str}/retire",
    status_code=200,
    tags=_TAGS,
    security=NEEDS_TOKEN,
    responses=_CHANGING,
)
async def retire_bot(arena: NamedDependency[Arena], name: FromPath[str]) -> OwnBot:
    """For good. Its name and its matches stay, and those in play are played out."""
    return await submission.retire_bot(arena, _owner(), name)


@post(
    "/bots/{name:str}/practice",
    tags=_TAGS,
    security=NEEDS_TOKEN,
    responses=_CHANGING,
)
async def start_practice(
    arena: NamedDependency[Arena], name: FromPath[str], data: JSONBody[PracticeTerms]
) -> Practice:
    """Deal unrated matches against a house bot now."""
    terms = data.variant, data.opponent, data.matches
    return Practice(await practice.start_practice(arena, _owner(), name, *terms))


@get("/bots/{name:str}/results", tags=_TAGS, responses=errors(404))
async def list_bot_results(arena: NamedDependency[Arena], name: FromPath[str]) -> list[BotResult]:
    """By version, variant and opponent, with 95% Wilson intervals; the latest played first."""
    return await figures.bot_results(arena, name, current_viewer())


@get("/bots/{name:str}/faults", tags=_TAGS, security=NEEDS_TOKEN, responses=_READING)
async def list_bot_faults(
    arena: NamedDependency[Arena],
    name: FromPath[str],
    cursor: Cursor = None,
    limit: Limit = DEFAULT_LIMIT,
) -> Page[BotFault]:
    """Every fault in its finished matches, with its cause, the latest first."""
    return await figures.bot_faults(arena, _owner(), name, cursor=cursor, limit=limit)


@get("/bots/{name:str}/latency", tags=_TAGS, security=NEEDS_TOKEN, responses=_READING)
async def get_bot_latency(arena: NamedDependency[Arena], name: FromPath[str]) -> Latency | None:
    """Milliseconds to answer a turn in its latest finished matches; null before the first."""
    return await figures.bot_latency(arena, _owner(), name)


def _owner() -> Person:
    if (viewer := current_viewer()) is None or viewer.is_guest:
        raise Unauthorized("send an API token as `Authorization: Bearer TOKEN`")
    return viewer


ROUTES = [
    *(list_bots, submit_bot, list_house_bots, list_my_bots, get_bot, change_bot),
    *(rotate_credential, check_bot, retire_bot, start_practice),
    *(list_bot_results, list_bot_faults, get_bot_latency),
]
