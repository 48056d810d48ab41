"""Submitting a bot, looking after it, and how it has done."""

from typing import Annotated

from litestar import get, patch, post
from litestar.datastructures import CacheControlHeader
from litestar.params import FromPath, JSONBody, QueryParameter
from msgspec import Struct

from arena.authors import figures, practice, reports, submission, views
from arena.authors.figures import BotFault, BotResult, Latency
from arena.authors.reports import OwnReport
from arena.authors.submission import BotChanges, IssuedBot
from arena.authors.views import BotSummary, HouseBot, OwnBot
from arena.core.paging import DEFAULT_LIMIT, Page
from arena.site.access import token_holder
from arena.site.api_conventions import Cursor, Limit, errors, with_token
from arena.site.handlers import TheArena
from arena.site.viewer import current_viewer

_NO_STORE = CacheControlHeader(no_store=True)
_READING = with_token(403, 404)
_CHANGING = with_token(403, 404, 409, 429)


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


@get("/bots", responses=errors())
async def list_bots(
    arena: TheArena,
    open_to_challenges: Annotated[bool, QueryParameter(description="Only such bots.")] = False,
    cursor: Cursor = None,
    limit: Limit = DEFAULT_LIMIT,
) -> Page[BotSummary]:
    """Submitted bots that have passed the check and are not retired, the newest first."""
    return await views.list_bots(
        arena, open_to_challenges=open_to_challenges, cursor=cursor, limit=limit
    )


@post("/bots", **with_token(403, 409, 429), cache_control=_NO_STORE)
async def submit_bot(arena: TheArena, data: JSONBody[NewBot]) -> IssuedBot:
    """Add a bot. The answer holds its secret, or its token if it dials in, this once."""
    return await submission.submit_bot(arena, token_holder(), data.name, data.address)


@get("/bots/house", responses=errors())
async def list_house_bots() -> list[HouseBot]:
    """The bots to practise against."""
    return views.list_house_bots()


@get("/bots/mine", **with_token(403))
async def list_my_bots(arena: TheArena) -> list[OwnBot]:
    """All of your bots, the oldest first."""
    return await views.my_bots(arena, token_holder())


@get("/bots/{name:str}", responses=errors(404))
async def get_bot(arena: TheArena, name: FromPath[str]) -> OwnBot | BotSummary:
    """One bot. Its owner also gets its address, caps, checklist, leagues and why it is down."""
    return await views.get_bot(arena, current_viewer(), name)


@patch("/bots/{name:str}", **_CHANGING, cache_control=_NO_STORE)
async def change_bot(arena: TheArena, name: FromPath[str], data: JSONBody[BotChanges]) -> IssuedBot:
    """Change the fields given. Going between an address and dialling in issues a credential."""
    return await submission.change_bot(arena, token_holder(), name, data)


@post("/bots/{name:str}/rotate", status_code=200, **_CHANGING, cache_control=_NO_STORE)
async def rotate_credential(arena: TheArena, name: FromPath[str]) -> IssuedBot:
    """Issue a new secret or token. The old one stops working at once."""
    return await submission.rotate_credential(arena, token_holder(), name)


@post("/bots/{name:str}/check", status_code=202, **_CHANGING)
async def check_bot(arena: TheArena, name: FromPath[str]) -> OwnBot:
    """Start the checklist. It is over when the bot's `status` is no longer `checking`."""
    return await submission.ask_for_check(arena, token_holder(), name)


@post("/bots/{name:str}/retire", status_code=200, **_CHANGING)
async def retire_bot(arena: TheArena, name: FromPath[str]) -> OwnBot:
    """For good. Its name and its matches stay, and those in play are played out."""
    return await submission.retire_bot(arena, token_holder(), name)


@post("/bots/{name:str}/practice", **_CHANGING)
async def start_practice(
    arena: TheArena, name: FromPath[str], data: JSONBody[PracticeTerms]
) -> Practice:
    """Deal unrated matches against a house bot now."""
    terms = data.variant, data.opponent, data.matches
    return Practice(await practice.start_practice(arena, token_holder(), name, *terms))


@get("/bots/{name:str}/results", responses=errors(404))
async def list_bot_results(arena: TheArena, name: FromPath[str]) -> list[BotResult]:
    """By version, variant and opponent, with 95% Wilson intervals; the latest played first."""
    return await figures.bot_results(arena, name, current_viewer())


@get("/bots/{name:str}/faults", **_READING)
async def list_bot_faults(
    arena: TheArena, name: FromPath[str], cursor: Cursor = None, limit: Limit = DEFAULT_LIMIT
) -> Page[BotFault]:
    """Every fault in its finished matches, with its cause, the latest first."""
    return await figures.bot_faults(arena, token_holder(), name, cursor=cursor, limit=limit)


@get("/bots/{name:str}/latency", **_READING)
async def get_bot_latency(arena: TheArena, name: FromPath[str]) -> Latency | None:
    """Milliseconds to answer a turn in its latest finished matches; null before the first."""
    return await figures.bot_latency(arena, token_holder(), name)


@get("/bots/{name:str}/report", **_READING)
async def get_bot_report(
    arena: TheArena,
    name: FromPath[str],
    variant: Annotated[str | None, QueryParameter(description="Only this variant.")] = None,
    version: Annotated[str | None, QueryParameter(description="Only this version.")] = None,
    against: Annotated[str | None, QueryParameter(description="As in `samples`.")] = None,
) -> OwnReport:
    """Where its points go in the latest sample that fits, beside `hard` on the same cards."""
    return await reports.bot_report(arena, token_holder(), name, variant, version, against)
