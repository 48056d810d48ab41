"""The rules of Tute on many tables at once, all at the same moment of a hand.

The last axis of every array is the table. A set of cards is four ten-bit masks, a row to a suit.
Seats are kept in the order of the current trick, so that the same row acts at every table.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena_bots.tute import masks

Array = NDArray[Any]

TUTE_POINTS = 1000
"""A tute is scored as more points than the rest of the hand can make up for."""

_SHIFTS = np.arange(0, 40, 10)[:, None]


def as_masks(cards: Array) -> Array:
    """Sets of cards as forty-bit masks."""
    joined: Array = (cards.astype(np.int64) << _SHIFTS).sum(-2)
    return joined


def by_suit(cards: Any) -> Array:
    """Forty-bit masks as sets of cards: the suit becomes the axis before the last."""
    return (np.asarray(cards, np.int64)[..., None, :] >> _SHIFTS & 1023).astype(np.int16)


def only_card(cards: Array) -> Array:
    """The card of each set that has just one."""
    card: Array = 10 * cards.argmax(0) + np.bitwise_count(cards.max(0) - 1)
    return card


CARD = by_suit([1 << card for card in range(40)])
BEATERS = by_suit(masks.BEATERS)
SUIT_OF = by_suit([masks.SUIT[card // 10] for card in range(40)])
WORTH = np.array(masks.WORTH, np.int16)
PAIR = masks.PAIR[0]
_CANTE_WORTH = np.array(masks.CANTE_WORTH, np.int16)[:, None]
_SWAP_CARD = np.array(masks.SWAP_CARD)
SWAP_BIT = np.where(_SWAP_CARD < 0, 0, 1 << _SWAP_CARD.clip(0)).astype(np.int16)
"""For each face-up trump, the bit of the trump that takes it, or 0."""

_HAND, _LACKING, _SHOWN = slice(0, 4), slice(4, 8), slice(8, 12)
_POINTS, _LATEST, _STYLE = 12, 13, 14


@dataclass(slots=True)
class Tables:
    seats: Array
    """All that belongs to a seat, in one block that turns with the lead. See the properties."""
    leader: Array
    stock: Array
    """Cards in drawing order, so the face-up one is the last."""
    unplayed: Array
    sung: Array
    relaxed: Array
    tricks_left: int
    position: int
    """The row that is to play. The fields below mean nothing while it is 0."""
    led: Array
    """The whole of the suit led."""
    beaters: Array
    taker: Array
    at_stake: Array

    @classmethod
    def dealt(cls, hands: Array, stock: Array, leader: int, relaxed: Any) -> "Tables":
        """Tables at a lead. `hands` holds sets of cards, the leader's first."""
        players, _, size = hands.shape
        seats = np.zeros((players, _STYLE + 1, size), np.int16)
        seats[:, _HAND] = hands
        return cls(
            seats=seats,
            leader=np.full(size, leader, np.int16),
            stock=stock,
            unplayed=hands.sum(0, np.int16) + CARD.take(stock, 1).sum(1, np.int16),
            sung=np.zeros((4, size), bool),
            relaxed=np.full(size, relaxed, bool),
            tricks_left=(int(np.bitwise_count(hands[..., 0]).sum()) + len(stock)) // players,
            position=0,
            led=np.zeros((4, size), np.int16),
            beaters=np.zeros((4, size), np.int16),
            taker=np.zeros(size, np.int16),
            at_stake=np.zeros(size, np.int16),
        )

    @property
    def players(self) -> int:
        return len(self.seats)

    @property
    def sides(self) -> int:
        return 3 if self.players == 3 else 2

    @property
    def size(self) -> int:
        return len(self.leader)

    @property
    def hands(self) -> Array:
        return self.seats[:, _HAND]

    @property
    def lacking(self) -> Array:
        """The cards that everybody knows a seat not to hold."""
        return self.seats[:, _LACKING]

    @property
    def shown(self) -> Array:
        """The cards that everybody has seen a seat hold, played since or not."""
        return self.seats[:, _SHOWN]

    @property
    def points(self) -> Array:
        """The points of each seat's side."""
        return self.seats[:, _POINTS]

    @property
    def latest(self) -> Array:
        """Settles ties: the more recently a seat's side took a trick, the higher, up to 31."""
        return self.seats[:, _LATEST]

    @property
    def style(self) -> Array:
        """0 for a seat that plays by instinct, and more for a club player."""
        return self.seats[:, _STYLE]

    def pick(self, tables: Array) -> "Tables":
        """A copy of these tables, which may repeat."""
        fields = {name: getattr(self, name) for name in self.__slots__}
        arrays: dict[str, Any] = {
            name: field.take(tables, -1)
            for name, field in fields.items()
            if isinstance(field, np.ndarray)
        }
        return replace(self, **arrays)

    def legal(self) -> Array:
        hand: Array = self.hands[self.position]
        if not self.position or len(self.stock):
            return hand
        following = hand & self.led
        cards = following | hand * ~following.any(0)
        beating = cards & self.beaters * ~self._excused()
        legal: Array = beating | cards * ~beating.any(0)
        return legal

    def _excused(self) -> Array:
        excused: Array = self.relaxed & (self.taker == self.position - 2)
        return excused

    def play(self, cards: Array) -> None:
        """Play a card at each table. After a trick, nobody has drawn or declared yet."""
        position, played = self.position, CARD.take(cards, 1)
        self.hands[position] ^= played
        self.unplayed ^= played
        if position == 0:
            self.led, self.beaters = SUIT_OF.take(cards, 1), BEATERS.take(cards, 1)
            self.taker, self.at_stake = np.zeros_like(self.taker), WORTH.take(cards)
        else:
            beats = (played & self.beaters).any(0)
            if not len(self.stock):
                strays = ~(played & self.led).any(0)
                failed = self.beaters * ~(beats | self._excused())
                self.lacking[position] |= (self.led | failed) * strays | failed & self.led
            self.beaters ^= (self.beaters ^ BEATERS.take(cards, 1)) * beats
            self.taker += (position - self.taker) * beats
            self.at_stake += WORTH.take(cards)
        self.position = (position + 1) % self.players
        if not self.position:
            self._finish_trick()

    def _finish_trick(self) -> None:
        players, seats = self.players, self.seats
        twice = np.concatenate((seats, seats))
        self.seats = seats * (self.taker == 0)
        for row in range(1, players):
            self.seats += twice[row : row + players] * (self.taker == row)
        self.leader = (self.leader + self.taker) % players
        self.tricks_left -= 1
        self.points[:: self.sides] += self.at_stake + masks.LAST_TRICK * (not self.tricks_left)
        self.latest[:: self.sides] = 31 - self.tricks_left

    def prepare_lead(self) -> None:
        """All that comes between a trick and the next."""
        if len(self.stock):
            for row in (0, 1):
                self.hands[row] |= CARD.take(self.stock[row], 1)
            self.stock = self.stock[2:]
        self.declare()

    def declare(self, willing: Array | np.bool_ = np.True_) -> None:
        """The seat that has just taken a trick swaps, and sings the best that it has."""
        if len(self.stock):
            self.swap(willing)
        self.declare_tute(willing)
        cantes = self.cantes() & willing
        if cantes.any():
            for suit in (1, 2, 3):
                cantes[suit] &= ~cantes[:suit].any(0)
            self.sing(cantes)

    def cantes(self) -> Array:
        """The suits that the leader holds a cante in, not yet sung."""
        cantes: Array = (self.hands[0] & PAIR == PAIR) & ~self.sung
        return cantes

    def sing(self, suits: Array) -> None:
        self.sung |= suits
        self.shown[0] |= suits * np.int16(PAIR)
        self.points[:: self.sides] += (suits * _CANTE_WORTH).sum(0, np.int16)

    def declare_tute(self, willing: Array | np.bool_) -> None:
        tute = (np.bitwise_and.reduce(self.hands[0]) & PAIR != 0) & willing
        if tute.any():
            tute &= self.points.max(0) < TUTE_POINTS
            self.points[:: self.sides] += tute * np.int16(TUTE_POINTS)

    def swap(self, willing: Array | np.bool_) -> None:
        face_up = self.stock[-1]
        given = self.hands[0, 0] & SWAP_BIT.take(face_up) * willing
        swaps = given != 0
        taken = CARD[0].take(face_up) * swaps
        self.hands[0, 0] ^= given | taken
        self.shown[0, 0] |= taken
        self.stock[-1] = np.where(swaps, _SWAP_CARD.take(face_up), face_up)

    def standing(self) -> Array:
        """The points of each side in the trick's order, with fractions that settle ties."""
        standing: Array = self.points[: self.sides] + self.latest[: self.sides] / np.float32(32)
        return standing

    def rows_of(self, sides: Any) -> Array:
        """Where these sides are in the trick's order."""
        rows: Array = (sides - self.leader) % self.sides
        return rows
