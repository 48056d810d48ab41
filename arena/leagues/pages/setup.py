"""An organiser creates a league, changes it, fills it, sees its plan and starts it."""

from itertools import groupby
from typing import Any

from litestar import Response, get, post
from litestar.params import FromPath, FromQuery

from arena.competition.schedule import MATCH_MINUTES, PlannedFixture, PlannedStage
from arena.competition.terms import NUMBERS
from arena.competition.toml_sections import MAX_FILE_BYTES
from arena.core import house
from arena.core.context import Arena
from arena.core.errors import Invalid, Refused
from arena.errors import Phrase
from arena.games import get_variant
from arena.leagues import setup
from arena.leagues.entrants import entries
from arena.leagues.entrants.entries import BadEntry, Entry
from arena.leagues.entrants.lineups import Member
from arena.leagues.fixtures.browsing import get_rounds
from arena.leagues.log import read_log
from arena.leagues.pages import stages_form, terms_form
from arena.leagues.pages.forms import its_organiser_only, organised
from arena.leagues.pages.terms_form import Fields
from arena.leagues.terms import organised_terms, outline_league, terms_in_file
from arena.site.access import asker, organisers_only
from arena.site.addresses import AnyRequest, site_url
from arena.site.errors import REFUSALS, sentence_of
from arena.site.form_pages import form_page
from arena.site.forms import pasted_or_uploaded, see_other, typed_in
from arena.site.handlers import TheArena
from arena.site.local_times import zone_names
from arena.times import moment

_ROUNDS_PER_PAGE = 20


@get("/leagues/new", guards=[organisers_only])
async def new_league_page(arena: TheArena) -> Response[Any]:
    return _terms_page(terms_form.first_fields(moment(arena.clock.now_ms())), is_fresh=True)


@post("/leagues/new", guards=[organisers_only], request_max_body_size=4 * MAX_FILE_BYTES)
async def create(request: AnyRequest, arena: TheArena) -> Response[Any]:
    person, fields = asker(), await typed_in(request)
    from_file = "text" in fields or not fields
    try:
        if from_file:
            terms = await terms_in_file(await pasted_or_uploaded(request))
        else:
            terms = terms_form.terms_in(fields)
        slug = await setup.create_league(arena, person, terms)
    except REFUSALS as error:
        if from_file:
            first = terms_form.first_fields(moment(arena.clock.now_ms()))
            fields = {**first, "text": fields.get("text", "")}
        return _terms_page(fields, _numbered(error), is_fresh=from_file)
    return see_other(f"/leagues/{slug}/manage")


@get("/leagues/{slug:str}/edit")
async def edit_page(arena: TheArena, slug: FromPath[str]) -> Response[Any]:
    league = (await organised(arena, slug)).summary
    if league.phase != "entering":
        raise Refused("this league has already started")
    fields = terms_form.fields_of(await organised_terms(arena, asker(), slug))
    return _terms_page(fields, league=league)


@post("/leagues/{slug:str}/edit")
async def edit(request: AnyRequest, arena: TheArena, slug: FromPath[str]) -> Response[Any]:
    league, fields = await organised(arena, slug), await typed_in(request)
    try:
        await setup.change_league(arena, asker(), slug, terms_form.terms_in(fields))
    except REFUSALS as error:
        return _terms_page(fields, error, league=league.summary)
    return see_other(f"/leagues/{slug}/manage")


@get("/leagues/{slug:str}/manage")
async def manage_page(request: AnyRequest, arena: TheArena, slug: FromPath[str]) -> Response[Any]:
    return await managing(request, arena, slug)


@post("/leagues/{slug:str}/entrants", guards=[its_organiser_only])
async def add(request: AnyRequest, arena: TheArena, slug: FromPath[str]) -> Response[Any]:
    fields = await typed_in(request)
    try:
        seats = [seat for seat in "123" if seat == "1" or fields.get(f"name{seat}", "").strip()]
        entry = Entry(tuple(member_in(fields, seat) for seat in seats), fields.get("team"))
        await entries.add_entries(arena, asker(), slug, [entry])
    except REFUSALS as error:
        return await managing(request, arena, slug, error, "add")
    return see_other(f"/leagues/{slug}/manage#entrants")


@post("/leagues/{slug:str}/entrants/{entrant_id:str}/approve")
async def approve(arena: TheArena, slug: FromPath[str], entrant_id: FromPath[str]) -> Response[Any]:
    await entries.approve_entrant(arena, asker(), slug, entrant_id)
    return see_other(f"/leagues/{slug}/manage#entrant-{entrant_id}")


@get("/leagues/{slug:str}/plan")
async def plan_page(
    arena: TheArena,
    slug: FromPath[str],
    page: FromQuery[int] = 1,
    entrants: FromQuery[int | None] = None,
) -> Response[Any]:
    league = await organised(arena, slug)
    if league.summary.phase != "entering":
        return see_other(f"/leagues/{slug}/fixtures")
    plan: list[PlannedFixture] = []
    stages: list[PlannedStage] = []
    refusal = None
    drawn = sum(each.status == "entered" and not each.needs_check_in for each in league.entrants)
    try:
        stages = await outline_league(arena, asker(), slug, entrants)
        if entrants in (None, drawn):
            plan = await setup.plan_league(arena, asker(), slug)
    except REFUSALS as error:
        refusal = sentence_of(error)
    rounds = [list(group) for _, group in groupby(plan, lambda fixture: fixture.round)]
    start = (max(page, 1) - 1) * _ROUNDS_PER_PAGE
    return form_page(
        "leagues/plan.html",
        league=league.summary,
        entrants=league.entrants,
        terms=await organised_terms(arena, asker(), slug),
        supposed=drawn if entrants is None else entrants,
        refusal=refusal,
        stages=stages,
        match_minutes=MATCH_MINUTES,
        plan=plan,
        rounds=rounds[start : start + _ROUNDS_PER_PAGE],
        next_page=max(page, 1) + 1 if start + _ROUNDS_PER_PAGE < len(rounds) else None,
    )


@post("/leagues/{slug:str}/start")
async def start(request: AnyRequest, arena: TheArena, slug: FromPath[str]) -> Response[Any]:
    try:
        await setup.start_league(arena, asker(), slug)
    except REFUSALS as error:
        return await managing(request, arena, slug, error)
    return see_other(f"/leagues/{slug}")


@post("/leagues/{slug:str}/delete")
async def delete(arena: TheArena, slug: FromPath[str]) -> Response[Any]:
    await setup.delete_league(arena, asker(), slug)
    return see_other("/leagues")


async def managing(
    request: AnyRequest, arena: Arena, slug: str, error: Exception | None = None, form: str = ""
) -> Response[Any]:
    """The management page. After a refusal, `form` names the one to show as it was typed."""
    league = await organised(arena, slug)
    latest = (await read_log(arena, slug, asker(), limit=1)).items
    return form_page(
        "leagues/manage.html",
        error,
        league=league.summary,
        entrants=league.entrants,
        rounds=await get_rounds(arena, slug, asker()),
        could_not_start=bool(latest) and league.summary.entries_close_at is None,
        house_bots=house.levels(get_variant(league.summary.variant)),
        site_url=site_url(request),
        refused=form,
        typed=await typed_in(request) if form else {},
    )


def member_in(fields: Fields, suffix: str = "") -> Member:
    kind, name = fields.get(f"kind{suffix}"), fields.get(f"name{suffix}", "").strip()
    if not name:
        raise Invalid("the name is missing")
    outside_id = fields.get(f"outside_id{suffix}")
    if kind == "guest":
        return Member("guest", name, outside_id)
    if kind == "invitee":
        return Member("invitee", name, outside_id)
    return Member("bot" if kind == "bot" else "person", name, outside_id)


def _numbered(error: Exception) -> Exception:
    if not isinstance(error, BadEntry):
        return error
    number = error.index + 1
    return Invalid(Phrase("entrant %(number)s: %(cause)s", number=number, cause=error.cause))


def _terms_page(
    fields: Fields, error: Exception | None = None, *, league: object = None, is_fresh: bool = False
) -> Response[Any]:
    return form_page(
        "leagues/terms.html",
        error,
        league=league,
        typed=fields,
        choices=terms_form.game_choices(fields),
        numbers=NUMBERS,
        stages=stages_form.FORM,
        zones=zone_names(),
        suggest_zone=is_fresh,
    )
