"""A table that somebody has not come to. It must not hold the room, nor cost an empty room a round.

A side that came wins after `WAIT_MS`. Where none did, the table can still begin while any other
is out, and is then lost by all. A round that most have missed judges nobody, and starts again
when they come back.
"""

from collections import defaultdict
from collections.abc import Sequence

from sqlmodel import Session, col, select

from arena.competition.round_clock import WAIT_MS
from arena.leagues.evening.rounds import start_fixtures
from arena.leagues.fixtures import queries
from arena.leagues.fixtures.due import status_of
from arena.store.tables import FixtureRow, FixtureSideRow, LeagueRow
from arena.store.tables.leagues import IN_DRAW

_LOOK_AGAIN_MS = 10_000

_Round = list[tuple[FixtureRow, list[FixtureSideRow]]]


def note_arrivals(
    session: Session, fixture: FixtureRow, there: Sequence[FixtureSideRow], now: int
) -> None:
    """The first to come to a table that had been given up on starts a whole wait for the others."""
    if fixture.set_at is None:
        queries.set_time(session, fixture, now)
    elif _is_overdue(fixture, now) and not all(side.came for side in there):
        tables = _round_of(session, fixture)
        if _is_deserted(tables, now):
            league = session.get_one(LeagueRow, fixture.league_id)
            start_fixtures(session, league, [row for row, _ in tables if not row.done], now)
            for side in (side for _, sides in tables for side in sides):
                side.came = False
        elif not any(side.came for side in queries.fixture_sides(session, fixture)):
            queries.set_time(session, fixture, now)
    for side in there:
        side.came = True


def wait_or_judge(
    session: Session, fixture: FixtureRow, there: Sequence[FixtureSideRow], now: int
) -> list[int] | None:
    """The places of the sides that win without play, or None while it is waited for."""
    fixture.due_at = now + _LOOK_AGAIN_MS
    if not _is_overdue(fixture, now):
        fixture.due_at = (fixture.set_at or now) + WAIT_MS
        return None
    tables = _round_of(session, fixture)
    if _is_deserted(tables, now):
        return None
    sides = queries.fixture_sides(session, fixture)
    came = [side for side in sides if side.came]
    # Of sides that all came but kept missing each other, the one that stayed wins.
    if winners := there if len(came) == len(sides) else came:
        return [side.side for side in winners]
    for side in sides:
        side.came = False
    return None if any(_is_out(row, its, now) for row, its in tables) else []


def _is_overdue(fixture: FixtureRow, now: int) -> bool:
    return fixture.set_at is not None and now >= fixture.set_at + WAIT_MS


def _is_out(fixture: FixtureRow, sides: Sequence[FixtureSideRow], now: int) -> bool:
    """Being played, or still waited for."""
    status = status_of(fixture, sides[0].played, now)
    return status == "playing" or (status == "open" and not _is_overdue(fixture, now))


def _is_deserted(tables: _Round, now: int) -> bool:
    """Nothing has been played or is still waited for, and most tables have seen nobody."""
    if any(_is_out(row, sides, now) or sides[0].played for row, sides in tables):
        return False
    attended = [
        row.settled_by in ("walkover", "ruling") or any(side.came for side in sides)
        for row, sides in tables
        if row.settled_by not in ("withdrawal", "annulled")
    ]
    return 2 * sum(attended) < len(attended)


def _round_of(session: Session, fixture: FixtureRow) -> _Round:
    """Its tables of people."""
    rows: dict[int, FixtureRow] = {}
    sides = defaultdict(list)
    for row, side in session.exec(
        select(FixtureRow, FixtureSideRow)
        .join(FixtureSideRow)
        .where(FixtureRow.league_id == fixture.league_id, FixtureRow.stage == fixture.stage)
        .where(FixtureRow.round == fixture.round, IN_DRAW, col(FixtureRow.fallback_at).is_(None))
    ):
        rows[row.id] = row
        sides[row.id].append(side)
    return [(row, sides[key]) for key, row in rows.items()]
