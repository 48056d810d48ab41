"""An organiser's forms for a league under way. Each takes a reason for the log."""

from datetime import timedelta
from typing import Any

from litestar import Response, get, post
from litestar.params import FromPath

from arena.core import house
from arena.core.context import Arena
from arena.core.errors import Invalid, NotFound
from arena.errors import Phrase
from arena.games import get_variant
from arena.leagues import rulings
from arena.leagues.browsing import LeagueSummary
from arena.leagues.fixtures.browsing import FixtureSummary, get_fixture
from arena.leagues.pages.filters import zone_of
from arena.leagues.pages.forms import entrant_in, its_organiser_only, organised
from arena.leagues.pages.setup import managing, member_in
from arena.leagues.pages.terms_form import Fields
from arena.leagues.stages.amending import Unconfirmed
from arena.site.access import asker
from arena.site.addresses import AnyRequest
from arena.site.errors import REFUSALS
from arena.site.form_pages import form_page
from arena.site.forms import see_other, typed_in
from arena.site.handlers import TheArena
from arena.site.local_times import from_field
from arena.times import in_ms

_REPLAY_WINDOW = timedelta(days=7)


@post("/leagues/{slug:str}/rulings")
async def rule_on_league(
    request: AnyRequest, arena: TheArena, slug: FromPath[str]
) -> Response[Any]:
    league, fields = await organised(arena, slug), await typed_in(request)
    ruling, signed = fields.get("ruling", ""), (arena, asker(), slug, fields.get("reason", ""))
    try:
        if ruling == "pause":
            await rulings.pause_league(*signed)
        elif ruling == "resume":
            await rulings.resume_league(*signed)
        elif ruling == "reschedule":
            window = _window(fields, league.summary)
            await rulings.reschedule(*signed, *window, round=_count(fields, "round"))
        else:
            raise NotFound("there is no such ruling")
    except REFUSALS as error:
        return await managing(request, arena, slug, error, ruling)
    return see_other(f"/leagues/{slug}/log")


@get("/leagues/{slug:str}/fixtures/{number:int}/manage")
async def fixture_rulings_page(
    arena: TheArena, slug: FromPath[str], number: FromPath[int]
) -> Response[Any]:
    return await _fixture_rulings(arena, slug, number, {})


@post("/leagues/{slug:str}/fixtures/{number:int}/manage")
async def rule_on_fixture(
    request: AnyRequest, arena: TheArena, slug: FromPath[str], number: FromPath[int]
) -> Response[Any]:
    league, fields = (await organised(arena, slug)).summary, await typed_in(request)
    ruling, reason, person = fields.get("ruling"), fields.get("reason", ""), asker()
    confirm = fields.get("confirm")
    try:
        if ruling == "reschedule":
            window = _window(fields, league)
            await rulings.reschedule(arena, person, slug, reason, *window, number=number)
        elif ruling == "replay":
            opens, closes = (None, None) if league.is_evening else _window(fields, league)
            await rulings.replay_fixture(
                arena, person, slug, number, reason, opens, closes, confirm
            )
        elif ruling == "result":
            wins = _wins(fields, (await get_fixture(arena, slug, number, person)).fixture)
            await rulings.set_result(arena, person, slug, number, reason, wins, confirm)
        elif ruling == "walkover":
            winners = _winners(fields, league)
            await rulings.give_walkover(arena, person, slug, number, reason, winners, confirm)
        else:
            raise NotFound("there is no such ruling")
    except Unconfirmed as error:
        return what_follows_page(request, league, fields, error)
    except REFUSALS as error:
        return await _fixture_rulings(arena, slug, number, fields, error)
    return see_other(f"/leagues/{slug}/fixtures/{number}")


@get("/leagues/{slug:str}/entrants/{entrant_id:str}/substitute")
async def substitution_page(
    arena: TheArena, slug: FromPath[str], entrant_id: FromPath[str]
) -> Response[Any]:
    return await _substitution(arena, slug, entrant_id, {})


@post("/leagues/{slug:str}/entrants/{entrant_id:str}/substitute", guards=[its_organiser_only])
async def substitute(
    request: AnyRequest, arena: TheArena, slug: FromPath[str], entrant_id: FromPath[str]
) -> Response[Any]:
    person, fields = asker(), await typed_in(request)
    try:
        seat, member, reason = _count(fields, "position"), member_in(fields), fields.get("reason")
        await rulings.substitute(arena, person, slug, entrant_id, seat, member, reason or "")
    except REFUSALS as error:
        return await _substitution(arena, slug, entrant_id, fields, error)
    return see_other(f"/leagues/{slug}/manage#entrant-{entrant_id}")


def what_follows_page(
    request: AnyRequest, league: LeagueSummary, fields: Fields, error: Unconfirmed
) -> Response[Any]:
    """Its button sends the same fields to the same address, with `confirm`."""
    return form_page(
        "leagues/what_follows.html",
        league=league,
        follows=error.what_follows,
        token=error.token,
        is_stale=bool(fields.get("confirm")),
        fields=fields,
        action=request.url.path,
    )


async def _fixture_rulings(
    arena: Arena, slug: str, number: int, typed: Fields, error: Exception | None = None
) -> Response[Any]:
    await organised(arena, slug)
    seen = await get_fixture(arena, slug, number, asker())
    tomorrow = (seen.now + timedelta(days=1)).replace(minute=0)
    return form_page(
        "leagues/rulings.html",
        error,
        league=seen.league,
        fixture=seen.fixture,
        typed=typed,
        replay_window=(tomorrow, tomorrow + _REPLAY_WINDOW),
    )


async def _substitution(
    arena: Arena, slug: str, entrant_id: str, typed: Fields, error: Exception | None = None
) -> Response[Any]:
    league = await organised(arena, slug)
    return form_page(
        "leagues/entrants/substitute.html",
        error,
        league=league.summary,
        entrant=entrant_in(league, entrant_id),
        house_bots=house.levels(get_variant(league.summary.variant)),
        typed=typed,
    )


def _window(fields: Fields, league: LeagueSummary) -> tuple[int, int]:
    zone = zone_of(league)
    opens, closes = (in_ms(from_field(fields.get(key, ""), zone)) for key in ("opens", "closes"))
    return opens, closes


def _wins(fields: Fields, fixture: FixtureSummary) -> list[int]:
    """A match that nobody is given would be a loss for all, and is more often a slip."""
    wins = [_count(fields, f"wins{n}") for n in range(len(fixture.sides))]
    if fixture.to_win is None and sum(wins) != fixture.matches:
        raise Invalid(
            Phrase(
                "the wins must add up to %(count)s. If somebody did not come, give a walkover",
                count=fixture.matches,
            )
        )
    return wins


def _winners(fields: Fields, league: LeagueSummary) -> list[int]:
    """The form asks who is absent, so that sending it untouched settles nothing."""
    sides = range(get_variant(league.variant).sides)
    winners = [side for side in sides if not fields.get(f"absent{side}")]
    if len(winners) == len(sides):
        raise Invalid("tick who is absent")
    return winners


def _count(fields: Fields, key: str) -> int:
    text = fields.get(key, "").strip()
    if not (text.isascii() and text.isdigit() and len(text) < 9):
        raise Invalid("give a whole number")
    return int(text)
