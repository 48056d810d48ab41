"""One person's fixtures in every league: to list, to be called to, and for their calendar."""

from datetime import datetime
from typing import Literal

from msgspec import Struct
from sqlalchemy import and_, delete, false, func, or_
from sqlmodel import Session, col, select
from sqlmodel.sql.expression import SelectOfScalar

from arena.competition.timetable import round_opens
from arena.service.browsing_fixtures import FixtureSummary, due_time, summarise_fixtures
from arena.service.context import Arena
from arena.service.errors import NotFound
from arena.service.fixture_meeting import PRESENCE_MS, present_at
from arena.service.fixture_times import BEFORE_THE_START
from arena.service.league_access import entrants_of
from arena.service.league_outages import GRACE_MS
from arena.service.paging import DEFAULT_LIMIT, Page, page_of
from arena.service.person import Person, person_of, require_account
from arena.store import card_tables
from arena.store.fixtures import matches_in_play
from arena.store.leagues import terms_of
from arena.store.people import find_person, new_secret
from arena.store.tables import (
    CalendarRow,
    EntrantPlayerRow,
    EntrantRow,
    FixtureRow,
    FixtureSideRow,
    LeagueEventRow,
    LeagueRow,
    PlayerRow,
    ReadyRow,
    UnseenMoveRow,
)
from arena.times import DAY_MS, in_ms, moment_if_any

MAX_COMING = 100
MAX_IN_CALENDAR = 500

_LATEST_RESULTS = 20
_MOST_CALLS = 3
_CALENDAR_KEEPS_MS = 90 * DAY_MS
_WHEN = func.coalesce(FixtureRow.set_at, FixtureRow.opens_at)


class Agenda(Struct, frozen=True):
    coming: list[FixtureSummary]
    """The soonest first."""
    past: list[FixtureSummary]
    calendar_secret: str | None


class Call(Struct, frozen=True):
    """Somewhere that a person should be now."""

    why: Literal["begun", "awaited", "time"]
    league: str
    path: str
    waiting: list[str] = []


class Move(Struct, frozen=True):
    """A change of time that a person has yet to look at."""

    league: str
    path: str
    to: datetime | None
    """None if only the window has changed."""
    timezone: str


class Appointment(Struct, frozen=True):
    fixture: FixtureSummary
    revision: int
    """Rises whenever anything happens in its league."""
    in_person: bool


async def get_agenda(arena: Arena, person: Person) -> Agenda:
    """Their own fixtures and their bots'."""
    now, mine = arena.clock.now_ms(), _with_bots(require_account(person))
    coming = mine.where(~col(FixtureRow.done)).order_by(due_time(now), col(FixtureRow.id))
    past = mine.where(col(FixtureRow.done)).order_by(_WHEN.desc(), col(FixtureRow.id).desc())

    def read(session: Session) -> Agenda:
        calendar = session.get(CalendarRow, person.key)
        return Agenda(
            summarise_fixtures(session, session.exec(coming.limit(MAX_COMING)).all(), now),
            summarise_fixtures(session, session.exec(past.limit(_LATEST_RESULTS)).all(), now),
            None if calendar is None else calendar.secret,
        )

    return await arena.database.read(read)


async def list_my_fixtures(
    arena: Arena,
    person: Person,
    *,
    finished: bool | None = None,
    cursor: str | None = None,
    limit: int = DEFAULT_LIMIT,
) -> Page[FixtureSummary]:
    """League by league, in the order of each plan."""
    now, query = arena.clock.now_ms(), _with_bots(require_account(person))
    if finished is not None:
        query = query.where(FixtureRow.done == finished)
    return await arena.database.read(
        lambda session: page_of(
            session,
            query,
            FixtureRow.id,
            cursor,
            limit,
            lambda _, rows: summarise_fixtures(session, rows, now),
            ascending=True,
        )
    )


async def my_calls(arena: Arena, person: Person) -> list[Call]:
    now = arena.clock.now_ms()
    awaited = select(ReadyRow.fixture_id).where(ReadyRow.seen_at > now - PRESENCE_MS)
    is_time = col(FixtureRow.set_at).between(now - GRACE_MS, now)
    calling = (
        _in_person(person.key)
        .join(LeagueRow)
        .where(~col(FixtureRow.done), col(LeagueRow.paused_at).is_(None))
        .where(or_(is_time, col(FixtureRow.id).in_(awaited)))
        .order_by(due_time(now), col(FixtureRow.id))
    )

    def read(session: Session) -> list[Call]:
        if begun := _matches_begun(session, person):
            return begun
        calls = []
        for row in session.exec(calling.limit(_MOST_CALLS)).all():
            present, league = (
                present_at(session, row, now),
                session.get_one(LeagueRow, row.league_id),
            )
            if person.key not in present and not matches_in_play(session, row):
                names = sorted(session.get_one(PlayerRow, key).name for key in present)
                path = f"/leagues/{league.slug}/fixtures/{row.number}"
                calls.append(Call("awaited" if names else "time", league.name, path, names))
        return calls

    return await arena.database.read(read)


async def my_moves(arena: Arena, person: Person) -> list[Move]:
    now, is_mine = arena.clock.now_ms(), UnseenMoveRow.player_id == person.key
    of_fixture = and_(
        col(UnseenMoveRow.league_id) == FixtureRow.league_id,
        col(UnseenMoveRow.number) == FixtureRow.number,
    )
    fixtures = (
        _with_bots(person)
        .join(UnseenMoveRow, of_fixture)
        .where(is_mine, ~col(FixtureRow.done))
        # Once its time has come, they are called to it instead.
        .where(or_(col(FixtureRow.set_at).is_(None), col(FixtureRow.set_at) > now))
        .order_by(due_time(now), col(FixtureRow.id))
    )
    entered = entrants_of(person).with_only_columns(col(EntrantRow.league_id))
    leagues = (
        select(LeagueRow)
        .join(UnseenMoveRow)
        .where(is_mine, UnseenMoveRow.number == BEFORE_THE_START, col(LeagueRow.id).in_(entered))
    )

    def read(session: Session) -> list[Move]:
        if session.exec(select(UnseenMoveRow).where(is_mine).limit(1)).first() is None:
            return []
        moves = []
        for league in session.exec(leagues):
            if (plan := terms_of(league).schedule) and in_ms(opens := round_opens(plan, 1)) > now:
                moves.append(Move(league.name, f"/leagues/{league.slug}", opens, plan.timezone))
        for row in session.exec(fixtures.limit(_MOST_CALLS)).all():
            league = session.get_one(LeagueRow, row.league_id)
            path, plan = f"/leagues/{league.slug}/fixtures/{row.number}", terms_of(league).schedule
            zone = plan.timezone if plan else "UTC"
            moves.append(Move(league.name, path, moment_if_any(row.set_at), zone))
        return moves

    return await arena.database.read(read)


async def note_seen(arena: Arena, person: Person, slug: str, number: int) -> None:
    """They have been shown a fixture's time, or the first round's, so its notice can go."""
    league = select(LeagueRow.id).where(LeagueRow.slug == slug).scalar_subquery()
    unseen = (
        col(UnseenMoveRow.player_id) == person.key,
        col(UnseenMoveRow.league_id) == league,
        col(UnseenMoveRow.number) == number,
    )
    if await arena.database.read(lambda s: s.exec(select(UnseenMoveRow).where(*unseen)).first()):
        await arena.database.write(lambda s: s.exec(delete(UnseenMoveRow).where(*unseen)))


async def replace_calendar(arena: Arena, person: Person) -> str:
    """A new secret for the feed. Any earlier one stops working."""
    row = CalendarRow(player_id=require_account(person).key, secret=new_secret())
    await arena.database.write(lambda session: session.merge(row))
    return row.secret


async def read_calendar(arena: Arena, secret: str) -> list[Appointment]:
    """The fixtures of the feed's owner, of their bots, and of the leagues that they organise."""
    now = arena.clock.now_ms()

    def read(session: Session) -> list[Appointment]:
        owner = session.exec(select(CalendarRow).where(CalendarRow.secret == secret)).first()
        rows_of_owner = owner and find_person(session, owner.player_id)
        if not rows_of_owner:
            raise NotFound("this calendar does not exist, or its address has been replaced")
        person = person_of(*rows_of_owner)
        # In this order, so that a large league of theirs cannot crowd out their own fixtures.
        found: dict[int, tuple[FixtureRow, bool]] = {}
        for query in (in_person := _in_person(person.key), _with_bots(person), _organised(person)):
            recent = query.where(
                or_(~col(FixtureRow.done), col(FixtureRow.closes_at) > now - _CALENDAR_KEEPS_MS),
                col(FixtureRow.id).not_in(found),
            ).order_by(col(FixtureRow.done), due_time(now), col(FixtureRow.id))
            for row in session.exec(recent.limit(MAX_IN_CALENDAR - len(found))):
                found[row.id] = row, query is in_person
        rows = [row for row, _ in found.values()]
        events = (
            select(LeagueEventRow.league_id, func.count())
            .where(col(LeagueEventRow.league_id).in_({row.league_id for row in rows}))
            .group_by(col(LeagueEventRow.league_id))
        )
        revisions = dict(session.exec(events).all())
        return [
            # Each match dealt sets a time for the next, with no line in the log.
            Appointment(fixture, revisions.get(row.league_id, 0) + row.started, found[row.id][1])
            for row, fixture in zip(rows, summarise_fixtures(session, rows, now), strict=True)
        ]

    return await arena.database.read(read)


def forget_calendar(session: Session, player_key: int) -> None:
    session.exec(delete(CalendarRow).where(col(CalendarRow.player_id) == player_key))


def _with_bots(person: Person) -> SelectOfScalar[FixtureRow]:
    entrants = entrants_of(person).with_only_columns(col(EntrantRow.id))
    sides = select(FixtureSideRow.fixture_id).where(col(FixtureSideRow.entrant_id).in_(entrants))
    return select(FixtureRow).where(col(FixtureRow.id).in_(sides))


def _in_person(player_key: int) -> SelectOfScalar[FixtureRow]:
    entrants = select(EntrantPlayerRow.entrant_id).where(EntrantPlayerRow.player_id == player_key)
    sides = select(FixtureSideRow.fixture_id).where(col(FixtureSideRow.entrant_id).in_(entrants))
    return select(FixtureRow).where(col(FixtureRow.id).in_(sides))


def _organised(person: Person) -> SelectOfScalar[FixtureRow]:
    leagues = select(LeagueRow.id).where(LeagueRow.organiser_id == person.key)
    theirs = col(FixtureRow.league_id).in_(leagues) if person.has_role("organiser") else false()
    return select(FixtureRow).where(theirs)


def _matches_begun(session: Session, person: Person) -> list[Call]:
    calls = []
    for table in card_tables.open_tables_of(session, person.key):
        match = card_tables.latest_match(session, table.id) if table.kind == "fixture" else None
        if match is not None and match.finished_at is None:
            league = session.get_one(LeagueRow, match.league_id)
            calls.append(Call("begun", league.name, f"/tables/{table.public_id}"))
    return calls
