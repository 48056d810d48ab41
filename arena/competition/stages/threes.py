"""A Swiss round at tables of three, where no matching applies. Entrants are indices by rank.

A small field is searched in full. A large one is seated by score, and then swaps seats until
nobody meets an old rival and no swap brings scores closer.
"""

from collections.abc import Sequence, Set
from functools import cache
from itertools import combinations
from random import Random

from arena.competition.stages.matching import score_groups

Table = tuple[int, ...]

SEARCHED_IN_FULL = 15
_SHUFFLES = 50


def best_tables(scores: Sequence[int], met: Sequence[Set[int]]) -> list[Table] | None:
    """Of a multiple of three, with `scores` in falling order. None if somebody must meet again."""
    order = [
        entrant
        for group in score_groups(scores)
        for first in range(-(-len(group) // 3))
        for entrant in group[first :: -(-len(group) // 3)]
    ]
    seating = _Seating(scores, met)
    found = seating.search(order) if len(order) <= SEARCHED_IN_FULL else seating.swap(order)
    return None if found is None else sorted(tuple(sorted(table)) for table in found)


class _Seating:
    def __init__(self, scores: Sequence[int], met: Sequence[Set[int]]) -> None:
        self._scores, self._met = scores, met
        self._reach = 3 * (2 * max(map(len, met), default=0) + 4)

    def clashes(self, table: Sequence[int]) -> int:
        a, b, c = table
        return (b in self._met[a]) + (c in self._met[a]) + (c in self._met[b])

    def spread(self, table: Sequence[int]) -> int:
        a, b, c = (self._scores[entrant] for entrant in table)
        return (a - b) ** 2 + (a - c) ** 2 + (b - c) ** 2

    def search(self, order: Sequence[int]) -> Sequence[Table] | None:
        @cache
        def best(left: Table) -> tuple[int, tuple[Table, ...]] | None:
            if not left:
                return 0, ()
            options = []
            ideal = sum(self.spread(left[first : first + 3]) for first in range(0, len(left), 3))
            for rivals in combinations(left[1:], 2):
                table = (left[0], *rivals)
                if not self.clashes(table) and (
                    rest := best(tuple(each for each in left[1:] if each not in rivals))
                ):
                    options.append((self.spread(table) + rest[0], (table, *rest[1])))
                    if options[-1][0] == ideal:
                        break
            return min(options, key=lambda option: option[0], default=None)

        found = best(tuple(order))
        return found[1] if found else None

    def swap(self, seats: list[int]) -> Sequence[Table] | None:
        chance = Random(len(seats))
        for _ in range(_SHUFFLES):
            # Not `any`, which would stop at the first swap.
            while sum(self._improve(seats, seat) for seat in range(len(seats))):
                pass
            tables = [tuple(seats[first : first + 3]) for first in range(0, len(seats), 3)]
            stuck = [number for number, table in enumerate(tables) if self.clashes(table)]
            if not stuck:
                return tables
            for number in stuck:
                # Python keeps the sequence of `random()` from version to version.
                one, other = (
                    3 * number + int(3 * chance.random()),
                    int(len(seats) * chance.random()),
                )
                seats[one], seats[other] = seats[other], seats[one]
        return None

    def _improve(self, seats: list[int], seat: int) -> bool:
        """Makes the best swap of that seat with one nearby, if any gains."""

        def cost(*of_seats: int) -> tuple[int, int]:
            tables = [seats[each - each % 3 : each - each % 3 + 3] for each in of_seats]
            return sum(map(self.clashes, tables)), sum(map(self.spread, tables))

        if cost(seat) == (0, 0):
            return False
        options = [(0, 0, 0, seat)]
        for other in range(max(seat - self._reach, 0), min(seat + self._reach, len(seats))):
            if other // 3 != seat // 3:
                before = cost(seat, other)
                seats[seat], seats[other] = seats[other], seats[seat]
                after = cost(seat, other)
                seats[seat], seats[other] = seats[other], seats[seat]
                gains = (after[0] - before[0], after[1] - before[1])
                options.append((*gains, abs(other - seat), other))
        other = min(options)[-1]
        seats[seat], seats[other] = seats[other], seats[seat]
        return other != seat
