"""Endings with every card on view, solved exactly: can a side win whatever the others do?

The search is alpha-beta with a window of one, since only winning counts. Whoever may sing sings:
points cannot hurt their side, so the best declaration is never worse than silence.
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
    allowed,
    cards_in,
)

_KINGS, _KNIGHTS = TUTES
_PAIRS = sum(PAIR)


class OutOfWork(Exception):
    """The solver has looked at as many positions as it was allowed."""


class Solver:
    """Answers for one side. With three players the two others are taken to play together."""

    def __init__(self, players: int, side: int, *, relaxed: bool, positions: int) -> None:
        self._players, self._side, self._relaxed = players, side, relaxed
        self._sides = 3 if players == 3 else 2
        self._positions = positions
        # For each position at a lead: the widest lead known to lose, the narrowest known to win.
        self._bounds: dict[tuple[int, ...], list[int]] = {}
        self._orders: dict[int, list[int]] = {}
        self._hands: list[int] = []
        self._points: list[int] = []
        self._unsung = self._left = self._earlier = 0

    def wins(
        self,
        hands: list[int],
        points: list[int],
        sung: list[int],
        takers: tuple[int, ...],
        leader: int,
        trick: list[int],
    ) -> bool:
        """`hands` still hold the cards of `trick`, and nothing more is declared before its lead."""
        self._hands, self._points = list(hands), list(points)
        self._unsung = _PAIRS - sum(PAIR[suit] for suit in sung)
        self._left = LAST_TRICK + sum(WORTH[card] for card in cards_in(sum(hands)))
        self._earlier = next((seat for seat in reversed(takers) if seat != leader), leader)
        if not trick:
            return self._lead(leader)
        winning, taker = trick[0], leader
        for seat, card in enumerate(trick, leader):
            self._hands[seat % self._players] ^= 1 << card
            if BEATERS[winning] >> card & 1:
                winning, taker = card, seat % self._players
        stake = sum(WORTH[card] for card in trick)
        return self._follow(leader, len(trick), trick[0] // 10, winning, taker, stake)

    def _lead(self, leader: int) -> bool:
        hands, points, side = self._hands, self._points, self._side
        everything = sum(hands)
        unsung = self._unsung & everything
        if self._sides == 2:
            lead = points[side] - points[1 - side]
            key = (*hands, leader, unsung)
        else:
            lead = points[side] - max(points[side - 1], points[side - 2])
            key = (*hands, leader, unsung, points[side - 1] - points[side - 2], self._earlier)
        bounds = self._bounds.get(key)
        if bounds is None:
            bounds = self._bounds[key] = self._first_bounds(unsung)
        if lead <= bounds[0] or lead >= bounds[1]:
            return lead >= bounds[1]
        self._positions -= 1
        if self._positions < 0:
            raise OutOfWork

        ours, hand = leader % self._sides == side, hands[leader]
        others, won = everything ^ hand, not ours
        leads = self._ordered(hand)
        # Masters first: they settle most positions.
        for card in sorted(leads, key=lambda card: others & ABOVE[card] != 0):
            hands[leader] = hand ^ 1 << card
            if self._follow(leader, 1, card // 10, card, leader, WORTH[card]) == ours:
                won = ours
                break
        hands[leader] = hand
        bounds[won] = lead
        return won

    def _first_bounds(self, unsung: int) -> list[int]:
        swing = self._left
        for hand in self._hands:
            if hand & _KINGS == _KINGS or hand & _KNIGHTS == _KNIGHTS:
                return [-1000, 1000]
            if (hand & unsung) >> 1 & hand & unsung:
                pairs = zip(PAIR, CANTE_WORTH, strict=True)
                swing += sum(worth for pair, worth in pairs if hand & unsung & pair == pair)
        return [-swing - 1, swing + 1]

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

    def _follow(
        self, leader: int, played: int, led: int, winning: int, taker: int, stake: int
    ) -> bool:
        if played == self._players:
            return self._take(leader, taker, stake)
        hands, seat = self._hands, (leader + played) % self._players
        hand, beaters = hands[seat], BEATERS[winning]
        cards = allowed(hand, led, winning, excused=self._relaxed and taker == seat ^ 2)
        order = self._ordered(cards)
        ours = seat % self._sides == self._side
        won = not ours
        for card in order if cards & beaters & SUIT[led] else _cheapest_first(order):
            hands[seat] = hand ^ 1 << card
            best, by = (card, seat) if beaters >> card & 1 else (winning, taker)
            if self._follow(leader, played + 1, led, best, by, stake + WORTH[card]) == ours:
                won = ours
                break
        hands[seat] = hand
        return won

    def _take(self, leader: int, taker: int, stake: int) -> bool:
        points, hand, side = self._points, self._hands[taker], taker % self._sides
        earlier, unsung, ours = self._earlier, self._unsung, side == self._side
        if hand & _KINGS == _KINGS or hand & _KNIGHTS == _KNIGHTS:
            return ours
        if taker != leader:
            self._earlier = leader
        points[side] += stake
        self._left -= stake
        if not hand:
            points[side] += LAST_TRICK
            top = max(points)
            by_recency = (side, self._earlier % self._sides, *range(self._sides))
            won = next(level for level in by_recency if points[level] == top) == self._side
            points[side] -= LAST_TRICK
        elif (hand & unsung) >> 1 & hand & unsung:
            won = self._sing(taker, ours)
        else:
            won = self._lead(taker)
        points[side] -= stake
        self._left += stake
        self._earlier = earlier
        return won

    def _sing(self, seat: int, ours: bool) -> bool:
        singable, side = self._hands[seat] & self._unsung, seat % self._sides
        for pair, worth in zip(PAIR, CANTE_WORTH, strict=True):
            if singable & pair == pair:
                self._unsung ^= pair
                self._points[side] += worth
                won = self._lead(seat)
                self._points[side] -= worth
                self._unsung ^= pair
                if won == ours:
                    return ours

        return not ours


def _cheapest_first(cards: list[int]) -> list[int]:
    return sorted(cards, key=WORTH.__getitem__) if len(cards) > 1 else cards
