"""A round-robin stage: its groups and their fixtures."""

from collections import Counter

from arena.competition.pairings import round_robin
from arena.competition.stages.sizes import snake
from arena.competition.stages.state import Pairing, Seed, StageState


def groups_of(state: StageState) -> dict[int | None, list[Seed]]:
    """By number, or under None if there is one. Withdrawals may have left too few for them all."""
    count = min(state.stage.groups, len(state.field) // state.terms.sides)
    if count <= 1:
        return {None: list(state.field)}
    return dict(enumerate(snake(state.field, count), 1))


def all_rounds(state: StageState) -> list[Pairing]:
    """In order of round, and then of group."""
    terms, staying = state.terms.in_stage(state.number), set(state.staying)
    fixtures = [
        (fixture, group, tuple(seeds[index].id for index in fixture.entrants))
        for group, seeds in groups_of(state).items()
        if len(seeds) >= terms.sides
        for fixture in round_robin(len(seeds), sides=terms.sides, legs=terms.legs)
    ]
    slots: Counter[int] = Counter()
    pairings = []
    for fixture, group, entrants in sorted(fixtures, key=lambda each: each[0].round):
        if staying.issuperset(entrants):
            slots[fixture.round] += 1
            place = (fixture.round, slots[fixture.round])
            pairings.append(
                Pairing(*place, entrants, terms.matches_per_fixture, leg=fixture.leg, group=group)
            )
    return pairings
