"""Who plays whom on a ladder, and which tables are not fair to rate."""

import math
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations
from random import Random
from typing import Literal

from msgspec import Struct

from arena.competition.ratings import Rating
from arena.games import Variant

BOT_AFTER_MS = 20_000
"""A person who has waited this long has the empty seats filled with bots."""
PLACEMENT_MATCHES = 200
"""Every other one of a bot's first matches is against the pinned bot, to tie it to the scale."""
SETTLED_MATCHES = 400
"""After this many, a house bot plays only when somebody else needs a rival."""

_FIRST_REACH = 100
_REACH_A_SECOND = 25
# Rivals this far apart are chosen 0.6 times as often as equals. Were it much less, the top and the
# bottom of a ladder would never learn how far apart they are.
_BOTS_CLOSE = 200.0
_PEOPLE_CLOSE = 80.0

Objection = Literal["same-owner", "shared-cards", "daily-limit"]
Owners = tuple[int, int]
"""Two owners, the lower key first."""


class Candidate(Struct, frozen=True):
    key: int
    owner: int | None
    """A person's is their own key. A house bot has none."""
    rating: Rating
    waited_ms: int = 0
    facing: frozenset[int] = frozenset()
    """Whom it is playing on the ladder now. Two bots play one match at a time with each other."""


Lineup = list[Candidate]
"""By seat."""


def reach(waited_ms: int) -> int:
    """How far from a waiting person's rating a rival's may be."""
    return _FIRST_REACH + _REACH_A_SECOND * (min(waited_ms, BOT_AFTER_MS) // 1000)


def rival_owners(variant: Variant, lineup: Sequence[Candidate]) -> set[Owners]:
    """Every two owners who face each other."""
    return {
        (min(a.owner, b.owner), max(a.owner, b.owner))
        for (seat, a), (other, b) in combinations(enumerate(lineup), 2)
        if variant.side_of(seat) != variant.side_of(other)
        and a.owner is not None
        and b.owner is not None
    }


def objection_to(
    variant: Variant, lineup: Sequence[Candidate], spent: Collection[Owners]
) -> Objection | None:
    """Why a table cannot be rated. `spent` are owners who have had their day's matches."""
    owners = rival_owners(variant, lineup)
    if any(a == b for a, b in owners):
        return "same-owner"
    if any(each.rating.is_person for each in lineup):
        bots = [c.owner for c in lineup if c.owner is not None and not c.rating.is_person]
        if len(set(bots)) < len(bots):
            return "shared-cards"
    return "daily-limit" if any(pair in spent for pair in owners) else None


def pair_bots(
    variant: Variant, bots: Sequence[Candidate], spent: Collection[Owners], rng: Random
) -> Lineup | None:
    """The next match between bots, if any is worth playing. A bot fills its whole side."""
    keen = [bot for bot in bots if _wants_a_match(bot)]
    while keen:
        first = rng.choices(keen, [bot.rating.deviation for bot in keen])[0]
        table = [first]
        rivals = [bot for bot in bots if bot.key != first.key and bot.key not in first.facing]
        if _is_due_the_pinned(first.rating):
            rivals = [bot for bot in rivals if bot.rating.is_pinned] or rivals
        else:
            # Those who are chosen as rivals would otherwise skip their turn with the pinned bot.
            rivals = [bot for bot in rivals if not _is_due_the_pinned(bot.rating)] or rivals
        while len(table) < variant.sides and (rivals := _welcome(rivals, table, spent)):
            gaps = [bot.rating.value - first.rating.value for bot in rivals]
            table.append(_one_of_the_closest(rivals, gaps, _BOTS_CLOSE, rng))
        if len(table) == variant.sides:
            rng.shuffle(table)
            return [table[variant.side_of(seat)] for seat in range(variant.players)]
        keen.remove(first)
    return None


def seat_people(
    variant: Variant,
    people: Sequence[Candidate],
    bots: Sequence[Candidate],
    spent: Collection[Owners],
    rng: Random,
) -> Iterator[Lineup]:
    """The tables that can begin now. Whoever has waited longest is served first."""
    waiting = sorted(people, key=lambda person: -person.waited_ms)
    while waiting:
        first = waiting.pop(0)
        table, level = [first], first.rating.value
        near = [p for p in waiting if abs(p.rating.value - level) <= reach(first.waited_ms)]
        near.sort(key=lambda person: abs(person.rating.value - level))
        while len(table) < variant.players and (near := _welcome(near, table, spent)):
            table.append(near[0])
        if first.waited_ms >= BOT_AFTER_MS:
            level = sum(person.rating.value for person in table) / len(table)
            while len(table) < variant.players and (free := _welcome(bots, table, spent)):
                # A bot whose rating is still a guess is not known to be of anybody's level.
                gaps = [math.hypot(b.rating.value - level, b.rating.deviation) for b in free]
                table.append(_one_of_the_closest(free, gaps, _PEOPLE_CLOSE, rng))
        if len(table) == variant.players:
            taken = {each.key for each in table if each.owner is not None}
            waiting = [person for person in waiting if person.key not in taken]
            bots = [bot for bot in bots if bot.key not in taken]
            yield _seated_evenly(table, rng)


def _wants_a_match(bot: Candidate) -> bool:
    if bot.owner is not None:
        return True
    return not bot.rating.is_pinned and bot.rating.run < SETTLED_MATCHES


def _is_due_the_pinned(rating: Rating) -> bool:
    return rating.run < PLACEMENT_MATCHES and rating.run % 2 == 0 and not rating.is_pinned


def _welcome(
    candidates: Sequence[Candidate], table: Sequence[Candidate], spent: Collection[Owners]
) -> list[Candidate]:
    """Those who could be rated against everybody at the table. A house bot may sit twice."""
    barred = owners = {each.owner for each in table if each.owner is not None}
    for pair in spent:
        if not owners.isdisjoint(pair):
            barred = barred.union(pair)
    return [each for each in candidates if each.owner not in barred]


def _one_of_the_closest(
    candidates: Sequence[Candidate], gaps: Sequence[float], close: float, rng: Random
) -> Candidate:
    # Measured from the closest, so that somebody far from everybody has weights that are not all 0.
    least = min(gap * gap for gap in gaps)
    weights = [math.exp((least - gap * gap) / (2 * close * close)) for gap in gaps]
    return rng.choices(candidates, weights)[0]


def _seated_evenly(table: Sequence[Candidate], rng: Random) -> Lineup:
    seats = rng.sample(table, len(table))
    if len(seats) < 4:
        return seats
    first, *rest = seats

    def lineup(partners: Sequence[int]) -> Lineup:
        ours = [first, *(rest[at] for at in partners)]
        theirs = [each for at, each in enumerate(rest) if at not in partners]
        return [each for facing in zip(ours, theirs, strict=True) for each in facing]

    return min(
        map(lineup, combinations(range(len(rest)), len(rest) // 2)),
        key=lambda s: abs(sum((-1) ** seat * each.rating.value for seat, each in enumerate(s))),
    )
