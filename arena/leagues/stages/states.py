"""A stored stage, as the plain value that `competition.stages` works on."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, cast

from sqlalchemy import bindparam, func, literal, select
from sqlmodel import Session

from arena.competition.stages.knockout import bracket
from arena.competition.stages.state import Pairing, Result, Seed, Side, StageState
from arena.leagues.access import withholds_replays
from arena.leagues.queries import joined_name, terms_of
from arena.leagues.standings import AHEAD, LUCK
from arena.store.plain import run
from arena.store.tables import (
    ByeRow,
    EntrantPlayerRow,
    EntrantRow,
    FixtureRow,
    FixtureSideRow,
    LeagueRow,
    PlayerRow,
    StageEntrantRow,
)
from arena.store.tables.leagues import IN_DRAW

_FIXTURE, _SIDE = FixtureRow.__table__.c, FixtureSideRow.__table__.c
_MEMBER, _ENTRANT = StageEntrantRow.__table__.c, EntrantRow.__table__.c
_PAIRING = ("round", "slot", "length", "to_win", "leg", "group", "bracket")
_OF_SIDE = ("won", "awarded", "score_for", "score_against", "faults", *AHEAD)

_SEAT, _PLAYER, _BYE = EntrantPlayerRow.__table__.c, PlayerRow.__table__.c, ByeRow.__table__.c
_IN_STAGE = (_MEMBER.league_id == bindparam("league"), _MEMBER.stage == bindparam("stage"))
_FIELD_SIZE = select(func.count()).where(*_IN_STAGE)
_FIELD = (
    select(
        *(_MEMBER.entrant_id, _ENTRANT.public_id, _ENTRANT.name.label("own_name")),
        *(_MEMBER.from_group, _MEMBER.status),
        *(_SEAT.guest_id, _SEAT.roster_name, _PLAYER.id, _PLAYER.name),
    )
    .join_from(StageEntrantRow.__table__, EntrantRow.__table__)
    .join(EntrantPlayerRow.__table__, _SEAT.entrant_id == _ENTRANT.id)
    .outerjoin(PlayerRow.__table__, _PLAYER.id == _SEAT.player_id)
    .where(*_IN_STAGE)
    .order_by(_MEMBER.seed, _MEMBER.entrant_id, _SEAT.position)
)
# Plain rows, since a stage may have 20,000 fixtures.
_FIXTURES = {
    with_luck: select(
        *(_FIXTURE[name] for name in ("id", *_PAIRING, "done", "unplayed", "settled_by")),
        *(_SIDE[name] for name in ("entrant_id", "placed", *_OF_SIDE)),
        *(_SIDE[name] if with_luck else literal(0) for name in LUCK),
    )
    .join_from(FixtureRow, FixtureSideRow)
    .where(_FIXTURE.league_id == bindparam("league"), _FIXTURE.stage == bindparam("stage"), IN_DRAW)
    .order_by(_FIXTURE.id, _SIDE.side)
    for with_luck in (False, True)
}
_BYES = select(ByeRow.__table__).where(
    _BYE.league_id == bindparam("league"), _BYE.stage == bindparam("stage")
)


def state_of(
    session: Session, league: LeagueRow, stage: int, *, with_luck: bool = True
) -> StageState:
    """Of a stage that has begun. For tables that are shown, use `shown_state`."""
    field = _field_of(session, league, stage)
    ids = {key: seed.id for key, seed in field.items()}
    fixtures = _fixtures_of(session, league, stage, ids, with_luck)
    results = [*fixtures, *_byes_of(session, league, stage, ids)]
    return StageState(
        terms_of(league),
        stage,
        tuple(field.values()),
        tuple(sorted(results, key=lambda result: place_of(result.pairing))),
        league.draw_seed,
        is_over=stage < league.stage or league.finished_at is not None,
    )


def states_of(session: Session, league: LeagueRow) -> list[StageState]:
    return [state_of(session, league, stage) for stage in range(1, league.stage + 1)]


def withholds_luck(league: LeagueRow) -> bool:
    """A total read before and after a match gives that match's luck, which tells of its cards."""
    return withholds_replays(league, None)


def shown_state(session: Session, league: LeagueRow, stage: int) -> StageState:
    """Withheld luck is not read at all, so no rank, range or mark can tell of it."""
    return state_of(session, league, stage, with_luck=not withholds_luck(league))


def shown_states(session: Session, league: LeagueRow) -> list[StageState]:
    return [shown_state(session, league, stage) for stage in range(1, league.stage + 1)]


def place_of(pairing: Pairing) -> tuple[int, int]:
    return pairing.round, pairing.slot


def still_in(state: StageState) -> set[str]:
    """Those who have more to play in it, or may yet go on from it or win it."""
    if state.is_over:
        return set()
    if not state.stage.is_knockout:
        return set(state.staying)
    slots = bracket(state)
    waiting = {each for slot in slots if slot.winner is None for each in slot.entrants}
    finals = [slot.winner for slot in slots if slot.bracket == "final"]
    return {each for each in state.staying if each in waiting or each in finals[-1:]}


def field_size(session: Session, league: LeagueRow, stage: int) -> int:
    return int(run(session, _FIELD_SIZE, league=league.id, stage=stage).scalar_one())


def entrant_keys(session: Session, league: LeagueRow) -> dict[str, int]:
    """By public id."""
    rows = select(_ENTRANT.public_id, _ENTRANT.id).where(_ENTRANT.league_id == league.id)
    return dict(session.execute(rows).all())


def _field_of(session: Session, league: LeagueRow, stage: int) -> dict[int, Seed]:
    """By entrant key, the best seed first."""
    field = {}
    rows: Sequence[Any] = run(session, _FIELD, league=league.id, stage=stage).all()
    for key, of_entrant in groupby(rows, lambda row: row[0]):
        seats = list(of_entrant)
        _, public_id, name, from_group, status = seats[0][:5]
        # Each row has the columns of both its seat and its player.
        name = name or joined_name((seat, seat) for seat in seats if seat.id is not None)
        field[key] = Seed(public_id, name, from_group, status)
    return field


def _fixtures_of(
    session: Session, league: LeagueRow, stage: int, ids: dict[int, str], with_luck: bool
) -> Iterator[Result]:
    rows = run(session, _FIXTURES[with_luck], league=league.id, stage=stage).all()
    for _, of_fixture in groupby(rows, lambda row: row[0]):
        yield _result(list(of_fixture), ids)


def _result(rows: Sequence[Sequence[Any]], ids: dict[int, str]) -> Result:
    _, round, slot, length, to_win, leg, group, part, done, unplayed, how, _, placed = rows[0][:13]
    entrants = tuple(ids[row[11]] for row in rows)
    if part == "extra" and how == "withdrawal":
        # Only some rivals have such a fixture, and it would favour them.
        rows, unplayed = [(*row[:14], 0, *row[15:]) for row in rows], 0
    awards = [row[14] for row in rows]
    sides = []
    for place, row in enumerate(rows):
        won, awarded, score_for, score_against, faults, *ahead, luck, squares = row[13:]
        for rival, rivals_award in enumerate(awards if awarded else ()):
            # Two sides of three that both get a walkover are level with each other.
            if rival != place:
                ahead[rival] += awarded if how == "ruling" else max(awarded - rivals_award, 0)
        counts = (won + awarded, score_for, score_against, faults)
        sides.append(Side(*counts, tuple(ahead[: len(rows)]), luck, squares))
    pairing = Pairing(round, slot, entrants, length, to_win, leg, group, part)
    return Result(pairing, done, placed + (0 if how == "annulled" else unplayed), tuple(sides))


def _byes_of(session: Session, league: LeagueRow, stage: int, ids: dict[int, str]) -> list[Result]:
    return [
        Result(
            Pairing(
                bye.round,
                bye.slot,
                (ids[bye.entrant_id],),
                0,
                group=bye.group,
                bracket=cast(Any, bye.bracket),
            )
        )
        for bye in run(session, _BYES, league=league.id, stage=stage)
    ]
