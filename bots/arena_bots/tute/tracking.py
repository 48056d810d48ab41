"""Where every card may be, from what one seat has seen. All of this is certain."""

from msgspec import Struct

from arena.games import TuteView, get_variant
from arena.games.tute import TuteVariant
from arena_bots.tute.masks import BEATERS, SUIT, mask_of, numbering, suit_number

_FREE_PLAYS = 24
"""With two players, this many cards are played before arrastre."""


class Tracked(Struct, frozen=True):
    seat: int
    relaxed: bool
    held: list[int]
    """The cards that each seat must hold."""
    lacking: list[int]
    """The cards that each seat's play has shown everybody that it does not hold."""
    possible: list[int]
    """The hidden cards that each seat may hold."""
    room: list[int]
    """How many hidden cards each seat holds. The rest are in the stock."""
    hidden: int
    face_up: int | None
    sung: list[int]
    trick: list[int]
    winning: int
    """The card that is winning the trick, played by `taker`. Neither means anything at a lead."""
    taker: int

    @property
    def hand(self) -> int:
        return self.held[self.seat]


def track(view: TuteView) -> Tracked:
    variant, number, players = get_variant(view.variant), numbering(view.trump), view.players
    assert view.seat is not None and isinstance(variant, TuteVariant)
    held = [0] * players
    for holder, name in zip(view.open_holders, view.open_cards, strict=True):
        held[holder] |= 1 << number[name]
    held[view.seat] = mask_of(view.cards, view.trump)
    face_up = None if view.face_up is None else number[view.face_up]
    seen = sum(held) | (0 if face_up is None else 1 << face_up)
    if players == 3:
        seen |= 1 << number["2o"]

    lacking = [0] * players
    led = winning = taker = 0
    for at, (seat, name) in enumerate(view.played):
        card = number[name]
        seen |= 1 << card
        if at % players == 0:
            led, winning, taker = card // 10, card, seat
            continue
        beats = BEATERS[winning] >> card & 1
        if players > 2 or at >= _FREE_PLAYS:
            follows = card // 10 == led
            if not follows:
                lacking[seat] |= SUIT[led]
            if not beats and not (variant.relaxed and taker == seat ^ 2):
                lacking[seat] |= BEATERS[winning] & SUIT[led] if follows else BEATERS[winning]
        if beats:
            winning, taker = card, seat

    hidden = (1 << 40) - 1 & ~seen
    room = [left - cards.bit_count() for left, cards in zip(view.cards_left, held, strict=True)]
    possible = [hidden & ~lacks if left else 0 for lacks, left in zip(lacking, room, strict=True)]
    return Tracked(
        seat=view.seat,
        relaxed=variant.relaxed,
        held=held,
        lacking=lacking,
        possible=possible,
        room=room,
        hidden=hidden,
        face_up=face_up,
        sung=[suit_number(suit, view.trump) for suit in view.sung],
        trick=[number[name] for name in view.trick],
        winning=winning,
        taker=taker,
    )
