"""What a deal or a draw of Brisca might have been, and what matters in it. See `GameLuck`.

A card is a number: ten times its suit, with trumps as suit 0, plus its strength.
"""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from arena.games.brisca.state import HAND_SIZE, SWAP_CARD
from arena.games.cards import DECK, SUITS, suit_of
from arena.games.chances import PlayedHand
from arena.games.contract import Variant
from arena.games.estimating import Array, Lots, turns
from arena.games.tute.luck import gains, situation
from arena.games.tute.tricks import POINTS, STRENGTH, winning_position

__all__ = ["TEACHERS", "WIDTHS", "gains", "lots", "situation"]

TEACHERS = {players: {("normal", "easy"): 6} for players in (2, 3, 4)}
WIDTHS = (16, 8)

_NUMBERS = {
    trump: {card: (SUITS.index(suit_of(card)) - at) % 4 * 10 + STRENGTH[card] for card in DECK}
    for at, trump in enumerate(SUITS)
}
_NO_CARD = 40


def _traits(card: str) -> list[int]:
    """With oros as trumps. The first two are also counted over all the hands."""
    is_trump, points = suit_of(card) == "o", POINTS[card]
    as_trump = [STRENGTH[card], points, points == 11, points == 10]
    as_plain = [STRENGTH[card], points == 11, points == 10]
    own = [is_trump * trait for trait in as_trump] + [(not is_trump) * trait for trait in as_plain]
    return [is_trump, points, *own]


_TRAITS = np.array([*map(_traits, sorted(DECK, key=_NUMBERS["o"].__getitem__)), [0] * 9], np.int16)


def before_draws(variant: Variant, hand: PlayedHand) -> Iterator[list[int]]:
    """The table at the deal, and then before each draw. Seats and sides count from the first.

    That is each seat's three places, each side's points, who is to lead, the face-up card and the
    card that takes it.
    """
    deal, players, sides = hand.deal, variant.players, variant.sides
    face_up = deal.shown or ""
    trump = suit_of(face_up)
    numbers, stock = _NUMBERS[trump], iter(deal.stock)
    held = [numbers[card] for seat in range(-players, 0) for card in deal.cards[deal.first + seat]]
    points, leader = [0] * sides, 0
    trick: list[str] = []

    def table() -> list[int]:
        swap_card = numbers.get(SWAP_CARD.get(face_up, ""), -1)
        return [*held, *points, leader, numbers[face_up], swap_card]

    yield table()
    draws_left = len(variant.deck) // players - HAND_SIZE
    for action in hand.actions:
        if action == "cambio":
            held[held.index(numbers[SWAP_CARD[face_up]])] = numbers[face_up]
            face_up = SWAP_CARD[face_up]
            continue
        held[held.index(numbers[action])] = _NO_CARD
        trick.append(action)
        if len(trick) == players:
            leader = (leader + winning_position(trick, trump)) % players
            points[leader % sides] += sum(map(POINTS.__getitem__, trick))
            trick.clear()
            yield table()
            if not (draws_left := draws_left - 1):
                return
            for seat in range(leader, leader + players):
                held[held.index(_NO_CARD, seat % players * HAND_SIZE)] = numbers[next(stock)]


@cache
def _cases(players: int, face_down: int) -> tuple[Array, Array, list[int]]:
    """Each case's lot, the places in the stock that it draws in order, and where each lot starts.

    The face-up card is in the place after the face-down ones, and no card in the one after that.
    """
    lot, places, starts = [0] * players, [[face_down + 1] * players] * players, [0]
    for number, hidden in enumerate(range(face_down, 0, -players), 1):
        starts.append(len(lot))
        for cut in range(hidden):
            lot.append(number)
            top = [face_down - hidden + (cut + at) % hidden for at in range(min(hidden, players))]
            places.append([*top, face_down][:players])
    return np.array(lot), np.array(places), starts


def lots(variant: Variant, hands: Sequence[PlayedHand], needs: Array) -> Lots:
    """The hands go round the table, and before a draw the hidden stock may be cut anywhere."""
    players, sides, face_down = variant.players, variant.sides, len(hands[0].deal.stock)
    lot, places, starts = _cases(players, face_down)
    tables = np.zeros((len(hands), len(starts), HAND_SIZE * players + sides + 3), np.int16)
    stocks = np.full((len(hands), face_down + 2), _NO_CARD)
    reached = np.empty((len(hands), 1), int)
    for number, hand in enumerate(hands):
        rows = list(before_draws(variant, hand))
        tables[number, : len(rows)], reached[number] = rows, len(rows)
        numbers = _NUMBERS[suit_of(hand.deal.shown or "")]
        stocks[number, :face_down] = [numbers[card] for card in hand.deal.stock]

    # From here on, by hand and case.
    held, points, leader, face_up, swap_card = np.split(
        tables[:, lot], [HAND_SIZE * players, -3, -2, -1], 2
    )
    held = held.reshape(len(hands), len(lot), players, HAND_SIZE)
    held[:, :players] = held[:, 0, turns(players)]
    in_order = np.where(places == face_down, face_up, stocks[:, places])
    drawn = np.take_along_axis(in_order, (np.arange(players) - leader) % players, 2)
    held = np.where(held == _NO_CARD, drawn[..., None], held)
    traits = _TRAITS[held[..., 0]] + _TRAITS[held[..., 1]] + _TRAITS[held[..., 2]]

    left = (face_down + 1 - players * lot)[:, None]
    swaps = (held == swap_card[..., None]).any(3) * (left > 0) * (1 + _TRAITS[face_up, 1])
    more = (traits[..., 0] * left // 4, traits[..., 0] > 0, swaps, np.arange(players) == leader)
    by_seat = np.concatenate((traits, np.stack(more, 3)), 3)
    by_side = by_seat.reshape(len(hands), len(lot), -1, sides, by_seat.shape[3]).sum(2)
    by_side = np.concatenate((by_side, points[..., None]), 3)
    own = (
        by_side[:, :, 0] - by_side[:, :, 1]
        if sides == 2
        else np.dstack([*by_side.transpose(2, 0, 1, 3)])
    )
    in_play = traits[..., :2].sum(2), points.sum(2, keepdims=True), face_up
    features = np.concatenate((own, *in_play, np.broadcast_to(left, leader.shape)), 2, dtype=float)
    return Lots(features, (lot < reached).astype(int), starts)
