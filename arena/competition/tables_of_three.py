"""One leg of a round-robin at tables of three.

Entrants stand in a circle. A few base tables are chosen so that every distance round the circle
occurs at one of them, and each is then turned through every position. So every two entrants meet,
and each base table gives everybody every seat once. The tables are then packed into rounds.

Both searches are seeded, so a number of entrants always gives the same leg. Stored leagues rely
on that.
"""

from collections.abc import Sequence
from functools import cache
from random import Random
from typing import TypeVar

T = TypeVar("T")
Table = tuple[int, ...]

_PACKING_STEPS = 3_000
_RESTART_CHANCE = 0.002


@cache
def rounds_of_three(entrants: int) -> tuple[tuple[Table, ...], ...]:
    """The tables of each round, for three or more entrants."""
    chance = Random(entrants)
    return _pack_into_rounds(_tables(entrants, chance), entrants, chance)


def _tables(entrants: int, chance: Random) -> list[Table]:
    if entrants == 9:
        return _tables_for_nine()
    distances = list(range(1, entrants // 2 + 1))
    tables: list[Table] = []
    # The distances at a table of an even circle have an even sum, which may rule out a perfect fit.
    fits_perfectly = entrants % 6 == 0 and sum(distances) % 2 == 0
    if entrants % 3 == 0 and not fits_perfectly:
        # Those a third of the circle apart can all meet at the cost of one table each.
        third = entrants // 3
        distances.remove(third)
        tables += [(first, first + third, first + 2 * third) for first in range(third)]
    for base in _base_tables(distances, entrants, chance):
        tables += [tuple((seat + turn) % entrants for seat in base) for turn in range(entrants)]
    return tables


def _tables_for_nine() -> list[Table]:
    """No circle of nine has a perfect fit, but the twelve lines of a 3 × 3 grid are one."""
    columns: list[Table] = [(x, x + 3, x + 6) for x in range(3)]
    return columns + [
        (x + 3 * y, (x + 2) % 3 + 3 * y, (x + 1) % 3 + 3 * ((y + 1) % 3))
        for y in range(3)
        for x in range(3)
    ]


def _base_tables(distances: list[int], entrants: int, chance: Random) -> list[Table]:
    """The fewest tables that hold all the distances, three to a table, found by hill climbing."""
    chosen: dict[Table, set[int]] = {}
    missing = distances
    while len(missing) > 2:
        first, second = _pick(missing, chance), _pick(missing, chance)
        last_seat = (first + _pick((second, -second), chance)) % entrants
        held = {first, second, min(last_seat, entrants - last_seat)}
        if chance.random() < _RESTART_CHANCE:
            chosen = {}
        elif len(held) == 3 and held.issubset(distances):
            chosen = {table: others for table, others in chosen.items() if not others & held}
            chosen[0, first, last_seat] = held
        covered = set().union(*chosen.values())
        missing = [distance for distance in distances if distance not in covered]
    if len(missing) == 1:
        missing.append(2 if missing == [1] else 1)
    # Any two distances fit at one more table.
    return [*chosen, (0, missing[0], sum(missing))] if missing else [*chosen]


def _pack_into_rounds(
    tables: list[Table], entrants: int, chance: Random
) -> tuple[tuple[Table, ...], ...]:
    """Starts with the fewest rounds conceivable, and adds one whenever the search stalls.

    A table that fits in no round takes the place of one that it shares a single entrant with.
    """
    fewest = -(-len(tables) // (entrants // 3))
    table_of: list[dict[int, Table]] = [{} for _ in range(fewest)]
    busy = [0] * entrants  # For each entrant, a bit for each round in which it plays.
    waiting = tables[::-1]
    steps_left = _PACKING_STEPS + len(tables)
    while waiting:
        if steps_left == 0:
            table_of.append({})
            steps_left = _PACKING_STEPS
        steps_left -= 1
        table = waiting.pop(int(chance.random() * len(waiting)))
        a, b, c = (busy[entrant] for entrant in table)
        every_round = (1 << len(table_of)) - 1
        free = every_round & ~(a | b | c)
        one_clash = (a ^ b ^ c) & ~(a & b & c)
        number = _pick_bit(free or one_clash or every_round, chance)
        seated = table_of[number]
        for entrant in table:
            if displaced := seated.get(entrant):
                waiting.append(displaced)
                for other in displaced:
                    del seated[other]
                    busy[other] ^= 1 << number
            seated[entrant] = table
            busy[entrant] |= 1 << number
    rounds = [tuple(sorted(set(seated.values()))) for seated in table_of if seated]
    return tuple(sorted(rounds, key=lambda tables: (-len(tables), tables)))


def _pick(options: Sequence[T], chance: Random) -> T:
    # Python keeps the sequence of `random()` from version to version, but not that of `choice()`.
    return options[int(chance.random() * len(options))]


def _pick_bit(bits: int, chance: Random) -> int:
    """The position of one of the set bits."""
    for _ in range(int(chance.random() * bits.bit_count())):
        bits &= bits - 1
    return (bits & -bits).bit_length() - 1
