"""`normal`'s rules: a card's merit is what its trick is worth, less what the card is worth to keep.

Nothing is searched. The chance of taking the trick comes from counting the cards still out.
Training compiles these functions, so they keep to loops and numbers, and allocate nothing.
"""

from collections.abc import MutableSequence, Sequence
from typing import NamedTuple

from arena_bots.tute.masks import (
    ABOVE,
    BEATERS,
    CANTE_WORTH,
    PAIR,
    SUIT,
    SWAP_CARD,
    THREE,
    TRUMPS,
    TUTES,
    WORTH,
)
from arena_bots.tute.weights import Weights

_TUTE = 100.0
_PARTNER = 2


class Seen(NamedTuple):
    """What the seat to play knows. Seats count from it, and sets of cards are masks."""

    players: int
    tricks: int
    stock: int
    face_up: int
    """A card, or -1."""
    unsung: int
    """The pairs that have not been sung."""
    played: int
    """How many cards are in the trick. The next four mean nothing at a lead."""
    led: int
    winning: int
    partner_wins: bool
    at_stake: int
    hand: int
    out: int
    """The cards that others hold or may draw, but for the face-up one."""
    hidden: int
    held: Sequence[int]
    possible: Sequence[int]
    room: Sequence[int]
    """These three are as in `Tracked`."""
    places: MutableSequence[int]
    """Filled by `count_cards`: in how many places each hidden card may lie."""
    suited: MutableSequence[float]
    """Filled by `count_cards`: the chance of holding a suit, at `4 * seat + suit`."""


def count_cards(seen: Seen) -> None:
    for card in range(40):
        if seen.hidden >> card & 1:
            places = max(seen.stock - 1, 0)
            for seat in range(1, seen.players):
                places += seen.room[seat] * (seen.possible[seat] >> card & 1)
            seen.places[card] = places
    for seat in range(1, seen.players):
        for suit in range(4):
            seen.suited[4 * seat + suit] = _holds(seen, seat, SUIT[suit])


def merit(seen: Seen, weights: Weights, card: int) -> float:
    ours = _chance_of_trick(seen, card)
    total = weights.stake * (2 * ours - 1) * (WORTH[card] + seen.at_stake)
    total += ours * _worth_of_taking(seen, weights, card)
    if not seen.played:
        total += _merit_as_lead(seen, weights, card // 10)
    elif BEATERS[seen.winning] >> card & 1:
        total += weights.going_over
    return total + _merit_of_what_is_left(seen, weights, card) - _worth_keeping(seen, weights, card)


def _worth_of_taking(seen: Seen, weights: Weights, card: int) -> float:
    """Apart from the points that are already in the trick."""
    out = seen.out & SUIT[seen.led if seen.played else card // 10]
    to_come = (seen.players - 1 - seen.played) * _points(out) / max(out.bit_count(), 1)
    feared = 0.0
    for suit in range(4):
        if seen.out & seen.unsung & PAIR[suit] == PAIR[suit]:
            knight = PAIR[suit] & PAIR[suit] >> 1
            for seat in _rivals(seen):
                both = _holds(seen, seat, knight) * _holds(seen, seat, knight << 1)
                feared += CANTE_WORTH[suit] * both
    worth = weights.trick + weights.to_come * to_come + weights.silencing * feared
    if seen.stock == 2:
        worth -= weights.face_up * (5 + seen.face_up)
    if not seen.played or BEATERS[seen.winning] >> card & 1:
        worth += _urge_to_sing(seen, weights, seen.hand & ~(1 << card))
    return worth


def _merit_as_lead(seen: Seen, weights: Weights, suit: int) -> float:
    total = 0.0
    if seen.out & seen.unsung & PAIR[suit] == PAIR[suit]:
        total = weights.breaking * CANTE_WORTH[suit] / 20
    forced = armed = 0.0
    for seat in _rivals(seen):
        forced = max(forced, _trumps_in(seen, seat, suit))
        armed = max(armed, seen.suited[4 * seat])
    if suit:
        total += weights.forcing * forced
        if seen.players == 4:
            total += weights.partner_trumps * _trumps_in(seen, _PARTNER, suit)
        return total + weights.exhausted * (not seen.out & SUIT[suit])
    theirs = (seen.out & TRUMPS).bit_count() / (seen.players - 1)
    surplus = (seen.hand & TRUMPS).bit_count() - theirs
    return total + armed * (weights.meeting_trumps + weights.drawing_trumps * surplus)


def _merit_of_what_is_left(seen: Seen, weights: Weights, card: int) -> float:
    suit = card // 10
    rest, out = seen.hand & SUIT[suit] & ~(1 << card), seen.out & SUIT[suit]
    total = weights.length * rest.bit_count() + weights.length_out * out.bit_count()
    if suit and out and seen.hand & TRUMPS:
        total += weights.shortness / (1 + rest.bit_count())
    if suit == 0:
        total += weights.trump_length * rest.bit_count()
    elif out:
        total += weights.points_left * _points(rest)
    three = 10 * suit + THREE
    if rest > out:
        total += weights.under_a_master
    elif rest >> three & 1:
        total += weights.bare_three if rest == 1 << three else weights.under_a_three
    return total


def _worth_keeping(seen: Seen, weights: Weights, card: int) -> float:
    suit, points, lateness = card // 10, WORTH[card], seen.tricks * seen.players / 40
    beaten = seen.out & ABOVE[card] != 0
    master = not beaten
    if suit == 0:
        worth = weights.trump + weights.trump_strength * card + weights.trump_points * points
        worth += weights.master_trump * master + weights.late_trump * lateness
        if (seen.hand & TRUMPS).bit_count() == 1:
            worth += weights.last_trump / seen.hand.bit_count()
    else:
        safe = 1.0
        for seat in _rivals(seen):
            safe *= 1 - _trumps_in(seen, seat, suit)
        worth = weights.strength * (card % 10) + weights.points * points
        worth += weights.exposed_points * points * (1 - safe)
        worth += master * safe * (weights.master + weights.master_points * points)
        worth += (weights.late_points * lateness + weights.lesser_points * beaten) * points
    if seen.stock > 2 and card == SWAP_CARD[seen.face_up]:
        worth += weights.swap
    return worth + _worth_to_sing(seen, weights, card)


def _worth_to_sing(seen: Seen, weights: Weights, card: int) -> float:
    suit = card // 10
    if not PAIR[suit] >> card & 1:
        return 0.0
    to_draw = seen.hidden if seen.stock else 0
    hope = seen.stock / 24
    worth = 0.0
    if seen.unsung & PAIR[suit]:
        missing = PAIR[suit] & ~seen.hand
        if not missing:
            worth = weights.cante * CANTE_WORTH[suit] / 20
        elif missing & to_draw:
            worth = weights.half_cante * CANTE_WORTH[suit] / 20 * hope
    for four in TUTES:
        missing = four & ~seen.hand
        if four >> card & 1 and not missing & ~to_draw:
            worth += (_TUTE, 20 * hope, 2 * hope, 0.0)[missing.bit_count()]
    return worth


def _urge_to_sing(seen: Seen, weights: Weights, hand: int) -> float:
    for four in TUTES:
        if hand & four == four:
            return _TUTE
    for suit in range(4):
        if hand & seen.unsung & PAIR[suit] == PAIR[suit]:
            return weights.singing * CANTE_WORTH[suit] / 20
    if seen.stock > 2 and SWAP_CARD[seen.face_up] >= 0 and hand >> SWAP_CARD[seen.face_up] & 1:
        return weights.swap * 2 / seen.stock
    return 0.0


def _chance_of_trick(seen: Seen, card: int) -> float:
    """That our side takes the trick if we play `card`."""
    led = seen.led if seen.played else card // 10
    if not seen.played or BEATERS[seen.winning] >> card & 1:
        winning, ours = card, 1.0
    else:
        winning, ours = seen.winning, 1.0 * seen.partner_wins
    beaten = 0.0
    for seat in range(1, seen.players - seen.played):
        beats = _beats(seen, seat, led, winning)
        # Once the card has been beaten, beating the new one is about half as likely.
        over = beats * (1 - beaten / 2)
        with_us = seen.players == 4 and seat == _PARTNER
        ours = ours + (1 - ours) * over if with_us else ours * (1 - over)
        beaten += (1 - beaten) * beats
    return ours


def _beats(seen: Seen, seat: int, led: int, winning: int) -> float:
    above = _holds(seen, seat, ABOVE[winning])
    if winning // 10 != led:
        return (1 - seen.suited[4 * seat + led]) * above
    if not led:
        return above
    if seen.stock:
        # Free to choose, a rival spends a trump only on a card that is worth it.
        return above + (1 - above) * (seen.suited[4 * seat] * min(WORTH[winning] / 10, 1.0))
    return min(above + _trumps_in(seen, seat, led), 1.0)


def _trumps_in(seen: Seen, seat: int, led: int) -> float:
    return (1 - seen.suited[4 * seat + led]) * seen.suited[4 * seat]


def _holds(seen: Seen, seat: int, cards: int) -> float:
    """About how likely `seat` is to hold any of `cards`."""
    if seen.held[seat] & cards:
        return 1.0
    cards &= seen.possible[seat]
    lacks = 1.0
    while cards:
        lacks *= 1 - seen.room[seat] / seen.places[(~cards & cards - 1).bit_count()]
        cards &= cards - 1
    return 1 - lacks


def _points(cards: int) -> int:
    points = 0
    while cards:
        points += WORTH[(~cards & cards - 1).bit_count()]
        cards &= cards - 1
    return points


def _rivals(seen: Seen) -> range:
    return range(1, seen.players, 2 if seen.players == 4 else 1)
