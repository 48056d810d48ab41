"""Each side's chance at every score, from what hands were seen to give."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

import numpy as np

from arena.games import get_variant
from arena.games.chances import CERTAIN
from arena.games.estimating import Array, GameLuck, needs_of
from arena.workshop.luck.playing import Example

_PRIOR_HANDS = 30
"""A situation also counts this many hands from all situations, in case it was seldom met."""


def needs_around(examples: Sequence[Example]) -> tuple[Array, Array]:
    """What the sides needed before each hand and after it, both from the hand's first side on."""
    before, after = [], []
    for example in examples:
        variant, first = get_variant(example.variant), example.hand.deal.first
        before.append(needs_of(variant, example.hand.score, first))
        after.append(needs_of(variant, example.score, first))
    return np.array(before), np.array(after)


def chances_after(chances: Array, needs: Array) -> Array:
    """At the end of a hand, with the sides still in its order, though the next is now first."""
    following = np.roll(np.maximum(needs, 0), -1, -1)
    turned_back: Array = np.roll(chances[tuple(following.T)], 1, -1)
    return turned_back


def score_tables(game: GameLuck, target: int, before: Array, after: Array) -> tuple[Array, Array]:
    """The `chances` and `swings` of `Weights`, worked back from the end of a match."""
    sides = before.shape[1]
    seen: defaultdict[Hashable, Counter[tuple[int, ...]]] = defaultdict(Counter)
    for needs, gained in zip(before.tolist(), (before - after).tolist(), strict=True):
        # A hand that nobody wins is played again, so the chances are those of the other hands.
        if any(gained):
            seen[game.situation(needs)][tuple(gained)] += 1
    anywhere = sum(seen.values(), Counter())
    results, prior = np.array([*anywhere]), np.array([*anywhere.values()]) / anywhere.total()

    scores = (target + 1,) * sides
    chances = np.zeros((*scores, sides))
    swings = np.zeros((*scores, len(game.gains(before[0])), sides))
    for needs in sorted(np.ndindex(scores), key=sum):
        if 0 in needs:
            chances[needs] = np.equal(needs, 0) / needs.count(0)
            continue
        here = seen[game.situation(needs)]
        odds = [here[result] for result in anywhere] + _PRIOR_HANDS * prior
        chances[needs] = np.average(chances_after(chances, needs - results), 0, odds)
        swings[needs] = chances_after(chances, needs - np.array(game.gains(needs))) - chances[needs]
    return np.rint(chances * CERTAIN), np.rint(swings * CERTAIN)
