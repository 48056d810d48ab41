"""Drawing a league's next round or stage, and ending it, for the site and `arena league run` alike.

A small stage moves on in the transaction that ends its last fixture. A large one is left with
`draw_due_at` set, and `draw_aside` works out its step while tables play on.
"""

from collections.abc import Mapping, Sequence
from functools import partial

from msgspec.structs import replace
from sqlalchemy import bindparam, update
from sqlmodel import Session, col, select

from arena.competition.stages.lots import seeded
from arena.competition.stages.progress import final_ranking, next_step
from arena.competition.stages.state import Draw, Over, Seed, StageState, Wait
from arena.core.changes import LEAGUES_TOPIC
from arena.core.context import Arena
from arena.core.errors import Refused
from arena.leagues.access import require_played_here
from arena.leagues.evening.rounds import open_next_round
from arena.leagues.fixtures.queries import note_change
from arena.leagues.queries import terms_of
from arena.leagues.stages.basis import (
    Basis,
    as_drawn,
    basis_of,
    before_round,
    draws_of,
    first_gap,
    keep_basis,
    who_has_left,
)
from arena.leagues.stages.drawing import MOST_DRAWN_IN_PLACE, store_draw, store_field
from arena.leagues.stages.pairing_process import next_step_aside
from arena.leagues.stages.states import field_size, state_of, states_of
from arena.store import locks
from arena.store.plain import run
from arena.store.tables import DrawRow, EntrantRow, FixtureRow, LeagueRow, StageEntrantRow

_ENTRANT = EntrantRow.__table__
_UNSETTLED = (
    select(FixtureRow.id)
    .where(FixtureRow.league_id == bindparam("key"), ~col(FixtureRow.done))
    .limit(1)
)
_UNSETTLED_BEFORE = _UNSETTLED.where(col(FixtureRow.round) < bindparam("gap"))


def begin_stages(
    session: Session,
    league: LeagueRow,
    field: Sequence[Seed],
    ratings: Mapping[str, float],
    now: int,
) -> None:
    """`field` is in the order of entry, and `ratings` by entrant id."""
    assert league.draw_seed is not None
    league.stage = 1
    store_field(session, league, 1, seeded(terms_of(league), field, league.draw_seed, ratings))
    first = DrawRow(league_id=league.id, stage=1, round=1, at_ms=now)
    keep_basis(first, Basis(has_gaps=True, ratings=dict(ratings)))
    session.add(first)
    move_on(session, league, now)


def move_on(session: Session, league: LeagueRow, now: int) -> None:
    """Call it last, after any change to a league under way."""
    if league.finished_at is not None:
        if league.draw_due_at is None:
            return
        finished_at = league.finished_at
        _reopen(session, league)
        _step_in_place(session, league, now, whatever_its_size=True)
        league.finished_at = league.finished_at and finished_at
    else:
        _step_in_place(session, league, now)
    open_next_round(session, league, now)


async def draw_aside(arena: Arena, league_key: int) -> None:
    """Take every step that is due. It is safe to call at any time, and twice at once."""

    def read(session: Session) -> tuple[int, StageState] | None:
        league = session.get_one(LeagueRow, league_key)
        if league.draw_due_at is None or not _is_ready(session, league):
            return None
        is_large = field_size(session, league, league.stage) > MOST_DRAWN_IN_PLACE
        return (league.draw_version, _to_draw_from(session, league)) if is_large else None

    def write(
        session: Session, worked_out: tuple[int, StageState, Draw | Wait | Over] | None
    ) -> bool:
        league, now = session.get_one(LeagueRow, league_key), arena.clock.now_ms()
        is_current = worked_out is not None and worked_out[0] == league.draw_version
        if worked_out and is_current and not _take(session, league, *worked_out[1:], now):
            league.draw_due_at = None
        if league.draw_due_at is not None:
            move_on(session, league, now)
        return league.draw_due_at is not None

    is_due = True
    while is_due:
        found = await arena.database.read(read)
        step = None if found is None else (*found, await next_step_aside(found[1]))
        is_due = await arena.database.write(
            partial(write, worked_out=step), about=[locks.league(league_key)]
        )
    arena.changes.publish(LEAGUES_TOPIC)


def admit_late(session: Session, league: LeagueRow, entrant: EntrantRow, now: int) -> None:
    """It plays from the next round to be drawn, and has lost those that it missed."""
    require_played_here(league)
    stage = terms_of(league).all_stages[0]
    if stage.format != "swiss":
        raise Refused("only a league that begins with a Swiss stage takes late entries")
    draws = draws_of(session, league, 1)
    drawn = len(draws) - (first_gap(draws) is not None)
    if league.stage > 1 or league.finished_at is not None or drawn >= (stage.rounds or 0):
        raise Refused("the last Swiss round has been drawn, so it is too late to enter")
    seed = field_size(session, league, 1) + 1
    entrant.status = "entered"
    session.add(StageEntrantRow(entrant_id=entrant.id, stage=1, league_id=league.id, seed=seed))
    note_change(league, now)


def _step_in_place(
    session: Session, league: LeagueRow, now: int, *, whatever_its_size: bool = False
) -> None:
    while league.finished_at is None and _is_ready(session, league):
        is_large = field_size(session, league, league.stage) > MOST_DRAWN_IN_PLACE
        if is_large and not whatever_its_size:
            league.draw_due_at = league.draw_due_at or now
            return
        state = _to_draw_from(session, league)
        if not _take(session, league, state, next_step(state), now):
            break
    league.draw_due_at = None


def _is_ready(session: Session, league: LeagueRow) -> bool:
    """Whether all is over that the next step depends on."""
    if (gap := first_gap(draws_of(session, league, league.stage))) is None:
        unsettled = run(session, _UNSETTLED, key=league.id).first()
    else:
        unsettled = run(session, _UNSETTLED_BEFORE, key=league.id, gap=gap).first()
    return league.stage > 0 and unsettled is None


def _to_draw_from(session: Session, league: LeagueRow) -> StageState:
    state = state_of(session, league, league.stage)
    draws = draws_of(session, league, league.stage)
    if (gap := first_gap(draws)) is None:
        return before_round(state, None)
    basis = basis_of(next(draw for draw in draws if draw.round == gap))
    if basis.left and gap == 1 and state.stage.format == "round-robin":
        # Its fixtures that stand were laid out for the field as it was.
        return as_drawn(state, gap, basis, basis.left[0])
    return before_round(state, gap)


def _take(
    session: Session, league: LeagueRow, state: StageState, step: Draw | Wait | Over, now: int
) -> bool:
    """False if it must wait. A league may end in a pause, but nothing is drawn."""
    is_the_end = isinstance(step, Over) and not step.goes_on
    if isinstance(step, Wait) or (league.paused_at is not None and not is_the_end):
        return False
    note_change(league, now)
    gap = first_gap(draws_of(session, league, league.stage))
    if isinstance(step, Draw) and (gap is None or step.pairings[0].round <= gap):
        store_draw(session, league, state, step.pairings, now)
    elif gap is not None:
        # Withdrawals have left nobody to fill it.
        draw = session.get_one(DrawRow, (league.id, league.stage, gap))
        basis = basis_of(draw)
        keep_basis(draw, replace(basis, has_gaps=False, left=[*basis.left, who_has_left(state)]))
    elif isinstance(step, Over) and step.goes_on:
        league.stage += 1
        store_field(session, league, league.stage, step.goes_on)
    else:
        _finish(session, league, now)
    return True


def _finish(session: Session, league: LeagueRow, now: int) -> None:
    league.finished_at, league.draw_due_at = now, None
    places = [{"who": p.id, "rank": p.rank} for p in final_ranking(states_of(session, league))]
    theirs = (_ENTRANT.c.public_id == bindparam("who"), _ENTRANT.c.status != "annulled")
    if places:
        session.execute(update(_ENTRANT).where(*theirs).values(place=bindparam("rank")), places)


def _reopen(session: Session, league: LeagueRow) -> None:
    league.finished_at = None
    session.execute(update(_ENTRANT).where(_ENTRANT.c.league_id == league.id).values(place=None))
