"""Brisca by weighing: the points that a card should win or lose now, against its use later.

A card is a number here: ten times its suit, with trumps as suit 0, plus its strength. `merit` is
plain arithmetic, so that `hard` can also give it arrays.
"""

from typing import Any

from arena.games import DECK, SUITS, BriscaView, suit_of
from arena.games.brisca import POINTS, STRENGTH, winning_position
from arena.sdk import Turn
from arena_bots.brisca.weights import Weights, fitted

NO_CARD = 40
NUMBERS = {
    trump: {card: (SUITS.index(suit_of(card)) - at) % 4 * 10 + STRENGTH[card] for card in DECK}
    for at, trump in enumerate(SUITS)
}
"""By trump, and then by card."""


def worth(card: Any) -> Any:
    strength = card % 10
    return (strength > 4) * (strength - 3) + (strength > 7) * 5


def takes(card: Any, best: Any) -> Any:
    """Whether `card` beats `best`, which is `NO_CARD` for a lead."""
    in_suit = (card // 10 == best // 10) & (card > best)
    return in_suit | (best == NO_CARD) | (card < 10) & (best >= 10)


def merit(
    weights: Weights, players: int, position: int, best: Any, table: Any, card: Any, is_ours: Any
) -> Any:
    """Of playing `card` on a trick that `best` holds, with `table` points in it."""
    took = takes(card, best)
    holder, stake = best + took * (card - best), table + worth(card)
    above = 9 - holder % 10
    plain = (1 - weights.overtaken * above) / (1 + weights.trumped * stake)
    survives = plain + (holder < 10) * (1 - weights.overtrumped * above - plain)
    behind = players - 1 - position
    chance = (took | is_ours) * survives ** ((behind + 1) // 2 if players == 4 else behind)
    if players == 4 and behind > 1:
        chance = chance + (1 - chance) * weights.rescued * (1 - survives / 2)
    as_trump = weights.trump + weights.trump_strength * card + weights.trump_point * worth(card)
    kept = (card < 10) * as_trump + (card >= 10) * weights.plain_point * worth(card)
    # The last term parts equal cards: the weakest goes first.
    return (2 * chance - 1) * stake - weights.lead * took - kept - card % 10 / 100


def decide(turn: Turn) -> str:
    view = turn.view
    assert isinstance(view, BriscaView)
    return choose(view, fitted()[view.players].normal)


def choose(view: BriscaView, weights: Weights) -> str:
    assert view.side is not None
    if "cambio" in view.legal_actions:
        return "cambio"
    numbers, position = NUMBERS[view.trump], len(view.trick)
    holder = winning_position(view.trick, view.trump)
    best = numbers[view.trick[holder]] if view.trick else NO_CARD
    is_ours = view.players == 4 and holder == position - 2
    table = sum(POINTS[card] for card in view.trick)
    lacking = 61 - view.points[view.side] - table

    def rank(card: str) -> tuple[bool, float]:
        is_sure = position == view.players - 1 and (is_ours or takes(numbers[card], best))
        wins_the_hand = is_sure and POINTS[card] >= lacking
        weighed = merit(weights, view.players, position, best, table, numbers[card], is_ours)
        return wins_the_hand, weighed

    return max(view.cards, key=rank)
