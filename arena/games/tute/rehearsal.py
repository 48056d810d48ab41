"""Many deals of Tute for four, played out at once by rules of thumb to see what they are worth.

Suits are renamed so that oros are trumps. A set of cards is a number with a bit for each, from the
cheapest to part with. A seat plays its cheapest card of the best kind that it holds.
"""

from collections.abc import Iterable
from functools import cache
from itertools import product

import numpy as np

from arena.games.cards import DECK, SUITS, suit_of
from arena.games.estimating import Array, turns
from arena.games.tute.tricks import BEATERS, LAST_TRICK_POINTS, POINTS, STRENGTH

_CARDS = sorted(DECK, key=lambda card: (POINTS[card] + 5 * (suit_of(card) == "o"), STRENGTH[card]))


def _set(cards: Iterable[str]) -> int:
    return sum(1 << _CARDS.index(card) for card in cards)


_SUITS = [_set(card for card in DECK if suit_of(card) == suit) for suit in SUITS]
_ACES, _THREES = (_set(f"{rank}{suit}" for suit in SUITS[1:]) for rank in (1, 3))
_CHEAP = _set(card for card in DECK if POINTS[card] < 10)
_PAIRS = np.array([_set((f"11{suit}", f"12{suit}")) for suit in SUITS])[:, None, None]
_CANTES = np.array([40, 20, 20, 20])
_BEATERS = np.array([_set(BEATERS["o"][card]) for card in _CARDS])
_POINTS = np.array([POINTS[card] for card in _CARDS])
_SUIT = np.array([SUITS.index(suit_of(card)) for card in _CARDS])
_ACE_OF_SUIT = np.array([_set([f"1{suit_of(card)}"]) for card in _CARDS])
_SETS = (np.arange(1024)[:, None] >> np.arange(10) & 1) @ [
    [_set([f"{card[:-1]}{suit}"]) for suit in SUITS]
    for card in sorted(DECK[:10], key=STRENGTH.__getitem__)
]
"""For a holding with a bit for each strength, its set in each suit."""


def rehearsed(held: Array, relaxed: bool) -> Array:
    """The first side's lead in tricks' points and then in cantes, by way of leading and deal.

    `held` is by suit, seat and deal. One way leads low from any suit, and one from the longest.
    """
    dealt = sum(_SETS[:, suit].take(held[suit]) for suit in range(4))
    longest = np.take(_SUITS, 1 + np.bitwise_count(held[1:]).argmax(0))
    liked = (longest & dealt).sum(0) & _CHEAP
    both_ways = np.tile(dealt, 2), np.concatenate((np.zeros_like(liked), liked))
    leads: Array = np.reshape(_played(*both_ways, _wishes(relaxed)), (2, 2, -1))
    return leads


def _played(hands: Array, liked: Array, wishes: Array) -> tuple[Array, Array]:
    """`hands` is by seat and deal, and is turned after each trick to start from the leader."""
    deals = np.arange(hands.shape[1])
    spare = ~(_PAIRS * (hands & _PAIRS == _PAIRS)).sum((0, 1))
    cards, takers, winning_hands = [], [], []

    def play(seat: int, choice: Array) -> Array:
        choice = _first(choice & spare, choice)
        lowest = choice & -choice
        hands[seat] ^= lowest
        cards.append(np.bitwise_count(lowest - 1).astype(int))
        return lowest

    for _ in range(10):
        unplayed, hand = hands.sum(0), hands[0]
        masters = _ACES | _THREES & ~unplayed // (_ACES // _THREES)
        play(0, _first(hand & masters, _first(hand & liked, hand)))
        winning, taker = cards[-1], np.zeros_like(deals)
        trick = 2 * _SUIT.take(winning) + (unplayed & _ACE_OF_SUIT.take(winning) != 0)
        for seat in (1, 2, 3):
            rows = (trick * len(_CARDS) + winning) * 2 + (taker == seat - 2)
            kinds = wishes[seat // 3].take(rows, 0) & hands[seat, :, None]
            choice = kinds.take(deals * kinds.shape[1] + (kinds != 0).argmax(1))
            beats = play(seat, choice) & _BEATERS.take(winning) != 0
            winning, taker = np.where(beats, cards[-1], winning), np.where(beats, seat, taker)
        hands = hands.take(turns(4).take(taker, 1) * len(deals) + deals)
        spare |= hands[0]
        takers.append(taker)
        winning_hands.append(hands[0].copy())

    signs = 1 - np.cumsum(takers, 0) % 2 * 2
    points = _POINTS.take(cards).reshape(10, 4, -1).sum(1)
    points[-1] += LAST_TRICK_POINTS
    singers = np.sign(((np.array(winning_hands) & _PAIRS == _PAIRS) * signs).sum(1))
    return (points * signs).sum(0), _CANTES @ singers


def _first(wished: Array, otherwise: Array) -> Array:
    return np.where(wished, wished, otherwise)


@cache
def _wishes(relaxed: bool) -> Array:
    """The kinds of card to follow with, best first. `_played` works out a trick's row."""
    rows, either = [], (False, True)
    for is_last, led, ace_is_out, winning, is_ours in product(
        either, _SUITS, either, range(len(_CARDS)), either
    ):
        over, top = int(_BEATERS[winning]), _ACES if ace_is_out else _THREES
        is_safe = is_last or 1 << winning & (top | _set(["1o"]))
        gifts = (_ACES | _THREES) * bool(is_ours and is_safe)
        if relaxed and is_ours:
            rows.append((led & ~over & gifts, led & ~over, led, gifts, ~over, -1, -1))
        else:
            sure = led & over & top * (not is_last)
            rows.append((sure, led & over, led & gifts, led, over, gifts, -1))
    return np.array(rows).reshape(2, len(rows) // 2, -1)
