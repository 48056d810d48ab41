"""Who meets whom in a round-robin, in which round and in which seats."""

from collections.abc import Sequence
from typing import TypeVar

from msgspec import Struct

from arena.competition.tables_of_three import rounds_of_three
from arena.errors import ArenaError

T = TypeVar("T")

# With three sides, each half of the cycle gives everybody every seat, and the second half goes
# round the table the other way.
_SIDE_ORDERS: dict[int, tuple[tuple[int, ...], ...]] = {
    2: ((0, 1), (1, 0)),
    3: ((0, 1, 2), (1, 2, 0), (2, 0, 1), (0, 2, 1), (2, 1, 0), (1, 0, 2)),
}


class Fixture(Struct, frozen=True):
    """One meeting. Rounds and legs count from 1, and rounds go on counting across legs."""

    round: int
    leg: int
    entrants: tuple[int, ...]
    """Indices, in side order for the fixture's first match."""


class Size(Struct, frozen=True):
    rounds: int
    fixtures: int


def round_robin(entrants: int, *, sides: int, legs: int) -> list[Fixture]:
    """All the fixtures of a league, in order of round. Each leg repeats the first in new seats."""
    rounds = _rounds_of_leg(entrants, sides)
    return [
        Fixture(leg * len(rounds) + number, leg + 1, seating(table, leg))
        for leg in range(legs)
        for number, tables in enumerate(rounds, start=1)
        for table in tables
    ]


def round_robin_size(entrants: int, *, sides: int, legs: int) -> Size:
    if sides == 2 <= entrants:
        return Size(legs * (entrants - 1 + entrants % 2), legs * entrants * (entrants - 1) // 2)
    rounds = _rounds_of_leg(entrants, sides)
    return Size(legs * len(rounds), legs * sum(map(len, rounds)))


def seating(fixture_entrants: Sequence[T], match_number: int) -> tuple[T, ...]:
    """The side order for a fixture's match, counted from 0: seats take turns."""
    orders = _SIDE_ORDERS[len(fixture_entrants)]
    return tuple(fixture_entrants[side] for side in orders[match_number % len(orders)])


def _rounds_of_leg(entrants: int, sides: int) -> Sequence[Sequence[tuple[int, ...]]]:
    if sides not in _SIDE_ORDERS:
        raise ArenaError(f"a round-robin has 2 or 3 sides to a match, not {sides}")
    if entrants < sides:
        raise ArenaError(f"a round-robin needs at least {sides} entrants, not {entrants}")
    return _rounds_of_two(entrants) if sides == 2 else rounds_of_three(entrants)


def _rounds_of_two(entrants: int) -> list[list[tuple[int, int]]]:
    """The circle method, with seats given so that they alternate from round to round.

    An odd number stand in a circle and pair off across it. The one left over has a bye, or
    meets the entrant who stands outside the circle.
    """
    circle = entrants if entrants % 2 else entrants - 1
    rounds = []
    for spare in range(circle):
        pairs = []
        if circle < entrants:
            pairs.append((circle, spare) if spare % 2 else (spare, circle))
        for distance in range(1, circle // 2 + 1):
            ahead, behind = (spare + distance) % circle, (spare - distance) % circle
            pairs.append((ahead, behind) if distance % 2 else (behind, ahead))
        rounds.append(pairs)
    return rounds
