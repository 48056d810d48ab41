"""Giving back the time in which a league could not be played: our downtime, or a pause."""

from sqlmodel import Session, col, select

from arena.competition.timetable import GRACE_MS, same_hour_after
from arena.core.context import Arena
from arena.leagues.evening.rounds import give_back, tables_out
from arena.leagues.fixtures.queries import log_event, unsettled_fixtures
from arena.leagues.fixtures.times import move_time
from arena.leagues.queries import terms_of
from arena.store.tables import FixtureRow, LeagueRow, PulseRow
from arena.times import in_ms, moment

PULSE_SECONDS = 10
OUTAGE_SECONDS = 3 * PULSE_SECONDS
"""A longer silence than this is an outage."""


async def note_pulse(arena: Arena, *, after_a_stop: bool) -> None:
    """Say that a server is running. `after_a_stop`, any time that none was is made up for."""

    def write(session: Session) -> None:
        now = arena.clock.now_ms()
        pulse = session.get(PulseRow, 1, with_for_update=True) or PulseRow(at_ms=now)
        if after_a_stop and now - pulse.at_ms > OUTAGE_SECONDS * 1000:
            running = select(LeagueRow).where(
                col(LeagueRow.organiser_id).is_not(None),
                ~col(LeagueRow.played_elsewhere),
                col(LeagueRow.finished_at).is_(None),
                col(LeagueRow.paused_at).is_(None),
            )
            for league in session.exec(running).all():
                if make_up_for(session, league, pulse.at_ms, now):
                    log_event(session, league.id, "outage", now, {"since_ms": pulse.at_ms})
        pulse.at_ms = now
        session.add(pulse)

    await arena.database.write(write, about=None if after_a_stop else ())


def make_up_for(session: Session, league: LeagueRow, since: int, now: int) -> bool:
    """Lengthen each window by what it lost, and move set times that were missed. True if any."""
    if terms_of(league).is_evening:
        give_back(out := tables_out(session, league), since, now)
        return bool(out)
    zone, changed = terms_of(league).timezone, False
    for fixture in unsettled_fixtures(session, league.id):
        assert fixture.opens_at is not None and fixture.closes_at is not None
        fixture.due_at = now
        if fixture.opens_at >= now:
            continue
        changed = True
        fixture.closes_at += now - max(since, fixture.opens_at)
        if fixture.set_at is not None and since - GRACE_MS < fixture.set_at < now:
            _set_anew(session, fixture, zone, now)
    return changed


def _set_anew(session: Session, fixture: FixtureRow, zone: str, now: int) -> None:
    assert fixture.set_at is not None and fixture.closes_at is not None
    if now <= fixture.set_at + GRACE_MS:
        anew = now
    else:
        # Nobody can be expected at whatever hour we came back, but they had chosen this one.
        same_hour = same_hour_after(moment(fixture.set_at), moment(now + GRACE_MS), zone)
        anew = max(min(in_ms(same_hour), fixture.closes_at - GRACE_MS), now)
    fixture.closes_at = max(fixture.closes_at, anew + GRACE_MS)
    move_time(session, fixture, anew, now)
