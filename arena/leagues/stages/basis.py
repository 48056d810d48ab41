"""What a draw was made from, so that it can be made again after withdrawals and rulings."""

from collections.abc import Sequence
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import bindparam
from sqlmodel import Session, col, select

from arena.competition.stages.knockout import bracket
from arena.competition.stages.progress import next_step
from arena.competition.stages.state import Draw, Pairing, Result, StageState
from arena.leagues.stages.states import place_of
from arena.store.tables import DrawRow, LeagueRow

Left = dict[str, Literal["entered", "withdrawn", "annulled"]]
Tie = tuple[int, int, tuple[str, ...]]
"""A pairing's round, slot and entrants."""

_DRAWS = (
    select(DrawRow)
    .where(DrawRow.league_id == bindparam("key"), DrawRow.stage == bindparam("stage"))
    .order_by(col(DrawRow.round))
)


class Basis(Struct, omit_defaults=True):
    entrants: int | None = None
    """How many the stage had. Late entries come after them."""
    left: list[Left] = []
    """Who had left when it was drawn, and again each time that gaps in it were filled."""
    was: list[Result] = []
    """Earlier results as they were, where a Swiss round stood although they were changed."""
    has_gaps: bool = False
    """A changed result has struck pairings from it, whose places are yet to be filled."""
    keeps_seeds: bool = False
    """In a stage's first: its seeds stood although the stage before was changed."""
    ratings: dict[str, float] = {}
    """In a league's first, if it is seeded by them."""


def basis_of(draw: DrawRow) -> Basis:
    return msgspec.json.decode(draw.basis, type=Basis)


def keep_basis(draw: DrawRow, basis: Basis) -> None:
    draw.basis = msgspec.json.encode(basis).decode()


def draws_of(session: Session, league: LeagueRow, stage: int) -> Sequence[DrawRow]:
    return session.exec(_DRAWS, params={"key": league.id, "stage": stage}).all()


def first_gap(draws: Sequence[DrawRow]) -> int | None:
    """The earliest round with places to fill."""
    return next((draw.round for draw in draws if basis_of(draw).has_gaps), None)


def who_has_left(state: StageState) -> Left:
    return {seed.id: seed.status for seed in state.field if seed.status != "entered"}


def before_round(state: StageState, round: int | None) -> StageState:
    """With only the results that the round is drawn from. None is a round after them all."""
    earlier = tuple(r for r in state.results if round is None or r.pairing.round < round)
    return replace(state, results=earlier, is_over=False)


def drawn_in(state: StageState, draws: Sequence[DrawRow], draw: DrawRow) -> list[Pairing]:
    later = [other.round for other in draws if other.round > draw.round]
    pairings = (result.pairing for result in before_round(state, min(later, default=None)).results)
    return [pairing for pairing in pairings if pairing.round >= draw.round]


def tie_of(pairing: Pairing) -> Tie:
    return pairing.round, pairing.slot, pairing.entrants


def as_drawn(state: StageState, round: int, basis: Basis, left: Left) -> StageState:
    was = {place_of(result.pairing): result for result in basis.was}
    results = [was.get(place_of(r.pairing), r) for r in before_round(state, round).results]
    field = [replace(s, status=left.get(s.id, "entered")) for s in state.field[: basis.entrants]]
    return replace(state, field=tuple(field), results=tuple(results), is_over=False)


def due_ties(state: StageState, draw: DrawRow) -> set[Tie]:
    """All that the rules could have put in that draw, so far as earlier results are in."""
    basis, ties = basis_of(draw), set[Tie]()
    for left in basis.left or [{}]:
        then = as_drawn(state, draw.round, basis, left)
        if state.stage.is_knockout:
            for slot in (slot for slot in bracket(then) if slot.round == draw.round):
                known = tuple(each for each in slot.entrants if each and each not in left)
                if len(known) == (1 if slot.is_bye else 2) and not slot.if_needed:
                    ties.add((slot.round, slot.slot, known))
        elif isinstance(step := next_step(then), Draw):
            ties.update(map(tie_of, step.pairings))
    return ties
