"""Tute by rules: play the card whose trick is worth most, less what it is worth to keep.

Nothing is searched. The chance of taking the trick comes from counting the cards still out.
"""

from math import prod

from arena.games import SUITS, TuteView
from arena.sdk import Turn
from arena_bots.tute.masks import (
    ABOVE,
    BEATERS,
    CANTE_WORTH,
    PAIR,
    SUIT,
    THREE,
    TRUMPS,
    TUTES,
    WORTH,
    cards_in,
    numbering,
    swap_card,
)
from arena_bots.tute.tracking import track
from arena_bots.tute.weights import Weights, weights_for

_TUTE = 100.0


def decide(turn: Turn) -> str:
    view = turn.view
    assert isinstance(view, TuteView)
    if len(view.legal_actions) == 1:
        return view.legal_actions[0]
    if word := best_word(view):
        return word
    judge = _Judge(view, weights_for(view))
    number = numbering(view.trump)
    return max(view.legal_actions, key=lambda card: judge.merit(number[card]))


def best_word(view: TuteView) -> str | None:
    """The swap comes before a cante, since the card that it brings may make a better one."""
    words = ("tute", "cambio", f"cante-{view.trump}", *(f"cante-{suit}" for suit in SUITS))
    return next((word for word in words if word in view.legal_actions), None)


class _Judge:
    def __init__(self, view: TuteView, weights: Weights) -> None:
        self.view, self.weights = view, weights
        self.known = known = track(view)
        self.hand = known.hand
        self.out = known.hidden | sum(known.held) & ~self.hand
        self.partner = known.seat ^ 2 if view.players == 4 else None
        waiting = range(1, view.players - len(view.trick))
        self.later = [(known.seat + step) % view.players for step in waiting]
        seats = range(view.players)
        self.rivals = [seat for seat in seats if seat not in (known.seat, self.partner)]
        self.lateness = len(view.trick_winners) * view.players / 40
        self.lacks: dict[tuple[int, int], float] = {}

    def merit(self, card: int) -> float:
        known, weights = self.known, self.weights
        ours = self._chance_of_trick(card)
        at_stake = WORTH[card] + sum(WORTH[played] for played in known.trick)
        merit = weights.stake * (2 * ours - 1) * at_stake + ours * self._worth_of_taking(card)
        if not known.trick:
            merit += self._merit_as_lead(card)
        elif BEATERS[known.winning] >> card & 1:
            merit += weights.going_over
        return merit + self._merit_of_what_is_left(card) - self._worth_keeping(card)

    def _worth_of_taking(self, card: int) -> float:
        """Apart from the points that are already in the trick."""
        known, weights = self.known, self.weights
        out = cards_in(self.out & SUIT[(known.trick[0] if known.trick else card) // 10])
        to_come = len(self.later) * sum(WORTH[other] for other in out) / max(len(out), 1)
        feared = sum(
            CANTE_WORTH[suit] * self._may_sing(seat, suit)
            for seat in self.rivals
            for suit in range(4)
        )
        worth = weights.trick + weights.to_come * to_come + weights.silencing * feared
        if self.view.stock_size == 2 and known.face_up is not None:
            worth -= weights.face_up * (5 + known.face_up)
        if not known.trick or BEATERS[known.winning] >> card & 1:
            worth += self._urge_to_sing(self.hand & ~(1 << card))
        return worth

    def _merit_as_lead(self, card: int) -> float:
        weights, suit = self.weights, card // 10
        if suit not in self.known.sung and self.out & PAIR[suit] == PAIR[suit]:
            merit = weights.breaking * CANTE_WORTH[suit] / 20
        else:
            merit = 0.0
        if suit:
            forced = max(self._trumps_in(seat, suit, TRUMPS) for seat in self.rivals)
            merit += weights.forcing * forced
            if self.partner is not None:
                merit += weights.partner_trumps * self._trumps_in(self.partner, suit, TRUMPS)
            return merit + weights.exhausted * (not self.out & SUIT[suit])
        theirs = (self.out & TRUMPS).bit_count() / len(self.later)
        armed = max(self._holds(seat, TRUMPS) for seat in self.rivals)
        surplus = (self.hand & TRUMPS).bit_count() - theirs
        return merit + armed * (weights.meeting_trumps + weights.drawing_trumps * surplus)

    def _merit_of_what_is_left(self, card: int) -> float:
        weights, suit = self.weights, card // 10
        rest, out = self.hand & SUIT[suit] & ~(1 << card), self.out & SUIT[suit]
        merit = weights.length * rest.bit_count() + weights.length_out * out.bit_count()
        if suit and out and self.hand & TRUMPS:
            merit += weights.shortness / (1 + rest.bit_count())
        if suit == 0:
            merit += weights.trump_length * rest.bit_count()
        elif out:
            merit += weights.points_left * sum(WORTH[kept] for kept in cards_in(rest))
        three = 10 * suit + THREE
        if rest > out:
            merit += weights.under_a_master
        elif rest >> three & 1:
            merit += weights.bare_three if rest == 1 << three else weights.under_a_three
        return merit

    def _worth_keeping(self, card: int) -> float:
        weights, suit, points = self.weights, card // 10, WORTH[card]
        beaten = self.out & ABOVE[card] != 0
        master = not beaten
        if suit == 0:
            worth = weights.trump + weights.trump_strength * card + weights.trump_points * points
            worth += weights.master_trump * master + weights.late_trump * self.lateness
            if (self.hand & TRUMPS).bit_count() == 1:
                worth += weights.last_trump / self.hand.bit_count()
        else:
            safe = prod(1 - self._trumps_in(seat, suit, TRUMPS) for seat in self.rivals)
            worth = weights.strength * (card % 10) + weights.points * points
            worth += weights.exposed_points * points * (1 - safe)
            worth += master * safe * (weights.master + weights.master_points * points)
            worth += (weights.late_points * self.lateness + weights.lesser_points * beaten) * points
        if self.known.face_up is not None and card == swap_card(self.known.face_up):
            worth += weights.swap * (self.view.stock_size > 2)
        return worth + self._worth_to_sing(card)

    def _worth_to_sing(self, card: int) -> float:
        suit, weights = card // 10, self.weights
        if not PAIR[suit] >> card & 1:
            return 0.0
        to_draw = self.known.hidden if self.view.stock_size else 0
        hope = self.view.stock_size / 24
        worth = 0.0
        if suit not in self.known.sung:
            missing = PAIR[suit] & ~self.hand
            if not missing:
                worth = weights.cante * CANTE_WORTH[suit] / 20
            elif missing & to_draw:
                worth = weights.half_cante * CANTE_WORTH[suit] / 20 * hope
        for four in TUTES:
            missing = four & ~self.hand
            if four >> card & 1 and not missing & ~to_draw:
                worth += (_TUTE, 20 * hope, 2 * hope, 0)[missing.bit_count()]
        return worth

    def _urge_to_sing(self, hand: int) -> float:
        if any(hand & four == four for four in TUTES):
            return _TUTE
        for suit, pair in enumerate(PAIR):
            if hand & pair == pair and suit not in self.known.sung:
                return self.weights.singing * CANTE_WORTH[suit] / 20
        face_up = self.known.face_up
        swap = None if face_up is None else swap_card(face_up)
        if swap is not None and hand >> swap & 1 and self.view.stock_size > 2:
            return self.weights.swap * 2 / self.view.stock_size
        return 0.0

    def _may_sing(self, seat: int, suit: int) -> float:
        if suit in self.known.sung or self.out & PAIR[suit] != PAIR[suit]:
            return 0.0
        return prod(self._holds(seat, 1 << card) for card in cards_in(PAIR[suit]))

    def _chance_of_trick(self, card: int) -> float:
        """That our side takes the trick if we play `card`."""
        known = self.known
        led = (known.trick[0] if known.trick else card) // 10
        if not known.trick or BEATERS[known.winning] >> card & 1:
            winning, ours = card, 1.0
        else:
            winning, ours = known.winning, float(known.taker == self.partner)
        beaten = 0.0
        for seat in self.later:
            beats = self._beats(seat, led, winning)
            # Once the card has been beaten, beating the new one is about half as likely.
            over = beats * (1 - beaten / 2)
            ours = ours + (1 - ours) * over if seat == self.partner else ours * (1 - over)
            beaten += (1 - beaten) * beats
        return ours

    def _beats(self, seat: int, led: int, winning: int) -> float:
        if winning // 10 != led:
            return self._trumps_in(seat, led, ABOVE[winning])
        in_suit = self._holds(seat, ABOVE[winning])
        if not self.view.arrastre:
            # Free to choose, a rival spends a trump only on a card that is worth it.
            tempted = self._holds(seat, TRUMPS) * min(WORTH[winning] / 10, 1)
            return in_suit + (1 - in_suit) * tempted if led else in_suit
        return min(in_suit + self._trumps_in(seat, led, TRUMPS), 1.0) if led else in_suit

    def _trumps_in(self, seat: int, led: int, trumps: int) -> float:
        return (1 - self._holds(seat, SUIT[led])) * self._holds(seat, trumps)

    def _holds(self, seat: int, cards: int) -> float:
        """About how likely `seat` is to hold any of `cards`."""
        known = self.known
        if known.held[seat] & cards:
            return 1.0
        if (seat, cards) not in self.lacks:
            lacks = 1.0
            for card in cards_in(cards & known.possible[seat]):
                places = max(self.view.stock_size - 1, 0)
                for room, possible in zip(known.room, known.possible, strict=True):
                    places += room * (possible >> card & 1)
                lacks *= 1 - known.room[seat] / places
            self.lacks[seat, cards] = lacks
        return 1 - self.lacks[seat, cards]
