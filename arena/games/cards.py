"""The Spanish deck. A card is its name: rank, then suit, as in `1e` or `12b`."""

from collections.abc import Iterable

SUITS = ("o", "c", "e", "b")
SUIT_NAMES = {"o": "oros", "c": "copas", "e": "espadas", "b": "bastos"}
RANKS = (1, 2, 3, 4, 5, 6, 7, 10, 11, 12)
DECK = tuple(f"{rank}{suit}" for suit in SUITS for rank in RANKS)
DECK_INDEX = {card: index for index, card in enumerate(DECK)}
deck_position = DECK_INDEX.__getitem__


def suit_of(card: str) -> str:
    return card[-1]


def rank_of(card: str) -> int:
    return int(card[:-1])


def in_deck_order(cards: Iterable[str]) -> list[str]:
    return sorted(cards, key=deck_position)
