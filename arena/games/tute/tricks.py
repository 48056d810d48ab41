"""What cards are worth, which takes a trick, and which may follow a lead."""

from collections.abc import Container, Iterable, Sequence

from arena.games.cards import DECK, SUITS, rank_of

_WEAKEST_FIRST = (2, 4, 5, 6, 7, 10, 11, 12, 3, 1)
_RANK_POINTS = {1: 11, 3: 10, 12: 4, 11: 3, 10: 2}

STRENGTH = {card: _WEAKEST_FIRST.index(rank_of(card)) for card in DECK}
"""Within a suit: from 0 for the two to 9 for the ace."""
POINTS = {card: _RANK_POINTS.get(rank_of(card), 0) for card in DECK}
LAST_TRICK_POINTS = 10


def beats(card: str, winning: str, trump: str) -> bool:
    """Whether `card` takes over a trick that `winning` holds so far."""
    if card[-1] == winning[-1]:
        return STRENGTH[card] > STRENGTH[winning]
    return card[-1] == trump


BEATERS = {
    trump: {winning: frozenset(c for c in DECK if beats(c, winning, trump)) for winning in DECK}
    for trump in SUITS
}
"""By trump, and then by card: all the cards that beat it."""
_SAME_SUIT = {led: frozenset(card for card in DECK if card[-1] == led[-1]) for led in DECK}


def winning_position(trick: Sequence[str], trump: str) -> int:
    """The index of the card that is winning a trick, finished or not."""
    best = 0
    for position in range(1, len(trick)):
        if beats(trick[position], trick[best], trump):
            best = position
    return best


def cheapest(cards: Iterable[str], trump: str) -> str:
    """The one with fewest points: of those, a plain suit before a trump, and then the weakest."""
    return min(cards, key=lambda card: (POINTS[card], card[-1] == trump, STRENGTH[card]))


def playable(
    hand: Sequence[str], trick: Sequence[str], trump: str, *, relaxed: bool = False
) -> Sequence[str]:
    """The cards of `hand` that arrastre allows on a trick that has been led."""
    best = winning_position(trick, trump)
    excused = relaxed and best == len(trick) - 2
    return list(follow_and_beat(hand, trick[0], () if excused else BEATERS[trump][trick[best]]))


def follow_and_beat(hand: Sequence[str], led: str, beaters: Container[str]) -> tuple[str, ...]:
    """Arrastre: follow the suit of the `led` card if you can, and play a beater if you can."""
    # Plain loops take half the time of comprehensions, which Python 3.11 runs as calls.
    suit, following, beating = _SAME_SUIT[led], [], []
    for card in hand:
        if card in suit:
            following.append(card)
    for card in following or hand:
        if card in beaters:
            beating.append(card)
    return tuple(beating or following or hand)
