"""One person's fixtures in every league: to list, to be called to, and for their calendar."""

from typing import Literal

from msgspec import Struct
from sqlalchemy import delete, func, or_
from sqlmodel import Session, col, select
from sqlmodel.sql.expression import SelectOfScalar

from arena.service.browsing_fixtures import FixtureSummary, summarise_fixtures
from arena.service.context import Arena
from arena.service.errors import NotFound
from arena.service.fixture_meeting import PRESENCE_MS, present_at
from arena.service.league_access import entrants_of
from arena.service.league_outages import GRACE_MS
from arena.service.paging import DEFAULT_LIMIT, Page, page_of
from arena.service.person import Person, require_account
from arena.store import card_tables
from arena.store.fixtures import matches_in_play
from arena.store.people import new_secret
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
)
from arena.times import DAY_MS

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


class Appointment(Struct, frozen=True):
    fixture: FixtureSummary
    revision: int
    """Rises whenever anything happens in its league."""


async def get_agenda(arena: Arena, person: Person) -> Agenda:
    """Their own fixtures and their bots'."""
    now, mine = arena.clock.now_ms(), _with_bots(require_account(person))
    coming = mine.where(~col(FixtureRow.done)).order_by(_WHEN, col(FixtureRow.id))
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
        .order_by(_WHEN, col(FixtureRow.id))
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


async def replace_calendar(arena: Arena, person: Person) -> str:
    """A new secret for the feed. Any earlier one stops working."""
    row = CalendarRow(player_id=require_account(person).key, secret=new_secret())
    await arena.database.write(lambda session: session.merge(row))
    return row.secret


async def read_calendar(arena: Arena, secret: str) -> list[Appointment]:
    """The fixtures that the feed's owner plays in person."""
    now = arena.clock.now_ms()

    def read(session: Session) -> list[Appointment]:
        owner = session.exec(select(CalendarRow).where(CalendarRow.secret == secret)).first()
        if owner is None:
            raise NotFound("this calendar does not exist, or its address has been replaced")
        recent = _in_person(owner.player_id).where(
            or_(~col(FixtureRow.done), col(FixtureRow.closes_at) > now - _CALENDAR_KEEPS_MS)
        )
        rows = session.exec(
            recent.order_by(col(FixtureRow.done), _WHEN, col(FixtureRow.id)).limit(MAX_IN_CALENDAR)
        ).all()
        events = (
            select(LeagueEventRow.league_id, func.count())
            .where(col(LeagueEventRow.league_id).in_({row.league_id for row in rows}))
            .group_by(col(LeagueEventRow.league_id))
        )
        revisions = dict(session.exec(events).all())
        return [
            # Each match dealt sets a time for the next, with no line in the log.
            Appointment(fixture, revisions.get(row.league_id, 0) + row.started)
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


def _matches_begun(session: Session, person: Person) -> list[Call]:
    calls = []
    for table in card_tables.open_tables_of(session, person.key):
        match = card_tables.latest_match(session, table.id) if table.kind == "fixture" else None
        if match is not None and match.finished_at is None:
            league = session.get_one(LeagueRow, match.league_id)
            calls.append(Call("begun", league.name, f"/tables/{table.public_id}"))
    return calls
