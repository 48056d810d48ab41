"""A league's rounds and fixtures, and one fixture as somebody who is waiting for it sees it."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal

from msgspec import Struct
from sqlalchemy import ColumnElement, case, func, update
from sqlmodel import Session, col, select

from arena.service.browsing_entrants import EntrantPlayer, lineups
from arena.service.browsing_leagues import LeagueSummary, summary_of
from arena.service.browsing_matches import LeagueLink, MatchSummary, summarise_matches
from arena.service.context import Arena
from arena.service.fixture_meeting import PRESENCE_MS, present_at
from arena.service.league_access import entrant_row, fixture_row, league_row, may_organise
from arena.service.league_outages import GRACE_MS
from arena.service.paging import DEFAULT_LIMIT, Page, page_of
from arena.service.person import Person
from arena.store.leagues import terms_of
from arena.store.tables import (
    EntrantRow,
    FixtureRow,
    FixtureSideRow,
    LeagueRow,
    MatchRow,
    ReadyRow,
    TableRow,
)
from arena.times import moment, moment_if_any

FixtureStatus = Literal["scheduled", "open", "playing", "finished"]

_RENEW_AFTER_MS = 10_000


class FixtureSide(Struct, frozen=True):
    id: str
    """The entrant's."""
    name: str
    players: list[EntrantPlayer]
    won: int
    """Matches, with those `awarded` without play."""
    awarded: int
    proposed_at: datetime | None
    absence: str | None
    """Why its bot could not play when last tried: `away` or `version`."""


class FixtureSummary(Struct, frozen=True):
    league: LeagueLink
    number: int
    round: int
    leg: int
    status: FixtureStatus
    matches: int
    played: int
    settled_by: str | None
    """For matches not played: `walkover`, `withdrawal`, `no-show`, `ruling` or `annulled`."""
    sides: list[FixtureSide]
    timezone: str
    """The league's."""
    opens_at: datetime | None
    closes_at: datetime | None
    set_at: datetime | None
    moved_from: datetime | None
    """The time that `set_at` took the place of."""
    fallback_at: datetime | None
    """If `set_at` was given at short notice, missing it costs nothing and sets this time.
    With no people, an absent bot is waited for until then, though the window closes sooner."""


class Fixture(Struct, frozen=True):
    fixture: FixtureSummary
    league: LeagueSummary
    now: datetime
    grace_ends_at: datetime | None
    ready: list[str]
    """The ids of its people who are there and ready."""
    my_side: int | None
    my_table: str | None
    """The id of the table where the viewer's match is in play."""
    i_organise: bool


class Rounds(Struct, frozen=True):
    count: int
    current: int
    """The earliest in time that is not over, or else the last."""


async def list_fixtures(
    arena: Arena,
    slug: str,
    viewer: Person | None,
    *,
    round: int | None = None,
    entrant: str | None = None,
    cursor: str | None = None,
    limit: int = DEFAULT_LIMIT,
) -> Page[FixtureSummary]:
    """In the order of the plan."""
    now = arena.clock.now_ms()

    def read(session: Session) -> Page[FixtureSummary]:
        league = league_row(session, slug, viewer)
        query = select(FixtureRow).where(FixtureRow.league_id == league.id)
        if round is not None:
            query = query.where(FixtureRow.round == round)
        if entrant:
            key = entrant_row(session, league, entrant).id
            query = query.join(FixtureSideRow).where(FixtureSideRow.entrant_id == key)
        return page_of(
            session,
            query,
            FixtureRow.number,
            cursor,
            limit,
            lambda _, rows: summarise_fixtures(session, rows, now),
            ascending=True,
        )

    return await arena.database.read(read)


async def next_fixture(
    arena: Arena, slug: str, viewer: Person | None, entrant: str
) -> FixtureSummary | None:
    now = arena.clock.now_ms()

    def read(session: Session) -> FixtureSummary | None:
        key = entrant_row(session, league_row(session, slug, viewer), entrant).id
        own = select(FixtureRow).join(FixtureSideRow).where(FixtureSideRow.entrant_id == key)
        coming = own.where(~col(FixtureRow.done)).order_by(due_time(now), col(FixtureRow.id))
        rows = session.exec(coming.limit(1)).all()
        return summarise_fixtures(session, rows, now)[0] if rows else None

    return await arena.database.read(read)


def due_time(now: int) -> ColumnElement[Any]:
    """To sort by. A fixture that is open, not begun and has no set time is due when it closes."""
    is_waiting = (col(FixtureRow.opens_at) <= now) & (
        col(FixtureRow.started) == FixtureRow.counts_from
    )
    unset = case((is_waiting, col(FixtureRow.closes_at)), else_=col(FixtureRow.opens_at))
    return func.coalesce(FixtureRow.set_at, unset)


async def get_rounds(arena: Arena, slug: str, viewer: Person | None) -> Rounds:
    def read(session: Session) -> Rounds:
        league = league_row(session, slug, viewer)
        rounds = select(FixtureRow.round).where(FixtureRow.league_id == league.id).limit(1)
        count = session.exec(rounds.order_by(col(FixtureRow.number).desc())).first() or 0
        if league.organiser_id is None:
            rounds = rounds.where(FixtureRow.started < FixtureRow.matches)
        else:
            rounds = rounds.where(~col(FixtureRow.done)).order_by(col(FixtureRow.opens_at))
        return Rounds(count, session.exec(rounds.order_by(col(FixtureRow.number))).first() or count)

    return await arena.database.read(read)


async def get_fixture(arena: Arena, slug: str, number: int, viewer: Person | None) -> Fixture:
    now = arena.clock.now_ms()

    def read(session: Session) -> Fixture:
        league = league_row(session, slug, viewer)
        row = fixture_row(session, league, number)
        [summary] = summarise_fixtures(session, [row], now)
        sides = {p.id: index for index, side in enumerate(summary.sides) for p in side.players}
        my_side = None if viewer is None else sides.get(viewer.id)
        present = present_at(session, row, now)
        entrants = col(EntrantRow.public_id).in_([side.id for side in summary.sides])
        people = [p for lineup in lineups(session, entrants).values() for p in lineup.people]
        is_waiting = summary.status == "open" and row.set_at is not None and row.set_at <= now
        return Fixture(
            summary,
            summary_of(session, league),
            moment(now),
            moment((row.set_at or 0) + GRACE_MS) if is_waiting else None,
            [person.public_id for person in people if person.id in present],
            my_side,
            None if my_side is None else _table_in_play(session, row),
            may_organise(league, viewer) and league.organiser_id is not None,
        )

    return await arena.database.read(read)


async def stay_ready(arena: Arena, person: Person, slug: str, number: int) -> None:
    """Keep somebody ready who already is. It makes nobody ready, so a page's GET may call it."""
    now = arena.clock.now_ms()
    is_ageing = (
        col(ReadyRow.player_id) == person.key,
        col(ReadyRow.seen_at).between(now - PRESENCE_MS, now - _RENEW_AFTER_MS),
    )

    def read(session: Session) -> int | None:
        key = fixture_row(session, league_row(session, slug, person), number).id
        ageing = select(ReadyRow.fixture_id).where(ReadyRow.fixture_id == key, *is_ageing)
        return session.exec(ageing).first()

    if (key := await arena.database.read(read)) is not None:
        renewal = update(ReadyRow).where(col(ReadyRow.fixture_id) == key, *is_ageing)
        await arena.database.write(lambda session: session.exec(renewal.values(seen_at=now)))


async def fixture_matches(
    arena: Arena,
    slug: str,
    number: int,
    viewer: Person | None,
    *,
    cursor: str | None = None,
    limit: int = DEFAULT_LIMIT,
) -> Page[MatchSummary]:
    """Those that count, the latest first. Any that a ruling set aside stay among the league's."""

    def read(session: Session) -> Page[MatchSummary]:
        row = fixture_row(session, league_row(session, slug, viewer), number)
        query = select(MatchRow).where(
            MatchRow.fixture_id == row.id, col(MatchRow.fixture_match) >= row.counts_from
        )
        return page_of(session, query, MatchRow.fixture_match, cursor, limit, summarise_matches)

    return await arena.database.read(read)


def summarise_fixtures(
    session: Session, rows: Sequence[FixtureRow], now: int
) -> list[FixtureSummary]:
    sides: dict[int, list[FixtureSideRow]] = defaultdict(list)
    for side in session.exec(
        select(FixtureSideRow)
        .where(col(FixtureSideRow.fixture_id).in_([row.id for row in rows]))
        .order_by(col(FixtureSideRow.side))
    ):
        sides[side.fixture_id].append(side)
    keys = {side.entrant_id for group in sides.values() for side in group}
    entrants = lineups(session, col(EntrantRow.id).in_(keys))
    leagues = {key: session.get_one(LeagueRow, key) for key in {row.league_id for row in rows}}
    schedules = {key: terms_of(league).schedule for key, league in leagues.items()}

    def summary(row: FixtureRow) -> FixtureSummary:
        league, schedule = leagues[row.league_id], schedules[row.league_id]
        played = sides[row.id][0].played
        return FixtureSummary(
            league=LeagueLink(league.slug, league.name),
            number=row.number,
            round=row.round,
            leg=row.leg,
            status=_status(row, played, now),
            matches=row.matches - row.counts_from,
            played=played,
            settled_by=row.settled_by,
            sides=[
                FixtureSide(
                    entrants[side.entrant_id].entrant.public_id,
                    entrants[side.entrant_id].name,
                    entrants[side.entrant_id].players,
                    side.won + side.awarded,
                    side.awarded,
                    moment_if_any(side.proposed_at),
                    side.absence,
                )
                for side in sides[row.id]
            ],
            timezone=schedule.timezone if schedule else "UTC",
            opens_at=moment_if_any(row.opens_at),
            closes_at=moment_if_any(row.closes_at),
            set_at=moment_if_any(row.set_at),
            moved_from=moment_if_any(row.moved_from),
            fallback_at=moment_if_any(row.fallback_at),
        )

    return [summary(row) for row in rows]


def _status(row: FixtureRow, played: int, now: int) -> FixtureStatus:
    if row.started - row.counts_from > played:
        return "playing"
    if not row.to_deal:
        return "finished"
    return "scheduled" if now < (row.opens_at or 0) else "open"


def _table_in_play(session: Session, row: FixtureRow) -> str | None:
    """People play one match at a time, so it can only be the last that was dealt."""
    return session.exec(
        select(TableRow.public_id)
        .join(MatchRow, col(MatchRow.table_id) == TableRow.id)
        .where(MatchRow.fixture_id == row.id, MatchRow.fixture_match == row.started - 1)
        .where(col(MatchRow.finished_at).is_(None))
    ).first()
