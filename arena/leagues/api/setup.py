"""Creating a league, and getting entrants into it and out of it."""

from typing import Annotated, Any, get_type_hints

import msgspec
from litestar import delete, get, patch, post
from litestar.params import FromPath, JSONBody, QueryParameter
from msgspec import UNSET, Struct, UnsetType, defstruct

from arena.competition.roster import Choices
from arena.competition.roster_columns import Column
from arena.competition.schedule import PlannedFixture, PlannedStage
from arena.competition.stages.stage import Stage
from arena.competition.terms import Entrant, Terms
from arena.competition.timetable import HandIns, Schedule
from arena.competition.toml_sections import MAX_FILE_BYTES
from arena.core.context import Arena
from arena.core.errors import Invalid
from arena.core.person import Person
from arena.leagues import setup
from arena.leagues import terms as league_terms
from arena.leagues.browsing import LeagueSummary, get_summary
from arena.leagues.entrants import browsing, invitations, rosters, withdrawal
from arena.leagues.entrants import entries as league_entries
from arena.leagues.entrants.browsing import EntrantSummary
from arena.leagues.entrants.entries import BadEntry, Entry
from arena.leagues.entrants.invitations import Invitation
from arena.leagues.entrants.workbooks import MAX_WORKBOOK_BYTES
from arena.leagues.pages.forms import its_organiser_only
from arena.site.access import asker, organisers_only
from arena.site.addresses import AnyRequest
from arena.site.api_conventions import NEEDS_TOKEN, errors
from arena.site.errors import message_of
from arena.site.handlers import TheArena
from arena.site.viewer import current_viewer

CHANGING: dict[str, Any] = {
    "security": NEEDS_TOKEN,
    "responses": errors(401, 403, 404, 409, 429),
}


class ScheduleKeys(Schedule, frozen=True, forbid_unknown_fields=True):
    first_round: str  # type: ignore[assignment]
    """A local time, such as `2027-03-20T20:00:00`."""
    entries_close: str | None = None  # type: ignore[assignment]


class HandInKeys(HandIns, frozen=True, forbid_unknown_fields=True):
    deadline: str  # type: ignore[assignment]
    """A local time, such as `2027-03-20T23:59:00`."""


class EntrantKeys(Entrant, frozen=True, forbid_unknown_fields=True):
    pass


# Defaults and limits are left to the reader of league files, so that all refuse in its words.
_STAGE_KEYS = [(key, kind | UnsetType, UNSET) for key, kind in get_type_hints(Stage).items()]


class StageKeys(defstruct("Keys", _STAGE_KEYS, frozen=True, forbid_unknown_fields=True)):  # type: ignore[misc]
    """The keys of a `[[stages]]` section."""


_TYPES = get_type_hints(Terms) | {
    "schedule": ScheduleKeys | None,
    "hand_ins": HandInKeys | None,
    "stages": list[StageKeys],
}
_KEYS = [(key, kind | UnsetType, UNSET) for key, kind in _TYPES.items() if key != "entrants"]


class LeagueKeys(defstruct("Keys", _KEYS, frozen=True, forbid_unknown_fields=True)):  # type: ignore[misc]
    """The keys of a league file, but for its entrants. A new league needs the first two."""


class NewLeague(LeagueKeys):
    """The keys of a league file."""

    entrants: list[EntrantKeys] = msgspec.field(default_factory=list)


class NewEntrants(Struct, frozen=True, forbid_unknown_fields=True):
    entries: list[Entry]


class Acceptance(Struct, frozen=True, forbid_unknown_fields=True):
    bot: str | None = None
    """One of your own, to take the seat in your place."""


class Leaving(Struct, frozen=True, forbid_unknown_fields=True):
    reason: str = ""


@post("/leagues", guards=[organisers_only], request_max_body_size=MAX_FILE_BYTES, **CHANGING)
async def create_league(arena: TheArena, data: JSONBody[NewLeague]) -> LeagueSummary:
    """Create a league. It needs the organiser's role."""
    return await _created(arena, asker(), league_terms.checked_terms(msgspec.to_builtins(data)))


@post("/league-files", guards=[organisers_only], request_max_body_size=MAX_FILE_BYTES, **CHANGING)
async def create_league_from_file(request: AnyRequest, arena: TheArena) -> LeagueSummary:
    """Create a league from the league file that is the request's body."""
    return await _created(arena, asker(), await league_terms.terms_in_file(await request.body()))


@patch("/leagues/{slug:str}", guards=[its_organiser_only], **CHANGING)
async def change_league(
    arena: TheArena, slug: FromPath[str], data: JSONBody[LeagueKeys]
) -> LeagueSummary:
    """Change the keys given, until the league starts. A schedule or a list is replaced whole."""
    terms = await league_terms.organised_terms(arena, asker(), slug)
    changed = league_terms.amended(terms, msgspec.to_builtins(data))
    await setup.change_league(arena, asker(), slug, changed)
    return await get_summary(arena, slug, asker())


@delete("/leagues/{slug:str}", **CHANGING)
async def delete_league(arena: TheArena, slug: FromPath[str]) -> None:
    """Delete a league that has not started."""
    await setup.delete_league(arena, asker(), slug)


@get("/leagues/{slug:str}/plan", **CHANGING)
async def get_plan(arena: TheArena, slug: FromPath[str]) -> list[PlannedFixture]:
    """For the organiser: the fixtures that starting now would draw."""
    return await setup.plan_league(arena, asker(), slug)


@get("/leagues/{slug:str}/plan/stages", **CHANGING)
async def get_planned_stages(
    arena: TheArena,
    slug: FromPath[str],
    entrants: Annotated[
        int | None, QueryParameter(description="How many to suppose, instead of those it has.")
    ] = None,
) -> list[PlannedStage]:
    """For the organiser: each stage's rounds, fixtures and time, if the league started now."""
    return await league_terms.outline_league(arena, asker(), slug, entrants)


@post("/leagues/{slug:str}/start", status_code=200, **CHANGING)
async def start_league(arena: TheArena, slug: FromPath[str]) -> LeagueSummary:
    """Close entries now. Rounds still open at their times."""
    await setup.start_league(arena, asker(), slug)
    return await get_summary(arena, slug, asker())


@get("/leagues/{slug:str}/entrants", responses=errors(404))
async def list_entrants(arena: TheArena, slug: FromPath[str]) -> list[EntrantSummary]:
    """The entrants. The organiser also gets roster names, outside ids and invitations."""
    return await browsing.list_entrants(arena, slug, current_viewer())


@post(
    "/leagues/{slug:str}/entrants",
    guards=[its_organiser_only],
    request_max_body_size=MAX_FILE_BYTES,
    **CHANGING,
)
async def add_entrants(
    arena: TheArena, slug: FromPath[str], data: JSONBody[NewEntrants]
) -> list[EntrantSummary]:
    """The organiser adds all of these, or none."""
    try:
        ids = await league_entries.add_entries(arena, asker(), slug, data.entries)
    except BadEntry as error:
        raise Invalid(f"entries[{error.index}]: {message_of(error)}") from None
    return await entrants_among(arena, slug, *ids)


@post(
    "/leagues/{slug:str}/roster",
    guards=[its_organiser_only],
    request_max_body_size=MAX_WORKBOOK_BYTES,
    **CHANGING,
)
async def import_roster(
    request: AnyRequest,
    arena: TheArena,
    slug: FromPath[str],
    column: Annotated[
        list[Column] | None, QueryParameter(description="What each column holds, in order.")
    ] = None,
    skip: Annotated[list[int] | None, QueryParameter(description="Lines to leave out.")] = None,
    keep: Annotated[
        list[int] | None, QueryParameter(description="Lines to invite though they are in doubt.")
    ] = None,
    guests: Annotated[
        bool | None,
        QueryParameter(
            description="Enter them at once, with no accounts. It is the default for a league"
            " with real cards or no set times."
        ),
    ] = None,
) -> list[EntrantSummary]:
    """Invite everybody in the CSV, .xlsx or .ods file that is the request's body, or nobody.

    A row that may be nobody is named in a refusal, until `skip` or `keep` gives its line.
    """
    choices = Choices(column, dict.fromkeys(keep or (), True) | dict.fromkeys(skip or (), False))
    ids = await rosters.import_roster(arena, asker(), slug, await request.body(), choices, guests)
    return await entrants_among(arena, slug, *ids)


@post("/leagues/{slug:str}/join", **CHANGING)
async def join_league(
    arena: TheArena, slug: FromPath[str], data: JSONBody[Entry]
) -> EntrantSummary:
    """Enter yourself or your own bots."""
    entrant_id = await league_entries.join_league(arena, asker(), slug, data)
    return (await entrants_among(arena, slug, entrant_id))[0]


@post("/leagues/{slug:str}/entrants/{id:str}/approve", status_code=200, **CHANGING)
async def approve_entrant(
    arena: TheArena, slug: FromPath[str], id: FromPath[str]
) -> EntrantSummary:
    """Let in an entrant that has applied."""
    await league_entries.approve_entrant(arena, asker(), slug, id)
    return (await entrants_among(arena, slug, id))[0]


@post("/leagues/{slug:str}/entrants/{id:str}/withdraw", status_code=204, **CHANGING)
async def withdraw_entrant(
    arena: TheArena, slug: FromPath[str], id: FromPath[str], data: JSONBody[Leaving | None] = None
) -> None:
    """Leave or, as the organiser, remove an entrant: with a reason, once it is under way."""
    await withdrawal.withdraw(arena, asker(), slug, id, data.reason if data else "")


@get("/invitations/{token:str}", responses=errors(404))
async def get_invitation(arena: TheArena, token: FromPath[str]) -> Invitation:
    """What an invitation is to. Looking uses nothing up."""
    return await invitations.get_invitation(arena, token, current_viewer())


@post("/invitations/{token:str}", status_code=200, **CHANGING)
async def accept_invitation(
    arena: TheArena, token: FromPath[str], data: JSONBody[Acceptance | None] = None
) -> LeagueSummary:
    """Take the invited seat."""
    slug = await league_entries.accept_invitation(arena, asker(), token, data.bot if data else None)
    return await get_summary(arena, slug, asker())


async def entrants_among(arena: Arena, slug: str, *ids: str) -> list[EntrantSummary]:
    entrants = await browsing.list_entrants(arena, slug, asker())
    wanted = set(ids)
    return [entrant for entrant in entrants if entrant.id in wanted]


async def _created(arena: Arena, person: Person, terms: Terms) -> LeagueSummary:
    try:
        slug = await setup.create_league(arena, person, terms)
    except BadEntry as error:
        raise Invalid(f"entrant {error.index + 1}: {message_of(error)}") from None
    return await get_summary(arena, slug, person)
