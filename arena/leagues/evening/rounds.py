"""Opening each round when the one before it ends, and keeping its clock.

In a fixture with people, `closes_at` is when its clock runs out and `set_at` is since when they
have been waited for. One of bots alone has no clock, and waits for them until `fallback_at`.
"""

from collections.abc import Iterable, Sequence
from itertools import count

from sqlalchemy import bindparam, tuple_
from sqlmodel import Session, col, select

from arena.competition.round_clock import WAIT_MS
from arena.leagues.queries import terms_of
from arena.store.plain import run
from arena.store.tables import (
    EntrantPlayerRow,
    FixtureRow,
    FixtureSideRow,
    LeagueRow,
    PlayerRow,
)

ROUND = (col(FixtureRow.stage), col(FixtureRow.round))

# A table falls due as its people say that they are ready. In a large round, a look at each before
# that would only hold them up.
_LOOKED_AT_ONCE, _LOOK_LATER_MS = 16, 5000

_OF_LEAGUE = col(FixtureRow.league_id) == bindparam("key")
_FIRST_UNFINISHED = (
    select(*ROUND).where(_OF_LEAGUE, ~col(FixtureRow.done)).order_by(*ROUND).limit(1)
)
_FIRST_OUT = _FIRST_UNFINISHED.where(~col(FixtureRow.held))
_HELD = select(FixtureRow).where(_OF_LEAGUE, col(FixtureRow.held))
_HELD_IN = _HELD.where(ROUND[0] == bindparam("stage"), ROUND[1] == bindparam("round"))
_HELD_UP_TO = _HELD.where(tuple_(*ROUND) <= tuple_(bindparam("stage"), bindparam("round")))


def open_next_round(session: Session, league: LeagueRow, now: int) -> None:
    """If no table is still out. A fixture that is added to an open round joins it at once."""
    if league.paused_at is not None or not terms_of(league).is_evening:
        return
    if out := run(session, _FIRST_OUT, key=league.id).first():
        held, (stage, round) = _HELD_IN, out
    elif following := run(session, _FIRST_UNFINISHED, key=league.id).first():
        held, (stage, round) = _HELD_UP_TO, following
    else:
        held, stage, round = _HELD, 0, 0
    which = {"key": league.id, "stage": stage, "round": round}
    start_fixtures(session, league, session.exec(held, params=which).all(), now)


def start_fixtures(
    session: Session, league: LeagueRow, fixtures: Sequence[FixtureRow], now: int
) -> None:
    if not fixtures:
        return
    terms = terms_of(league)
    with_people = set(
        session.exec(
            select(FixtureSideRow.fixture_id)
            .join(EntrantPlayerRow, col(EntrantPlayerRow.entrant_id) == FixtureSideRow.entrant_id)
            .join(PlayerRow, col(PlayerRow.id) == EntrantPlayerRow.player_id)
            .where(col(FixtureSideRow.fixture_id).in_([fixture.id for fixture in fixtures]))
            .where(PlayerRow.kind == "person")
        )
    )
    minutes = {n: terms.in_stage(n).round_minutes for n in {each.stage for each in fixtures}}
    looks = count()
    for fixture in fixtures:
        fixture.held, fixture.opens_at = False, now
        fixture.set_at = fixture.closes_at = fixture.fallback_at = None
        if fixture.done:
            continue
        fixture.due_at = now
        if fixture.id not in with_people:
            fixture.fallback_at = now + WAIT_MS
            continue
        fixture.set_at = now
        if next(looks) >= _LOOKED_AT_ONCE:
            fixture.due_at = now + _LOOK_LATER_MS
        if minutes[fixture.stage]:
            fixture.closes_at = now + minutes[fixture.stage] * 60_000


def tables_out(session: Session, league: LeagueRow) -> Sequence[FixtureRow]:
    return session.exec(
        select(FixtureRow).where(
            FixtureRow.league_id == league.id, ~col(FixtureRow.done), ~col(FixtureRow.held)
        )
    ).all()


def waits_until(fixture: FixtureRow) -> int | None:
    return fixture.fallback_at if fixture.set_at is None else fixture.set_at + WAIT_MS


def hold(fixture: FixtureRow) -> None:
    """It is to be played again: at once if its round is open, and else when that one ends."""
    fixture.held = True
    fixture.set_at = fixture.closes_at = fixture.fallback_at = fixture.due_at = None


def give_back(fixtures: Iterable[FixtureRow], since: int, now: int) -> None:
    """The time since then was lost to a pause or an outage."""
    for fixture in fixtures:
        lost = now - max(since, fixture.opens_at or 0)
        fixture.due_at = now
        if fixture.closes_at is not None:
            fixture.closes_at += lost
        if fixture.fallback_at is not None:
            fixture.fallback_at += lost
        if fixture.set_at is not None:
            fixture.set_at += lost


def add_time(fixture: FixtureRow, more_ms: int, clock_at: int, now: int) -> None:
    """To its clock and to its wait for the absent, each from `clock_at` if it has run out."""
    fixture.due_at = now
    if fixture.closes_at is not None:
        fixture.closes_at = max(fixture.closes_at, clock_at) + more_ms
    if fixture.fallback_at is not None:
        fixture.fallback_at = max(fixture.fallback_at, clock_at) + more_ms
    if fixture.set_at is not None:
        fixture.set_at = max(fixture.set_at, clock_at - WAIT_MS) + more_ms
