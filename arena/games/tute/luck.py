"""What a deal or a draw of Tute might have been, and what matters in it. See `GameLuck`.

A set of cards is a number with ten bits for each suit, from the weakest card up.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from arena.games.cards import DECK, SUITS, suit_of
from arena.games.chances import PlayedHand
from arena.games.contract import Variant
from arena.games.estimating import Array, Lots, turns
from arena.games.tute.rehearsal import rehearsed
from arena.games.tute.state import SWAP_CARD, TuteVariant
from arena.games.tute.tricks import BEATERS, POINTS, STRENGTH

_MIXED = ("normal", "easy")
TEACHERS = {2: {_MIXED: 2}, 3: {_MIXED: 2}, 4: {_MIXED: 3, ("normal+easy",): 1}}
WIDTHS = (16, 8)

# By trump, which comes first whatever its suit, each card as a set.
_BITS = {
    trump: {card: 1 << (SUITS.index(suit_of(card)) - at) % 4 * 10 + STRENGTH[card] for card in DECK}
    for at, trump in enumerate(SUITS)
}
_SHIFTS = np.arange(0, 40, 10)
_DECK_ORDER = np.array([[0, 1, 2, 3], [0, 3, 1, 2], [0, 2, 3, 1], [0, 1, 2, 3]])
"""By trump: where the trumps are, and then the plain suits in the order of the deck."""
_CABALLO, _REY, _THREE, _ACE = (1 << STRENGTH[f"{rank}o"] for rank in (11, 12, 3, 1))
_PAIR = _CABALLO | _REY

_HOLDINGS = np.arange(1024)
_LENGTH = np.bitwise_count(_HOLDINGS).astype(np.int8)
_WORTH = np.sum([(_HOLDINGS >> STRENGTH[c] & 1) * POINTS[c] for c in DECK if suit_of(c) == "o"], 0)
_ABOVE = np.array([1024 - (1 << holding.bit_length()) for holding in range(1024)])
_SHAPE = np.stack(
    (
        *(_HOLDINGS >> strength & 1 for strength in range(5, 10)),
        _LENGTH,
        *(length < _LENGTH for length in range(5)),
        _HOLDINGS & (_ACE | _THREE) == _ACE | _THREE,
        _HOLDINGS == _THREE,
    ),
    1,
).astype(np.int8)

_UNSEEN = range(23, 1, -2)
"""The stock's hidden cards at each draw but the last, in which there is only one."""
_DRAWS = np.repeat(range(len(_UNSEEN)), _UNSEEN)
_TO_TAKER = np.array([23 - unseen + at for unseen in _UNSEEN for at in range(unseen)])
_TO_LOSER = np.array(
    [23 - unseen + (at + 1) % unseen for unseen in _UNSEEN for at in range(unseen)]
)
_STARTS = [0, *(2 + sum(_UNSEEN[:draw]) for draw in range(len(_UNSEEN)))]


def gains(needs: Sequence[int]) -> list[list[int]]:
    return [[int(side == winner) for side in range(len(needs))] for winner in range(len(needs))]


def situation(needs: Sequence[int]) -> None:
    return None


def lots(variant: Variant, hands: Sequence[PlayedHand], needs: Array) -> Lots:
    return _lots_with_stock(hands) if variant.players == 2 else _lots_of_deal(variant, hands)


def _dealt(hand: PlayedHand) -> list[int]:
    bits, cards = _BITS[suit_of(hand.deal.shown or "")], hand.deal.cards
    seats = range(hand.deal.first - len(cards), hand.deal.first)
    return [sum(map(bits.__getitem__, cards[seat])) for seat in seats]


def _by_suit(cards: Array) -> Array:
    """The suit becomes the first axis."""
    suits: Array = cards >> _SHIFTS.reshape(4, *[1] * cards.ndim) & 1023
    return suits


def _lots_of_deal(variant: Variant, hands: Sequence[PlayedHand]) -> Lots:
    """The hands go round the table, and the dealer may show any of its cards."""
    players = variant.players
    dealt = _by_suit(np.array([*map(_dealt, hands)]).T)
    # By suit, seat, hand and case.
    held = dealt[turns(4)][:, :, turns(players)].transpose(0, 2, 4, 1, 3)
    held = held.reshape(4, players, len(hands), -1)
    sides = np.arange(players) % variant.sides
    rivals = held[:, [np.flatnonzero(sides != side) for side in sides]]
    seats = _holdings(held, np.bitwise_or.reduce(rivals, 2), _LENGTH[rivals].min(2), held)
    if variant.sides == 2:
        leads = seats[0::2].sum(0) - seats[1::2].sum(0)
        features = np.concatenate((leads, _rehearsals(variant, hands, held)), 2)
    else:
        features = np.concatenate(seats, 2)
    return Lots(features.astype(float), _LENGTH[held[0, -1]].astype(int), [0])


def _rehearsals(variant: Variant, hands: Sequence[PlayedHand], held: Array) -> Array:
    """By hand and case, how the deal goes when it is played by rules of thumb."""
    assert isinstance(variant, TuteVariant)
    shown = [SUITS.index(suit_of(hand.deal.shown or "")) for hand in hands]
    # Most bots choose between like cards by the order of the deck, so plain suits go back to it.
    order = _DECK_ORDER[turns(4)[shown].repeat(4, 1)].transpose(2, 0, 1)
    in_order = np.take_along_axis(held, order[:, None], 0).reshape(4, 4, -1)
    leads = rehearsed(in_order, variant.relaxed).sum(1) // 8
    features = np.stack((*leads, np.full_like(leads[0], variant.relaxed)), 1)
    return features.reshape(len(hands), -1, 3)


def _holdings(held: Array, rivals: Array, shortest: Array, unsung: Array) -> Array:
    """By seat, hand and case, the features of its cards. `shortest` is a rival's length."""
    length, masters = _LENGTH.take(held), held & _ABOVE.take(rivals)
    shape = _SHAPE.take(held, 0)
    ruffs = np.maximum(shortest - length, 0)
    by_suit = (
        (unsung & _PAIR == _PAIR).view(np.int8),
        _LENGTH.take(masters),
        np.minimum(_LENGTH.take(masters & (_ACE | _THREE)), shortest),
        np.maximum(_LENGTH.take(held & (_ACE | _THREE)) - shortest, 0),
        ruffs,
    )
    facts = [part for fact in by_suit for part in (fact[0], fact[1] + fact[2] + fact[3])]
    facts += [np.minimum(facts[-1], length[0]), np.bitwise_and.reduce(held) & _PAIR != 0]
    return np.concatenate((shape[0], shape[1] + shape[2] + shape[3], np.stack(facts, -1)), -1)


def before_draws(hand: PlayedHand) -> Iterator[tuple[int, ...]]:
    """The table at the deal, and then before each draw of two hidden cards.

    That is both hands, the hidden stock, the pairs sung, the face-up card, the card that takes it,
    the first seat's lead in points, and who is to lead.
    """
    face_up = hand.deal.shown or ""
    trump = suit_of(face_up)
    bits, beaters, held = _BITS[trump], BEATERS[trump], _dealt(hand)
    stock = [bits[card] for card in hand.deal.stock]
    hidden, swap = sum(stock), bits.get(SWAP_CARD.get(face_up, ""), 0)
    sung, lead, leader, led, drawn = 0, 0, 0, "", 0
    yield *held, hidden, sung, bits[face_up], swap, lead, leader
    for action in hand.actions:
        if action == "cambio":
            held[leader] ^= swap | bits[face_up]
            face_up = SWAP_CARD[face_up]
            swap = bits.get(SWAP_CARD.get(face_up, ""), 0)
        elif action not in bits:
            if action != "tute":
                sung |= bits[f"11{action[-1]}"]
                lead += (40 if action[-1] == trump else 20) * (1 - 2 * leader)
        elif not led:
            held[leader] ^= bits[led := action]
        else:
            held[1 - leader] ^= bits[action]
            leader ^= action in beaters[led]
            lead += (POINTS[led] + POINTS[action]) * (1 - 2 * leader)
            yield *held, hidden, sung, bits[face_up], swap, lead, leader
            held[leader] |= stock[drawn]
            held[1 - leader] |= stock[drawn + 1]
            hidden ^= stock[drawn] | stock[drawn + 1]
            led, drawn = "", drawn + 2
            if drawn == 2 * len(_UNSEEN):
                return


def _lots_with_stock(hands: Sequence[PlayedHand]) -> Lots:
    """The two hands may change places, and before a draw the hidden stock may be cut anywhere."""
    tables = np.zeros((len(hands), 1 + len(_UNSEEN), 8), np.int64)
    stocks = np.empty((len(hands), _UNSEEN[0]), np.int64)
    for number, hand in enumerate(hands):
        reached = list(before_draws(hand))
        tables[number, : len(reached)] = reached
        stocks[number] = [*map(_BITS[suit_of(hand.deal.shown or "")].__getitem__, hand.deal.stock)]
    cases = tables.transpose(2, 0, 1).take(np.concatenate(([0, 0], 1 + _DRAWS)), 2)
    held, (hidden, sung, face_up, swap, lead, leader) = cases[:2], cases[2:]
    odds = (hidden != 0).astype(int)
    held[:, :, 1] = held[::-1, :, 0]
    drawn = np.stack((stocks.take(_TO_TAKER, 1), stocks.take(_TO_LOSER, 1)))
    held[:, :, 2:] |= np.where(leader[:, 2:], drawn[::-1], drawn)
    hidden[:, 2:] &= ~(drawn[0] | drawn[1])

    suits, to_come = _by_suit(held), _by_suit(hidden | face_up)
    unsung, rivals = _by_suit(held & ~sung), suits[:, ::-1]
    seats = _holdings(suits, rivals, _LENGTH.take(rivals), unsung)
    within_reach = suits | to_come[:, None]
    hopes = (within_reach & _PAIR == _PAIR) & (_LENGTH.take(suits & _PAIR) == 1)
    fours = np.bitwise_and.reduce(within_reach) & suits
    near_tute = np.maximum((fours & _REY != 0).sum(0), (fours & _CABALLO != 0).sum(0))
    swaps, left = held & swap != 0, _LENGTH.take(to_come).sum(0)
    makes_forty = swaps & ((unsung[0] | face_up) & _PAIR == _PAIR)
    plain_hopes = hopes[1:].sum(0)
    own = np.stack(
        (
            *(hopes[0], hopes[0] * left, plain_hopes, plain_hopes * left),
            *(near_tute == 2, near_tute == 3),
            *(swaps, swaps * _WORTH.take(face_up), makes_forty),
            *(_LENGTH.take(suits[0]) * left, _WORTH.take(suits).sum(0) * left // 8),
        )
    )
    table = (lead, 1 - 2 * leader, left, _LENGTH.take(to_come[0]), _WORTH.take(to_come).sum(0))
    facts = np.concatenate((own[:, 0] - own[:, 1], table)).transpose(1, 2, 0)
    return Lots(np.concatenate((seats[0] - seats[1], facts), 2, dtype=float), odds, _STARTS)
