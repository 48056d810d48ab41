"""The endings of Tute for two, solved exactly: can a seat win whatever the other does?

The search is alpha-beta with a window of one, since only winning counts. Whoever may sing sings:
points cannot hurt, so the best declaration is never worse than silence.
"""

from arena_bots.tute.masks import (
    ABOVE,
    BEATERS,
    CANTE_WORTH,
    LAST_TRICK,
    PAIR,
    SUIT,
    TUTES,
    WORTH,
    cards_in,
)

_KINGS, _KNIGHTS = TUTES


class OutOfWork(Exception):
    """The solver has looked at as many positions as it was allowed."""


class Solver:
    """Each position is seen by its leader, whose `lead` is its points less the other's."""

    def __init__(self, seat: int, positions: int) -> None:
        self._seat, self._positions = seat, positions
        # For each position at a lead: the widest lead known to lose, the narrowest known to win.
        self._bounds: dict[tuple[int, int, int], list[int]] = {}
        self._orders: dict[int, list[int]] = {}

    def wins(
        self, hands: list[int], points: list[int], sung: list[int], leader: int, trick: list[int]
    ) -> bool:
        """`hands` still hold the cards of `trick`, and nothing more is declared before its lead."""
        hand, other, lead = hands[leader], hands[1 - leader], points[leader] - points[1 - leader]
        unsung = sum(PAIR) - sum(PAIR[suit] for suit in sung)
        left = LAST_TRICK + sum(WORTH[card] for card in cards_in(hand | other))
        if trick:
            won = self._led(hand, other, unsung, lead, left, trick[0], trick[1:])
        else:
            won = self._lead(hand, other, unsung, lead, left)
        return won == (leader == self._seat)

    def _lead(self, hand: int, other: int, unsung: int, lead: int, left: int) -> bool:
        key = (hand, other, unsung & (hand | other))
        bounds = self._bounds.get(key)
        if bounds is None:
            bounds = self._bounds[key] = _first_bounds(hand, other, unsung, left)
        if lead <= bounds[0] or lead >= bounds[1]:
            return lead >= bounds[1]
        self._positions -= 1
        if self._positions < 0:
            raise OutOfWork
        won = False
        # Masters first: they settle most positions.
        for card in sorted(self._ordered(hand), key=lambda card: other & ABOVE[card] != 0):
            if won := self._led(hand, other, unsung, lead, left, card, []):
                break
        bounds[won] = lead
        return won

    def _led(
        self, hand: int, other: int, unsung: int, lead: int, left: int, card: int, only: list[int]
    ) -> bool:
        """Whether `card` wins against every answer, or against `only` these."""
        hand ^= 1 << card
        answers = other & SUIT[card // 10] or other
        beating = answers & BEATERS[card]
        order = only or self._ordered(beating or answers)
        for answer in order if beating & SUIT[card // 10] else sorted(order, key=WORTH.__getitem__):
            rest, stake = other ^ 1 << answer, WORTH[card] + WORTH[answer]
            if beating:
                if self._taken(rest, hand, unsung, stake - lead, left - stake):
                    return False
            elif not self._taken(hand, rest, unsung, lead + stake, left - stake):
                return False
        return True

    def _taken(self, hand: int, other: int, unsung: int, lead: int, left: int) -> bool:
        if not hand:
            # The last trick also settles a tie.
            return lead + LAST_TRICK >= 0
        if _has_tute(hand):
            return True
        singable = hand & unsung
        if not singable >> 1 & singable:
            return self._lead(hand, other, unsung, lead, left)
        return any(
            self._lead(hand, other, unsung ^ pair, lead + worth, left)
            for pair, worth in zip(PAIR, CANTE_WORTH, strict=True)
            if singable & pair == pair
        )

    def _ordered(self, cards: int) -> list[int]:
        """Strongest first, and only one of any run of worthless cards, since they play alike."""
        order = self._orders.get(cards)
        if order is None:
            order = self._orders[cards] = [
                card
                for card in reversed(cards_in(cards))
                if card % 10 > 3 or not cards >> card + 1 & 1
            ]
        return order


def _has_tute(hand: int) -> bool:
    return hand & _KINGS == _KINGS or hand & _KNIGHTS == _KNIGHTS


def _first_bounds(hand: int, other: int, unsung: int, swing: int) -> list[int]:
    for cards in (hand, other):
        if _has_tute(cards):
            return [-1000, 1000]
        if (singable := cards & unsung) >> 1 & singable:
            pairs = zip(PAIR, CANTE_WORTH, strict=True)
            swing += sum(worth for pair, worth in pairs if singable & pair == pair)
    return [-swing - 1, swing + 1]
