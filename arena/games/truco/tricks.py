"""Which card takes a trick, and which tricks take the hand."""

from collections.abc import Sequence

PARDA = -1

_WEAKEST_FIRST = (
    "4o 4c 4e 4b",
    "5o 5c 5e 5b",
    "6o 6c 6e 6b",
    "7c 7b",
    "10o 10c 10e 10b",
    "11o 11c 11e 11b",
    "12o 12c 12e 12b",
    "1o 1c",
    "2o 2c 2e 2b",
    "3o 3c 3e 3b",
    "7o",
    "7e",
    "1b",
    "1e",
)
STRENGTH = {card: level for level, cards in enumerate(_WEAKEST_FIRST) for card in cards.split()}
"""From 0 for the fours to 13 for the ace of swords."""


def trick_winner(leader: int, cards: Sequence[str]) -> int:
    """The seat that takes a full trick, or `PARDA` if both sides share the top strength."""
    strengths = [STRENGTH[card] for card in cards]
    top = max(strengths)
    earliest = strengths.index(top)
    if top in strengths[earliest + 1 :: 2]:
        return PARDA
    return (leader + earliest) % len(cards)


def duel_trick_winner(leader: int, led: str, answer: str) -> int:
    """The same in pica-pica, where the leader's rival sits three seats on."""
    taker = trick_winner(0, (led, answer))
    return PARDA if taker == PARDA else (leader + 3 * taker) % 6


def hand_winner(trick_winners: Sequence[int], mano: int) -> int | None:
    """The side that these tricks give the hand to, or None while it is open."""
    if len(trick_winners) < 2:
        return None
    taken = [seat % 2 for seat in trick_winners if seat != PARDA]
    if not taken:
        return mano % 2 if len(trick_winners) == 3 else None
    if len(taken) < len(trick_winners):
        # Once there is a parda, whoever took a trick first has the hand.
        return taken[0]
    return taken[-1] if taken.count(taken[-1]) == 2 else None
