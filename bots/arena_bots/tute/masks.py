"""Cards as numbers and sets of cards as bit masks.

Card `10 * suit + strength` is that bit of a mask. Suits are renumbered so that trumps are suit 0.
"""

from collections.abc import Iterable
from functools import cache

from arena.games import DECK, SUITS, suit_of
from arena.games.tute import STRENGTH

TWO, SEVEN, SOTA, CABALLO, REY, THREE, ACE = 0, 4, 5, 6, 7, 8, 9
WORTH = (0, 0, 0, 0, 0, 2, 3, 4, 10, 11) * 4
LAST_TRICK = 10
CANTE_WORTH = (40, 20, 20, 20)

SUIT = tuple(1023 << 10 * suit for suit in range(4))
TRUMPS = SUIT[0]
PAIR = tuple(3 << 10 * suit + CABALLO for suit in range(4))
TUTES = tuple(sum(1 << 10 * suit + rank for suit in range(4)) for rank in (REY, CABALLO))
ABOVE = tuple(SUIT[card // 10] & -(2 << card) for card in range(40))
"""The stronger cards of each card's suit."""
BEATERS = tuple(ABOVE[card] | (TRUMPS if card >= 10 else 0) for card in range(40))
SWAP_CARD = (-1, TWO, TWO, TWO, -1, SEVEN, SEVEN, SEVEN, SEVEN, SEVEN)
"""For each face-up trump, the trump that takes it, or -1."""


@cache
def numbering(trump: str) -> dict[str, int]:
    suits = sorted(SUITS, key=lambda suit: suit != trump)
    return {card: 10 * suits.index(suit_of(card)) + STRENGTH[card] for card in DECK}


def suit_number(suit: str, trump: str) -> int:
    return numbering(trump)[f"1{suit}"] // 10


def mask_of(cards: Iterable[str], trump: str) -> int:
    number = numbering(trump)
    return sum(1 << number[card] for card in cards)


def cards_in(mask: int) -> list[int]:
    cards = []
    while mask:
        lowest = mask & -mask
        cards.append(lowest.bit_length() - 1)
        mask ^= lowest
    return cards
