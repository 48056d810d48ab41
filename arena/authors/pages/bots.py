"""The list of bots, and a bot's pages as anybody sees them and as its owner does."""

from collections.abc import Sequence
from typing import Any

from litestar import Response, get, post
from litestar.params import FromPath, FromQuery
from msgspec import Struct

from arena.accounts.pages.identity import person_or_new_guest
from arena.authors import figures, reports, views
from arena.authors.figures import BotResult
from arena.authors.pages.commands import commands_for
from arena.authors.practice import MAX_PRACTICE_MATCHES
from arena.authors.views import BotSummary, OwnBot
from arena.core import house
from arena.core.context import Arena
from arena.core.errors import Forbidden
from arena.core.person import require_account
from arena.ladders.views import enrolments_of, ratings_of_player
from arena.leagues.bots import public_leagues
from arena.matches.browsing import list_matches
from arena.site.addresses import AnyRequest, arena_of, client_address
from arena.site.errors import REFUSALS
from arena.site.form_pages import form_page
from arena.site.forms import read_form, see_other
from arena.site.handlers import TheArena, Viewer
from arena.site.rendering import page
from arena.site.viewer import current_viewer
from arena.site.wording import error_text, level_name
from arena.tables.challenges import challenge_bot

_RECENT_MATCHES = 10
_RECENT_FAULTS = 3
_RECENT_VERSIONS = 3
_FAULTS_PER_PAGE = 25


class _Challenge(Struct):
    variant: str


@get("/bots")
async def bots_page(
    arena: TheArena,
    viewer: Viewer,
    cursor: FromQuery[str] = "",
    challenges: FromQuery[bool] = False,
) -> Response[str]:
    return page(
        "authors/list.html",
        bots=await views.list_bots(arena, open_to_challenges=challenges, cursor=cursor),
        mine=await views.my_bots(arena, viewer) if viewer else [],
        house=views.list_house_bots(),
        cursor=cursor,
        challenges=challenges,
    )


@get(["/bots/{name:str}", "/bots/{name:str}/challenge"])
async def bot_page(request: AnyRequest, name: FromPath[str]) -> Response[Any]:
    if name.lower() in house.levels():
        return see_other("/bots#house")
    bot = await _bot(request, name)
    if bot.name.lower() != name.lower():
        return see_other(f"/bots/{bot.name}")
    return await _page_of(request, bot)


async def show_bot(
    request: AnyRequest, name: str, error: Exception | None = None, credential: str | None = None
) -> Response[Any]:
    """The bot's page, with what was wrong with a form, or with a token or secret just issued."""
    return await _page_of(request, await _bot(request, name), error, credential)


async def _page_of(
    request: AnyRequest,
    bot: BotSummary,
    error: Exception | None = None,
    credential: str | None = None,
) -> Response[Any]:
    context = _about(request, bot) | await _activity(arena_of(request), bot)
    own = await enrolments_of(arena_of(request), current_viewer())
    context["enrolments"] = [each for each in own if each.player_id == bot.id]
    context["ratings"] = await ratings_of_player(arena_of(request), bot.id)
    return form_page("authors/bot.html", error, credential=credential, **context)


@get("/bots/{name:str}/status")
async def status_fragment(request: AnyRequest, name: FromPath[str]) -> Response[Any]:
    return form_page("authors/_status.html", **_about(request, await _bot(request, name)))


@get("/bots/{name:str}/activity")
async def activity_fragment(request: AnyRequest, name: FromPath[str]) -> Response[Any]:
    bot = await _bot(request, name)
    context = _about(request, bot) | await _activity(arena_of(request), bot)
    return form_page("authors/_activity.html", **context)


@get("/bots/{name:str}/results")
async def results_page(request: AnyRequest, name: FromPath[str]) -> Response[str]:
    results = await figures.bot_results(arena_of(request), name, current_viewer())
    return page(
        "authors/results.html", bot=await _bot(request, name), versions=_by_version(results)
    )


@get("/bots/{name:str}/faults")
async def faults_page(
    request: AnyRequest, name: FromPath[str], cursor: FromQuery[str] = ""
) -> Response[Any]:
    owner = require_account(current_viewer())
    faults = await figures.bot_faults(
        arena_of(request), owner, name, cursor=cursor, limit=_FAULTS_PER_PAGE
    )
    about = _about(request, await _bot(request, name))
    return form_page("authors/faults.html", faults=faults, cursor=cursor, **about)


@get(["/bots/{name:str}/report", "/bots/{name:str}/report/figures"])
async def report_page(
    request: AnyRequest,
    name: FromPath[str],
    variant: FromQuery[str] = "",
    version: FromQuery[str] = "",
    against: FromQuery[str] = "",
) -> Response[Any]:
    owner = require_account(current_viewer())
    own = await reports.bot_report(
        arena_of(request), owner, name, variant or None, version or None, against or None
    )
    is_fragment = request.url.path.endswith("/figures")
    return form_page(
        "authors/_report.html" if is_fragment else "authors/report.html",
        bot=await views.get_bot(arena_of(request), None, name),
        own=own,
        others=reports.OTHERS,
        translated=error_text,
    )


@post("/bots/{name:str}/challenge")
async def challenge(request: AnyRequest, name: FromPath[str]) -> Response[Any]:
    form = await read_form(request, _Challenge)
    try:
        # Before a guest is made, so that a refusal leaves none behind.
        if current_viewer() is None and not (await _bot(request, name)).open_to_challenges:
            raise Forbidden("this bot does not take challenges")
        person, address = await person_or_new_guest(request), client_address(request)
        table_id = await challenge_bot(arena_of(request), person, name, form.variant, address)
    except REFUSALS as error:
        return await show_bot(request, name, error)
    return see_other(f"/tables/{table_id}")


async def _bot(request: AnyRequest, name: str) -> BotSummary:
    return await views.get_bot(arena_of(request), current_viewer(), name)


def _about(request: AnyRequest, bot: BotSummary) -> dict[str, Any]:
    return {
        "bot": bot,
        "is_own": isinstance(bot, OwnBot),
        "commands": commands_for(request, bot.owner),
        "opponents": [(level, level_name(level)) for level in house.levels()],
        "most_practice": MAX_PRACTICE_MATCHES,
        "turn_ms": round(arena_of(request).settings.bot_turn_seconds * 1000),
        "translated": error_text,
    }


async def _activity(arena: Arena, bot: BotSummary) -> dict[str, Any]:
    viewer = current_viewer()
    versions = _by_version(await figures.bot_results(arena, bot.name, viewer))
    activity = {
        "matches": await list_matches(arena, player=bot.id, limit=_RECENT_MATCHES, viewer=viewer),
        "versions": versions[:_RECENT_VERSIONS],
        "has_more_versions": len(versions) > _RECENT_VERSIONS,
    }
    if not isinstance(bot, OwnBot):
        return activity | {"leagues": await public_leagues(arena, bot.name)}
    owner = require_account(viewer)
    return activity | {
        "leagues": bot.leagues,
        "faults": await figures.bot_faults(arena, owner, bot.name, limit=_RECENT_FAULTS),
        "latency": await figures.bot_latency(arena, owner, bot.name),
    }


def _by_version(results: Sequence[BotResult]) -> list[tuple[str, list[BotResult]]]:
    """The latest to have played first. Rows keep their places while matches are being played."""
    versions: dict[str, list[BotResult]] = {result.version: [] for result in results}
    for result in sorted(results, key=lambda result: (result.variant, result.opponent or "")):
        versions[result.version].append(result)
    return list(versions.items())
