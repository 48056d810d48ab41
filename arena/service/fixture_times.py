"""Changing when a fixture is played. Whatever the cause, its players are told and get fair notice.

A time that comes sooner than fair notice is only an invitation: if somebody misses it nobody
loses, and the fixture falls back to a later time, which was announced with it.
"""

from collections.abc import Iterable
from datetime import timedelta

from sqlmodel import Session, col, select

from arena.competition.timetable import GRACE, fair_notice, next_chance
from arena.store import fixtures
from arena.store.leagues import terms_of
from arena.store.tables import BotRow, FixtureRow, LeagueRow, PlayerRow, UnseenMoveRow
from arena.times import in_ms, moment

BEFORE_THE_START = 0
"""In place of a fixture's number, while there are no fixtures."""

_MS = timedelta(milliseconds=1)


def notice_ms(league: LeagueRow) -> int:
    return fair_notice(terms_of(league).schedule) // _MS


def time_with_notice(league: LeagueRow, usual: int, earliest: int, closes: int) -> int:
    schedule = terms_of(league).schedule
    assert schedule is not None, "a league with people has a schedule"
    return in_ms(next_chance(schedule, *map(moment, (usual, earliest, closes))))


def move_time(
    session: Session, fixture: FixtureRow, at: int, now: int, *, is_fair: bool | None = None
) -> None:
    """Set a new time for its people. Unless the caller knows, `is_fair` goes by how soon it is."""
    league, old = session.get_one(LeagueRow, fixture.league_id), fixture.set_at
    binding, closes = fixture.fallback_at or old or 0, fixture.closes_at or 0
    with_notice, missed = now + notice_ms(league), at + GRACE // _MS
    fixtures.set_time(session, fixture, at)
    fixture.moved_from, fixture.due_at = None if old == at else old, now
    tell_of_move(session, fixture)
    if is_fair is None:
        is_fair = at >= with_notice
    if is_fair:
        return
    if missed <= binding <= closes - GRACE // _MS:
        fixture.fallback_at = binding
    else:
        # Nobody chose the hour of a time that is "now", but they had been expected at the old one.
        usual = old if old is not None and at <= now else at
        fixture.fallback_at = time_with_notice(league, usual, max(with_notice, missed), closes)


def fall_back(session: Session, fixture: FixtureRow, now: int) -> None:
    """A time given at short notice was missed. The window stretches to hold the next."""
    at = max(fixture.fallback_at or 0, now)
    fixture.closes_at = max(fixture.closes_at or 0, at + GRACE // _MS)
    move_time(session, fixture, at, now, is_fair=True)
    detail: dict[str, object] = {"set_at_ms": at}
    fixtures.log_event(session, fixture.league_id, "put-off", now, detail, fixture_id=fixture.id)


def move_deadline(session: Session, fixture: FixtureRow, old: int, now: int) -> None:
    """For bots alone, whose window has changed. An absent one is waited for until it had notice."""
    with_notice = now + notice_ms(session.get_one(LeagueRow, fixture.league_id))
    fair = min(old, with_notice) if old > now else with_notice
    fixture.fallback_at = fair if (fixture.closes_at or 0) < fair else None
    tell_of_move(session, fixture)


def follow_substitution(
    session: Session, fixture: FixtureRow, newcomer: PlayerRow, now: int
) -> None:
    """Bots alone need no time. To a person who has just come in, the time is a new one."""
    fixture.due_at, opens = now, fixture.opens_at or 0
    with_notice = now + notice_ms(session.get_one(LeagueRow, fixture.league_id))
    if not fixtures.has_people(session, fixture):
        fixtures.set_time(session, fixture, None)
    elif fixture.set_at is None and now < opens:
        move_time(session, fixture, opens, now)
    elif newcomer.kind == "person" and fixture.set_at and fixture.set_at < with_notice:
        move_time(session, fixture, fixture.set_at, now)


def tell_of_move(session: Session, fixture: FixtureRow) -> None:
    entrants = [side.entrant_id for side in fixtures.fixture_sides(session, fixture)]
    tell_entrants(session, fixture.league_id, fixture.number, entrants)


def tell_entrants(
    session: Session, league_key: int, number: int, entrant_keys: Iterable[int]
) -> None:
    """Their people and their bots' owners get a notice, until they have looked."""
    players = [player for key in entrant_keys for _, player in fixtures.lineup_of(session, key)]
    owners = select(BotRow.owner_id).where(col(BotRow.player_id).in_([p.id for p in players]))
    for key in {*session.exec(owners), *(p.id for p in players if p.kind == "person")}:
        session.merge(UnseenMoveRow(player_id=key, league_id=league_key, number=number))
