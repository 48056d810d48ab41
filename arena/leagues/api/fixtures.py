"""Fixtures: finding them, meeting for them, and an organiser's rulings."""

from datetime import datetime
from typing import Annotated, Any

from litestar import get, post
from litestar.params import FromPath, JSONBody, QueryParameter
from msgspec import UNSET, Meta, Struct, UnsetType
from msgspec.structs import asdict

from arena.core.context import Arena
from arena.core.paging import DEFAULT_LIMIT, Page
from arena.leagues import rulings
from arena.leagues.api.setup import CHANGING, entrants_among
from arena.leagues.api.stages import AMENDING
from arena.leagues.browsing import LeagueSummary, get_summary
from arena.leagues.entrants.browsing import EntrantSummary
from arena.leagues.entrants.lineups import Member
from arena.leagues.fixtures import browsing, meeting, mine
from arena.leagues.fixtures.browsing import FixtureSummary
from arena.leagues.pages.calendar_feed import calendar_url
from arena.leagues.pages.forms import its_organiser_only
from arena.matches.browsing import MatchSummary
from arena.site.access import asker
from arena.site.addresses import AnyRequest, site_url
from arena.site.api_conventions import Cursor, Limit, errors, with_token
from arena.site.handlers import TheArena
from arena.site.local_times import checked_moment
from arena.site.viewer import current_viewer
from arena.times import in_ms

Instant = Annotated[datetime, Meta(tz=True)]
Confirmation = Annotated[
    str | None,
    Meta(description="The `confirm` of a 409 that said what follows from this very change."),
]
Ordinal = Annotated[int | None, QueryParameter(ge=1, le=1_000_000)]

_ACTING: dict[str, Any] = {**CHANGING, "status_code": 200}
_RULING: dict[str, Any] = {**_ACTING, "guards": [its_organiser_only]}
_AMENDING: dict[str, Any] = {**AMENDING, "guards": [its_organiser_only]}
_FIXTURE = "/leagues/{slug:str}/fixtures/{number:int}"


class FixtureDetail(FixtureSummary, frozen=True):
    grace_ends_at: datetime | None
    ready: list[str]
    """The ids of its people who are there and ready."""
    table: str | None
    """While your own match is in play, the id of its page at /tables."""


class Readiness(Struct, frozen=True, forbid_unknown_fields=True):
    ready: bool


class Proposal(Struct, frozen=True, forbid_unknown_fields=True):
    at: Instant


class Reasoned(Struct, frozen=True, forbid_unknown_fields=True):
    reason: str


class NewWindow(Reasoned, frozen=True):
    opens_at: Instant
    closes_at: Instant

    def in_ms(self) -> tuple[int, int]:
        return in_ms(checked_moment(self.opens_at)), in_ms(checked_moment(self.closes_at))


class Replay(Reasoned, frozen=True):
    opens_at: Instant | UnsetType = UNSET
    closes_at: Instant | UnsetType = UNSET
    """Both are needed, but on an evening."""
    confirm: Confirmation = None

    def in_ms(self) -> tuple[int, int] | tuple[None, None]:
        if self.opens_at is UNSET or self.closes_at is UNSET:
            return None, None
        return NewWindow(self.reason, self.opens_at, self.closes_at).in_ms()


class NewResult(Reasoned, frozen=True):
    wins: list[int]
    """By side."""
    confirm: Confirmation = None


class Walkover(Reasoned, frozen=True):
    winners: list[int]
    """Places in the fixture's `sides`, from 0. With none, nobody came."""
    confirm: Confirmation = None


class Substitution(Reasoned, frozen=True):
    position: int
    member: Member


class CalendarFeed(Struct, frozen=True):
    url: str | None


@get("/leagues/{slug:str}/fixtures", responses=errors(404))
async def list_fixtures(
    arena: TheArena,
    slug: FromPath[str],
    stage: Ordinal = None,
    round: Ordinal = None,
    group: Ordinal = None,
    entrant: Annotated[str | None, QueryParameter(description="An entrant's id.")] = None,
    cursor: Cursor = None,
    limit: Limit = DEFAULT_LIMIT,
) -> Page[FixtureSummary]:
    """A league's fixtures, in the order of their draw. A `round` alone is of the stage in play."""
    return await browsing.list_fixtures(
        arena,
        slug,
        current_viewer(),
        stage=stage,
        round=round,
        group=group,
        entrant=entrant,
        cursor=cursor,
        limit=limit,
    )


@get(_FIXTURE, responses=errors(404))
async def get_fixture(arena: TheArena, slug: FromPath[str], number: FromPath[int]) -> FixtureDetail:
    """One fixture, and who is there."""
    return await _detail(arena, slug, number)


@get(f"{_FIXTURE}/matches", responses=errors(404))
async def list_fixture_matches(
    arena: TheArena,
    slug: FromPath[str],
    number: FromPath[int],
    cursor: Cursor = None,
    limit: Limit = DEFAULT_LIMIT,
) -> Page[MatchSummary]:
    """The matches that count for a fixture, the latest first."""
    return await browsing.fixture_matches(
        arena, slug, number, current_viewer(), cursor=cursor, limit=limit
    )


@post(f"{_FIXTURE}/ready", **_ACTING)
async def say_ready(
    arena: TheArena, slug: FromPath[str], number: FromPath[int], data: JSONBody[Readiness]
) -> FixtureDetail:
    """Say that you are there. It lapses unless it is said again within 90 seconds."""
    await meeting.set_ready(arena, asker(), slug, number, data.ready)
    return await _detail(arena, slug, number)


@post(f"{_FIXTURE}/propose", **_ACTING)
async def propose_time(
    arena: TheArena, slug: FromPath[str], number: FromPath[int], data: JSONBody[Proposal]
) -> FixtureDetail:
    """Name a time for your side. It is set once every side with people has named it."""
    await meeting.propose_time(arena, asker(), slug, number, in_ms(checked_moment(data.at)))
    return await _detail(arena, slug, number)


@post(f"{_FIXTURE}/reschedule", **_RULING)
async def reschedule_fixture(
    arena: TheArena, slug: FromPath[str], number: FromPath[int], data: JSONBody[NewWindow]
) -> FixtureDetail:
    """Give a fixture a new window."""
    await rulings.reschedule(arena, asker(), slug, data.reason, *data.in_ms(), number=number)
    return await _detail(arena, slug, number)


@post(f"{_FIXTURE}/replay", **_AMENDING)
async def replay_fixture(
    arena: TheArena, slug: FromPath[str], number: FromPath[int], data: JSONBody[Replay]
) -> FixtureDetail:
    """Void a fixture's results, and have it played again in a new window."""
    opens, closes = data.in_ms()
    await rulings.replay_fixture(
        arena, asker(), slug, number, data.reason, opens, closes, data.confirm
    )
    return await _detail(arena, slug, number)


@post(f"{_FIXTURE}/result", **_AMENDING)
async def set_fixture_result(
    arena: TheArena, slug: FromPath[str], number: FromPath[int], data: JSONBody[NewResult]
) -> FixtureDetail:
    """Replace all of a fixture's results."""
    await rulings.set_result(arena, asker(), slug, number, data.reason, data.wins, data.confirm)
    return await _detail(arena, slug, number)


@post(f"{_FIXTURE}/walkover", **_AMENDING)
async def give_walkover(
    arena: TheArena, slug: FromPath[str], number: FromPath[int], data: JSONBody[Walkover]
) -> FixtureDetail:
    """Give a fixture's unplayed matches to these sides, in place of any earlier award."""
    await rulings.give_walkover(
        arena, asker(), slug, number, data.reason, data.winners, data.confirm
    )
    return await _detail(arena, slug, number)


@post("/leagues/{slug:str}/rounds/{round:int}/reschedule", **_RULING)
async def reschedule_round(
    arena: TheArena,
    slug: FromPath[str],
    round: FromPath[int],
    data: JSONBody[NewWindow],
    stage: Ordinal = None,
) -> Page[FixtureSummary]:
    """Give a new window to what is unsettled of a round, by default of the stage in play."""
    await rulings.reschedule(
        arena, asker(), slug, data.reason, *data.in_ms(), stage=stage, round=round
    )
    return await browsing.list_fixtures(arena, slug, asker(), stage=stage, round=round)


@post("/leagues/{slug:str}/pause", **_RULING)
async def pause_league(
    arena: TheArena, slug: FromPath[str], data: JSONBody[Reasoned]
) -> LeagueSummary:
    """Deal and settle nothing until it is resumed."""
    await rulings.pause_league(arena, asker(), slug, data.reason)
    return await get_summary(arena, slug, asker())


@post("/leagues/{slug:str}/resume", **_RULING)
async def resume_league(
    arena: TheArena, slug: FromPath[str], data: JSONBody[Reasoned]
) -> LeagueSummary:
    """End a pause. Windows get back the time that they lost."""
    await rulings.resume_league(arena, asker(), slug, data.reason)
    return await get_summary(arena, slug, asker())


@post("/leagues/{slug:str}/entrants/{id:str}/substitute", **_RULING)
async def substitute_partner(
    arena: TheArena, slug: FromPath[str], id: FromPath[str], data: JSONBody[Substitution]
) -> EntrantSummary:
    """Put an account or a bot in one seat of a pair, from its next match on."""
    await rulings.substitute(arena, asker(), slug, id, data.position, data.member, data.reason)
    return (await entrants_among(arena, slug, id))[0]


@get("/me/fixtures", **with_token())
async def list_my_fixtures(
    arena: TheArena,
    finished: Annotated[bool | None, QueryParameter(description="Only such, or none.")] = None,
    cursor: Cursor = None,
    limit: Limit = DEFAULT_LIMIT,
) -> Page[FixtureSummary]:
    """Your fixtures and your bots', league by league."""
    return await mine.list_my_fixtures(
        arena, asker(), finished=finished, cursor=cursor, limit=limit
    )


@get("/me/calendar", **with_token())
async def get_calendar(request: AnyRequest, arena: TheArena) -> CalendarFeed:
    """The secret address of your iCalendar feed, if you have made one."""
    secret = (await mine.get_agenda(arena, asker())).calendar_secret
    return CalendarFeed(secret and calendar_url(site_url(request), secret))


@post("/me/calendar", **CHANGING)
async def replace_calendar(request: AnyRequest, arena: TheArena) -> CalendarFeed:
    """Make a new address for your feed. Any earlier one stops working."""
    secret = await mine.replace_calendar(arena, asker())
    return CalendarFeed(calendar_url(site_url(request), secret))


async def _detail(arena: Arena, slug: str, number: int) -> FixtureDetail:
    seen = await browsing.get_fixture(arena, slug, number, current_viewer())
    return FixtureDetail(
        **asdict(seen.fixture),
        grace_ends_at=seen.grace_ends_at,
        ready=seen.ready,
        table=seen.my_table,
    )
