"""Envido and flor: counts, chains of calls, and who says what."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import combinations
from math import comb

from arena.games.cards import DECK, rank_of

ENVIDO_CALLS = ("envido", "real-envido", "falta-envido")
SON_BUENAS = -1
FLOR_POINTS = 3

_VALUE = {card: rank_of(card) if rank_of(card) < 10 else 0 for card in DECK}
_WORTH = {"envido": 2, "real-envido": 3}


def envido_cards(cards: Sequence[str]) -> tuple[str, ...]:
    """The two cards of a suit, or else the single card, that make a hand's count."""
    return _counted(tuple(cards))


def envido_count(cards: Sequence[str]) -> int:
    """The count of three dealt cards, from 0 to 33."""
    # Every view asks. Looking it up among all hands would miss the processor's caches.
    if len(cards) == 3:
        one, two, three = cards
        with_one = _PAIRS[one]
        return max(with_one[two], with_one[three], _PAIRS[two][three])
    return _count(cards)


def _count(cards: Sequence[str]) -> int:
    counted = _counted(tuple(cards))
    return _VALUE[counted[0]] if len(counted) == 1 else 20 + _VALUE[counted[0]] + _VALUE[counted[1]]


@lru_cache(maxsize=comb(len(DECK), 3))
def _counted(cards: tuple[str, ...]) -> tuple[str, ...]:
    pairs = [pair for pair in combinations(cards, 2) if pair[0][-1] == pair[1][-1]]
    if pairs:
        return max(pairs, key=lambda pair: _VALUE[pair[0]] + _VALUE[pair[1]])
    return (max(cards, key=_VALUE.__getitem__),)


_PAIRS = {one: {other: _count((one, other)) for other in DECK} for one in DECK}


def flor_count(cards: Sequence[str]) -> int | None:
    """The count of a flor, or None if the three cards are not of one suit."""
    first, second, third = cards
    if first[-1] == second[-1] == third[-1]:
        return 20 + _VALUE[first] + _VALUE[second] + _VALUE[third]
    return None


def envido_raises(chain: Sequence[str]) -> tuple[str, ...]:
    """The calls that may follow a chain that has begun."""
    if chain[-1] == "envido" and len(chain) == 1:
        return ENVIDO_CALLS
    return ENVIDO_CALLS[ENVIDO_CALLS.index(chain[-1]) + 1 :]


def accepted_worth(chain: Sequence[str], falta: int) -> int:
    return falta if chain[-1] == "falta-envido" else sum(map(_WORTH.__getitem__, chain))


def refused_worth(chain: Sequence[str]) -> int:
    return sum(map(_WORTH.__getitem__, chain[:-1])) or 1


def declare(counts: Mapping[int, int]) -> tuple[int, dict[int, int]]:
    """Go round the table with these counts by seat, listed from the mano on.

    Returns the seat whose count stands, and what each seat said, in the order of speaking.
    """
    seats = list(counts)
    ahead = seats[0]
    said = {ahead: counts[ahead]}
    while behind := [seat for seat in seats if seat not in said and seat % 2 != ahead % 2]:
        seat = behind[0]
        if (counts[seat], -seats.index(seat)) > (counts[ahead], -seats.index(ahead)):
            ahead = seat
        said[seat] = counts[seat] if ahead == seat else SON_BUENAS
    return ahead, said
