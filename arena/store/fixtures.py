"""Fixtures of leagues on the site: who is in them, how they are settled, and the league's log."""

from collections.abc import Sequence
from typing import Any, Literal

import msgspec
from sqlalchemy import delete
from sqlmodel import Session, col, select

from arena.store.matches import StoredMatch
from arena.store.standings import count_fixture, count_progress, count_results, count_unplayed
from arena.store.tables import (
    EntrantPlayerRow,
    FixtureRow,
    FixtureSideRow,
    LeagueEventRow,
    MatchRow,
    PlayerRow,
    ReadyRow,
)

EventKind = Literal[
    "started",
    "not-started",
    "round-opened",
    "time-agreed",
    "put-off",
    "walkover",
    "no-show",
    "outage",
    "paused",
    "resumed",
    "rescheduled",
    "replayed",
    "result-set",
    "withdrawn",
    "annulled",
    "substituted",
]


def log_event(
    session: Session,
    league_key: int,
    kind: EventKind,
    now: int,
    detail: dict[str, object] | None = None,
    **columns: Any,
) -> None:
    """With a `once` that the league's log already holds, nothing is added."""
    same = select(LeagueEventRow.id).where(
        LeagueEventRow.league_id == league_key, LeagueEventRow.once == columns.get("once")
    )
    if "once" not in columns or session.exec(same).first() is None:
        text = msgspec.json.encode(detail or {}).decode()
        session.add(
            LeagueEventRow(league_id=league_key, kind=kind, at_ms=now, detail=text, **columns)
        )


def find_fixture(session: Session, league_key: int, number: int) -> FixtureRow | None:
    if not 0 < number < 2**31:
        return None
    return session.exec(
        select(FixtureRow).where(FixtureRow.league_id == league_key, FixtureRow.number == number)
    ).first()


def fixtures_of(session: Session, entrant_key: int) -> Sequence[FixtureRow]:
    return session.exec(
        select(FixtureRow).join(FixtureSideRow).where(FixtureSideRow.entrant_id == entrant_key)
    ).all()


def unsettled_fixtures(session: Session, league_key: int) -> Sequence[FixtureRow]:
    return session.exec(
        select(FixtureRow).where(FixtureRow.league_id == league_key, ~col(FixtureRow.done))
    ).all()


def fixture_sides(session: Session, fixture: FixtureRow) -> Sequence[FixtureSideRow]:
    return session.exec(
        select(FixtureSideRow)
        .where(FixtureSideRow.fixture_id == fixture.id)
        .order_by(col(FixtureSideRow.side))
    ).all()


def lineup_of(session: Session, entrant_key: int) -> Sequence[tuple[EntrantPlayerRow, PlayerRow]]:
    return session.exec(
        select(EntrantPlayerRow, PlayerRow)
        .join(PlayerRow)
        .where(EntrantPlayerRow.entrant_id == entrant_key)
        .order_by(col(EntrantPlayerRow.position))
    ).all()


def people_of(session: Session, entrant_key: int) -> list[int]:
    return [player.id for _, player in lineup_of(session, entrant_key) if player.kind == "person"]


def has_people(session: Session, fixture: FixtureRow) -> bool:
    return any(people_of(session, side.entrant_id) for side in fixture_sides(session, fixture))


def matches_in_play(session: Session, fixture: FixtureRow) -> Sequence[MatchRow]:
    """Those that count for it."""
    return session.exec(
        select(MatchRow)
        .where(MatchRow.fixture_id == fixture.id, col(MatchRow.finished_at).is_(None))
        .where(col(MatchRow.fixture_match) >= fixture.counts_from)
    ).all()


def set_time(session: Session, fixture: FixtureRow, at: int | None) -> None:
    """Who came to the old time no longer counts, nor any proposal once there is a new time."""
    fixture.set_at, fixture.moved_from, fixture.fallback_at = at, None, None
    for side in fixture_sides(session, fixture):
        side.came = False
        if at is not None:
            side.proposed_at = side.answer_by = None


def last_logged(
    session: Session, league_key: int, kind: EventKind, fixture_key: int | None = None
) -> LeagueEventRow | None:
    return session.exec(
        select(LeagueEventRow)
        .where(LeagueEventRow.league_id == league_key, LeagueEventRow.kind == kind)
        .where(LeagueEventRow.fixture_id == fixture_key)
        .order_by(col(LeagueEventRow.id).desc())
        .limit(1)
    ).first()


def clear_ready(session: Session, fixture: FixtureRow) -> None:
    session.exec(delete(ReadyRow).where(col(ReadyRow.fixture_id) == fixture.id))


def count_fixture_match(session: Session, stored: StoredMatch, now: int) -> None:
    """A match has finished. It counts unless a ruling has set it aside since it was dealt."""
    fixture = session.get_one(FixtureRow, stored.fixture_key, with_for_update=True)
    if (stored.fixture_match or 0) < fixture.counts_from:
        return
    count_results(session, [stored], now)
    if fixture.to_deal and any(sitter.kind == "person" for sitter in stored.sitters):
        _follow_on(session, fixture, now)
    _update_state(session, fixture, now)


def count_unplayable_match(session: Session, match: MatchRow, now: int) -> None:
    """One that was cancelled and cannot be loaded. It is over, and nobody has won it."""
    fixture = session.get_one(FixtureRow, match.fixture_id, with_for_update=True)
    if (match.fixture_match or 0) < fixture.counts_from:
        return
    count_progress(session, fixture.league_id, 1, now)
    for side in fixture_sides(session, fixture):
        side.played += 1
    if match.kind == "fixture":
        if fixture.to_deal and has_people(session, fixture):
            _follow_on(session, fixture, now)
        _update_state(session, fixture, now)


def settle_rest(
    session: Session, fixture: FixtureRow, how: str, winners: Sequence[int], now: int
) -> None:
    """Give the matches not yet dealt to these entrants, in place of any earlier such award."""
    sides = fixture_sides(session, fixture)
    count_unplayed(session, fixture, sides, -1, now)
    fixture.unplayed, fixture.settled_by = fixture.matches - fixture.started, how
    for side in sides:
        side.awarded = fixture.unplayed if side.entrant_id in winners else 0
    count_unplayed(session, fixture, sides, 1, now)
    _update_state(session, fixture, now)


def set_aside(
    session: Session, fixture: FixtureRow, how: str | None, wins: Sequence[int], now: int
) -> list[str]:
    """Void all that a fixture has come to, and settle it anew or, with no `how`, reopen it.

    `wins` is by side. Returns the ids of its matches that are in play and no longer count.
    """
    sides, voided = fixture_sides(session, fixture), matches_in_play(session, fixture)
    count_fixture(session, fixture, sides, -1, now)
    length = fixture.matches - fixture.counts_from
    fixture.counts_from, fixture.matches = fixture.started, fixture.started + length
    fixture.unplayed, fixture.settled_by = length if how else 0, how
    for side in sides:
        side.played, side.won, side.awarded = 0, 0, wins[side.side] if wins else 0
    count_unplayed(session, fixture, sides, 1, now)
    _update_state(session, fixture, now)
    return [match.public_id for match in voided]


def _follow_on(session: Session, fixture: FixtureRow, now: int) -> None:
    """The next match is due at once, with a grace of its own, unless its time is still to come."""
    if (fixture.set_at or 0) <= now:
        set_time(session, fixture, now)


def _update_state(session: Session, fixture: FixtureRow, now: int) -> None:
    fixture.done = not fixture.to_deal and not matches_in_play(session, fixture)
    fixture.due_at = now if fixture.to_deal else None
    if not fixture.to_deal:
        clear_ready(session, fixture)
