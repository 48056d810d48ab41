"""The slots of a knock-out, and where each one's sides come from."""

from collections import Counter
from collections.abc import Sequence

from arena.competition.stages.sizes import best_of
from arena.competition.stages.state import Bracket, Slot, Source
from arena.competition.terms import Terms

_Sides = tuple[Source, Source]


def shape(terms: Terms, number: int, from_groups: Sequence[int | None]) -> list[Slot]:
    """In order of round and slot. `from_groups` has each seed's group in the stage before."""
    stage = terms.all_stages[number - 1]
    is_double = stage.format == "double-knockout"
    slots: list[Slot] = []
    counts: Counter[int] = Counter()

    def add(round: int, bracket: Bracket, pairs: Sequence[_Sides]) -> list[Slot]:
        matches = best_of(terms, number, final=bracket == "final")
        first = counts[round] + 1
        counts[round] += len(pairs)
        added = [Slot(round, n, bracket, pair, matches) for n, pair in enumerate(pairs, first)]
        slots.extend(added)
        return added

    if len(from_groups) <= (stage.advance or 1):
        return []
    upper: list[list[Slot]] = []
    pairs = _first_round(from_groups)
    while len(pairs) >= (stage.advance or 1):
        is_final = len(pairs) == 1 and not is_double
        upper.append(add(len(upper) + 1, "final" if is_final else "winners", pairs))
        pairs = _two_by_two(_winners(upper[-1]))

    depth = len(upper)
    if stage.third_place and len(from_groups) >= 4:
        add(depth, "third-place", _two_by_two(_losers(upper[-2])))
    if is_double:
        left = _losers(upper[0])
        for round, above in enumerate(upper[1:], 2):
            left = _winners(add(2 * round - 2, "losers", _two_by_two(left)))
            # They drop in at the far end every other round, which puts off second meetings.
            dropping = _losers(above)[:: 1 if round % 2 else -1]
            left = _winners(add(2 * round - 1, "losers", list(zip(dropping, left, strict=True))))
        final = add(2 * depth, "final", _two_by_two(_winners(upper[-1]) + left))
        add(2 * depth + 1, "final", _two_by_two(_winners(final) + _losers(final)))
    return sorted(slots, key=lambda slot: (slot.round, slot.slot))


def _first_round(from_groups: Sequence[int | None]) -> list[_Sides]:
    """1 v 8, 4 v 5, 2 v 7, 3 v 6: the best seeds meet last, and get the byes."""
    order = [1]
    while len(order) < len(from_groups):
        order = [seed for top in order for seed in (top, 2 * len(order) + 1 - top)]
    rival_of = dict(zip(order[::2], order[1::2], strict=True))
    _part_group_rivals(rival_of, dict(enumerate(from_groups, 1)))
    return [
        (Source("seed", top), Source("seed", low) if low <= len(from_groups) else Source("nobody"))
        for top, low in rival_of.items()
    ]


def _part_group_rivals(rival_of: dict[int, int], group_of: dict[int, int | None]) -> None:
    """The lower seed swaps with the nearest from a fixture that has nobody of its group.

    There is such a fixture unless the group has over half of those who play.
    """
    playing = sorted(top for top, low in rival_of.items() if low in group_of)
    for top in playing:
        group, low = group_of[top], rival_of[top]
        if group is None or group != group_of[low]:
            continue
        free = [t for t in playing if group not in (group_of[t], group_of[rival_of[t]])]
        if free:
            _, _, other = min((abs(rival_of[t] - low), -t, t) for t in free)
            rival_of[top], rival_of[other] = rival_of[other], low


def _winners(slots: Sequence[Slot]) -> list[Source]:
    return [Source("winner", round=slot.round, slot=slot.slot) for slot in slots]


def _losers(slots: Sequence[Slot]) -> list[Source]:
    return [Source("loser", round=slot.round, slot=slot.slot) for slot in slots]


def _two_by_two(sources: Sequence[Source]) -> list[_Sides]:
    return list(zip(sources[::2], sources[1::2], strict=False))
