"""`normal`'s estimate of winning the envido, from its count and what the others have said."""

from collections import Counter
from functools import cache
from itertools import combinations
from math import exp, prod

from arena.games import DECK, TrucoView, get_variant
from arena.games.truco import envido_count
from arena.games.truco.senas import TANTO_COUNT
from arena_bots.truco.facing import falta_worth

# The count from which a seat usually makes each call, and how often it calls with less.
_USUAL_COUNT = {"envido": 25.0, "real-envido": 27.5, "falta-envido": 29.5}
_RAISE_ADDS = 2.0
_BLUFFS = 0.09
# How often a seat with a good count plays its card and says nothing.
_LIES_IN_WAIT = 0.3


@cache
def _hands_by_count() -> dict[int, int]:
    """Worked out on the 120 hands of one suit and their like, not on all 9,880."""
    suit = [card for card in DECK if card.endswith("o")]
    counts: Counter[int] = Counter()
    for hand in combinations(suit, 3):
        counts[envido_count(hand)] += 4
    for pair in combinations(suit, 2):
        counts[envido_count(pair)] += 4 * 30
    below = 0
    for count, cards in sorted(Counter(envido_count([card]) for card in suit).items()):
        counts[count] += 4 * ((below + cards) ** 3 - below**3)
        below += cards
    return dict(counts)


@cache
def _chance_below(count: int, calls: tuple[float, ...], kept_quiet: bool) -> float:
    """That a seat has less than `count`, after calls that usually take these counts."""
    below = total = 0.0
    for held, hands in _hands_by_count().items():
        weight = hands * (_LIES_IN_WAIT if kept_quiet and held >= 27 else 1.0)
        for usual in calls:
            weight *= _BLUFFS + 1 / (1 + exp(usual - held))
        total += weight
        below += weight * (held < count)
    return below / total


def envido_chance(view: TrucoView) -> float:
    assert view.seat is not None and view.envido_count is not None
    count, players = view.envido_count, view.players
    falta = falta_worth(view)
    calls: list[tuple[float, ...]] = [()] * players
    quiet, opened = [False] * players, False
    for seat, action in zip(view.actors, view.actions, strict=True):
        if action in _USUAL_COUNT:
            word = "envido" if falta <= 3 else action
            calls[seat] += (_USUAL_COUNT[word] + _RAISE_ADDS * opened,)
            opened = True
        elif action == "paso" or (action in DECK and not opened):
            quiet[seat] = True

    def below(seat: int, level: int) -> float:
        told = calls[seat], quiet[seat] and not calls[seat]
        chance = _chance_below(level, *told)
        if seat not in view.sena_seats:
            return chance
        low = _chance_below(TANTO_COUNT, *told)
        has_tanto = "tanto" in view.senas_from(seat)
        return max(chance - low, 0) / (1 - low) if has_tanto else min(chance / low, 1)

    def wins(seat: int, held: int) -> float:
        chance = 1.0
        for rival in range(1 - seat % 2, players, 2):
            wins_ties = (seat - view.first) % players < (rival - view.first) % players
            chance *= below(rival, held + wins_ties)
        return chance

    if players == 2:
        return wins(view.seat, count)
    partners = get_variant(view.variant).partners_of(view.seat)

    def all_below(level: int) -> float:
        return prod(below(partner, level) for partner in partners)

    return all_below(count + 1) * wins(view.seat, count) + sum(
        (all_below(held + 1) - all_below(held)) * wins(partners[0], held)
        for held in range(max(count + 1, 20), 34)
    )
