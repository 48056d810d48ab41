"""Storing a stage's field, and each draw with its fixtures, byes and times."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from msgspec.structs import replace
from sqlalchemy import func, insert
from sqlmodel import Session, col, select

from arena.competition.stages.state import Pairing, Seed, StageState
from arena.competition.timetable import GRACE_MS, round_opens, round_window, starting_at
from arena.leagues.fixtures.queries import last_logged, settle_withdrawals
from arena.leagues.fixtures.times import notice_ms, time_with_notice
from arena.leagues.queries import terms_of
from arena.leagues.stages.basis import Basis, basis_of, keep_basis, who_has_left
from arena.leagues.stages.states import entrant_keys, field_size
from arena.leagues.standings import count_planned
from arena.store.tables import (
    ByeRow,
    DrawRow,
    EntrantPlayerRow,
    EntrantRow,
    FixtureRow,
    FixtureSideRow,
    LeagueRow,
    PlayerRow,
    StageEntrantRow,
)
from arena.store.tables.leagues import IN_DRAW
from arena.times import DAY_MS, in_ms, moment

MOST_DRAWN_IN_PLACE = 128
"""Entrants. Pairing so many takes a few milliseconds."""

_UNSCHEDULED_WINDOW_MS = 7 * DAY_MS

_Times = Callable[[int, bool], dict[str, Any]]
"""A fixture's columns, by its round and whether it has people."""


def store_field(session: Session, league: LeagueRow, stage: int, field: Sequence[Seed]) -> None:
    keys = entrant_keys(session, league)
    rows = [
        {
            "entrant_id": keys[seed.id],
            "stage": stage,
            "league_id": league.id,
            "seed": number,
            "from_group": seed.from_group,
            "status": seed.status,
        }
        for number, seed in enumerate(field, 1)
    ]
    session.execute(insert(StageEntrantRow.__table__), rows)


def store_draw(
    session: Session, league: LeagueRow, state: StageState, drawn: Sequence[Pairing], now: int
) -> None:
    """`state` is what it was drawn from. In a draw with gaps, only those are filled."""
    stage, first_round = state.number, min(pairing.round for pairing in drawn)
    draw = session.get(DrawRow, (league.id, stage, first_round))
    if draw is None:
        draw = DrawRow(league_id=league.id, stage=stage, round=first_round, at_ms=now)
        basis = Basis()
        session.add(draw)
    else:
        basis, taken = basis_of(draw), _taken(session, league, stage)
        drawn = [pairing for pairing in drawn if (pairing.round, pairing.slot) not in taken]
    basis.entrants, basis.has_gaps = len(state.field), False
    basis.left = [*basis.left, who_has_left(state)]
    keep_basis(draw, basis)
    keys = entrant_keys(session, league)
    session.add_all(
        ByeRow(
            league_id=league.id,
            stage=stage,
            round=bye.round,
            slot=bye.slot,
            entrant_id=keys[bye.entrants[0]],
            bracket=bye.bracket,
            group=bye.group,
        )
        for bye in drawn
        if bye.is_bye
    )
    if fixtures := [pairing for pairing in drawn if not pairing.is_bye]:
        _add_fixtures(session, league, stage, fixtures, keys, now)


def _taken(session: Session, league: LeagueRow, stage: int) -> set[tuple[int, int]]:
    fixtures = select(FixtureRow.round, FixtureRow.slot).where(
        FixtureRow.league_id == league.id, FixtureRow.stage == stage, IN_DRAW
    )
    byes = select(ByeRow.round, ByeRow.slot).where(
        ByeRow.league_id == league.id, ByeRow.stage == stage
    )
    return {(round, slot) for query in (fixtures, byes) for round, slot in session.exec(query)}


def _add_fixtures(
    session: Session,
    league: LeagueRow,
    stage: int,
    pairings: Sequence[Pairing],
    keys: dict[str, int],
    now: int,
) -> None:
    in_league = col(FixtureRow.league_id) == league.id
    last = session.exec(select(func.max(FixtureRow.number)).where(in_league)).one() or 0
    tables = select(FixtureRow.round, FixtureRow.table_number).where(
        in_league, FixtureRow.stage == stage, FixtureRow.round >= pairings[0].round, IN_DRAW
    )
    taken_tables, last_table = set(session.exec(tables)), Counter[int]()

    def free_table(round: int) -> int:
        last_table[round] += 1
        return (
            free_table(round) if (round, last_table[round]) in taken_tables else last_table[round]
        )

    times_of = _times(session, league, stage, pairings[0], now, is_first=not last)
    with_people = _entrants_with_people(session, league)
    rows = [
        {
            "league_id": league.id,
            "number": number,
            "stage": stage,
            "round": pairing.round,
            "slot": pairing.slot,
            "leg": pairing.leg,
            "group": pairing.group,
            "bracket": pairing.bracket,
            "table_number": free_table(pairing.round),
            "length": pairing.matches,
            "to_win": pairing.to_win,
            "matches": pairing.to_win or pairing.matches,
            **times_of(pairing.round, not with_people.isdisjoint(pairing.entrants)),
        }
        for number, pairing in enumerate(pairings, last + 1)
    ]
    session.execute(insert(FixtureRow.__table__), rows)
    added = select(FixtureRow.id).where(in_league, FixtureRow.number > last)
    fixture_keys = session.exec(added.order_by(col(FixtureRow.number))).all()
    sides = [
        {"fixture_id": key, "side": side, "entrant_id": keys[entrant]}
        for key, pairing in zip(fixture_keys, pairings, strict=True)
        for side, entrant in enumerate(pairing.entrants)
    ]
    session.execute(insert(FixtureSideRow.__table__), sides)
    count_planned(session, league.id, sum(row["matches"] for row in rows))
    has_left = select(FixtureRow).join(FixtureSideRow).join(EntrantRow)
    has_left = has_left.where(in_league, FixtureRow.number > last, EntrantRow.status != "entered")
    for fixture in session.exec(has_left).all():
        settle_withdrawals(session, fixture, now)


def _entrants_with_people(session: Session, league: LeagueRow) -> set[str]:
    seats = select(EntrantRow.public_id).join(EntrantPlayerRow).join(PlayerRow)
    return set(
        session.exec(seats.where(EntrantRow.league_id == league.id, PlayerRow.kind == "person"))
    )


def _times(
    session: Session, league: LeagueRow, stage: int, first: Pairing, now: int, is_first: bool
) -> _Times:
    """The schedule's rounds go on counting through the stages.

    A round that is drawn late opens at once, or with the schedule's next if half of it has gone.
    Extra matches take no round of the schedule, and open at once.
    """
    terms, first_round = terms_of(league), first.round
    if league.organiser_id is None or league.played_elsewhere:
        return lambda *_: {}
    if terms.is_evening:
        return lambda *_: {"held": True, "opens_at": now}
    if terms.schedule is None or first.bracket == "extra":
        return lambda *_: {
            "opens_at": now,
            "closes_at": now + _UNSCHEDULED_WINDOW_MS,
            "due_at": now,
        }
    plan = terms.schedule
    if (ordinal := _rounds_before(session, league, stage) + first_round) > 1:
        plan = replace(plan, first_round=round_opens(plan, ordinal))
    plan, with_notice = starting_at(plan, moment(now)), now + notice_ms(league)

    @cache
    def times_of(round: int, has_people: bool) -> dict[str, Any]:
        opens, closes = map(in_ms, round_window(plan, round - first_round + 1, moment(now)))
        fallback = None
        # Until now nobody knew that they were to play, so a time this near is only an invitation.
        if (
            has_people
            and opens < with_notice
            and not (is_first and _is_announced(session, league, opens))
        ):
            fallback = time_with_notice(league, opens, max(with_notice, opens + GRACE_MS), closes)
        return {
            "opens_at": opens,
            "closes_at": closes,
            "set_at": opens if has_people else None,
            "fallback_at": fallback,
            "due_at": opens,
        }

    return times_of


def _is_announced(session: Session, league: LeagueRow, opens: int) -> bool:
    """Of the first draw. `setup.begin` sees to the notice of one that is made in place."""
    if field_size(session, league, 1) <= MOST_DRAWN_IN_PLACE:
        return True
    schedule, change = terms_of(league).schedule, last_logged(session, league.id, "rescheduled")
    is_on_time = schedule is not None and opens <= in_ms(round_opens(schedule, 1))
    return is_on_time and (change is None or opens >= change.at_ms + notice_ms(league))


def _rounds_before(session: Session, league: LeagueRow, stage: int) -> int:
    earlier = select(func.max(FixtureRow.round)).where(
        FixtureRow.league_id == league.id, FixtureRow.stage < stage, IN_DRAW
    )
    earlier = earlier.where(col(FixtureRow.bracket).is_distinct_from("extra"))
    return sum(session.exec(earlier.group_by(col(FixtureRow.stage))))
