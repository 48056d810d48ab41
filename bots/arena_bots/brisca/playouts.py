"""Many guessed deals of one position, played to the end at once as `normal` would play them."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.games import BriscaView, get_variant
from arena.games.brisca import POINTS, winning_position
from arena_bots.brisca.normal import NO_CARD, NUMBERS, merit, takes, worth
from arena_bots.brisca.weights import Weights, fitted

Array = NDArray[Any]

_CARDS = np.arange(NO_CARD + 1)
_WORTH = worth(_CARDS)
_TAKES = takes(_CARDS, _CARDS[:, None])
_TABLE_POINTS = 34
_SEVEN, _TWO, _NO_SWAP = 4, 0, -1
_SWAP_CARD = np.array([_NO_SWAP, *[_TWO] * 4, *[_SEVEN] * 5])
TRICKS_TO_HOARD = 5
"""Players hold on to trumps, aces and threes. It shows in full after so many tricks."""


class Worlds(NamedTuple):
    hands: Array
    """By world, seat and place; `NO_CARD` where a card has been played."""
    stock: Array
    """By world, in drawing order, the face-up card included."""


def guess(view: BriscaView, count: int, rng: np.random.Generator) -> Worlds:
    assert view.seat is not None
    numbers = NUMBERS[view.trump]
    held: list[list[str]] = [[] for _ in range(view.players)]
    for seat, card in zip(view.open_holders, view.open_cards, strict=True):
        held[seat].append(card)
    held[view.seat] = list(view.cards)
    if view.partner_cards:
        held[view.seat ^ 2] = list(view.partner_cards)
    seen = {view.face_up, *view.actions}.union(*held)
    hidden = np.array([numbers[c] for c in get_variant(view.variant).deck if c not in seen], int)
    in_hands = sum(view.cards_left) - sum(map(len, held))
    hoarded = np.take(fitted()[view.players].hoarded, np.minimum(hidden, 10 + hidden % 10))
    leaning = hoarded * min(len(view.trick_winners) / TRICKS_TO_HOARD, 1)
    drawn = hidden[np.argsort(-leaning - rng.gumbel(size=(count, len(hidden))))]
    dealt = rng.permuted(drawn[:, :in_hands], axis=1)
    hands = np.full((count, view.players, 3), NO_CARD)
    for seat, (known, left) in enumerate(zip(held, view.cards_left, strict=True)):
        hands[:, seat, : len(known)] = [numbers[card] for card in known]
        hands[:, seat, len(known) : left], dealt = np.hsplit(dealt, [left - len(known)])
    stock = rng.permuted(drawn[:, in_hands:], axis=1)
    if view.face_up is not None:
        stock = np.hstack((stock, np.full((count, 1), numbers[view.face_up])))
    return Worlds(hands, stock)


@lru_cache(maxsize=16)
def _merits(weights: Weights, players: int, position: int) -> Array:
    """Flat, by whether the trick is ours, its points, the card that holds it, and the card."""
    is_ours, table, best, card = np.ix_(np.arange(2), np.arange(_TABLE_POINTS), _CARDS, _CARDS)
    merits = merit(weights, players, position, best, table, card, is_ours == 1)
    return np.where(card == NO_CARD, -np.inf, merits).astype(np.float32).ravel()


def play_out(view: BriscaView, worlds: Worlds) -> Array:
    """Each side's final points, by the card of `view.cards` that is played now, world and side."""
    choices = len(view.cards)
    tiled = Worlds(np.tile(worlds.hands, (choices, 1, 1)), np.tile(worlds.stock, (choices, 1)))
    forced = np.arange(choices).repeat(len(worlds.hands))
    points = play_on(view, tiled, [fitted()[view.players].normal], forced)
    return points.reshape(choices, -1, len(view.points))


def play_on(
    view: BriscaView, worlds: Worlds, styles: Sequence[Weights], forced: Array | None = None
) -> Array:
    """The final points by world and side. It uses up `worlds`.

    There is one style for all, or one for each side. `forced` is the place of the next card.
    """
    players, sides = view.players, len(view.points)
    hands, stock = worlds.hands.reshape(-1, 3), worlds.stock
    cards = hands.ravel()
    merits = [np.hstack([_merits(s, players, at) for s in styles]) for at in range(players)]
    rows = np.arange(len(stock))
    points = np.tile(view.points, len(rows))
    has_a_trick = np.tile(np.isin(range(sides), np.mod(view.trick_winners, sides)), len(rows))
    holder = winning_position(view.trick, view.trump)
    leader, taker = np.full(len(rows), view.leader), np.full(len(rows), view.leader + holder)
    best = np.full(len(rows), NUMBERS[view.trump][view.trick[holder]] if view.trick else NO_CARD)
    table = np.full(len(rows), sum(POINTS[card] for card in view.trick))
    # Where each seat's last card lay, which is where it puts the one that it draws.
    gaps = np.full(len(hands), 2)
    start = len(view.trick)
    for _ in range(max(view.cards_left) + view.stock_size // players):
        for position in range(start, players):
            seat = (leader + position) % players
            at = rows * players + seat
            if forced is None:
                held = hands.take(at, 0)
                if stock.shape[1]:
                    allowed = has_a_trick.take(rows * sides + seat % sides)
                    _swap(held, allowed, stock[:, -1], hands, at)
                is_ours = position > 1 and players == 4 and (taker - seat) % 2 == 0
                stance = is_ours + 2 * (seat % len(styles))
                context = ((stance * _TABLE_POINTS + table) * len(_CARDS) + best) * len(_CARDS)
                place = merits[position].take(context[:, None] + held).argmax(1)
            else:
                place, forced = forced, None
            card = cards.take(at * 3 + place)
            cards[at * 3 + place], gaps[at] = NO_CARD, place
            took = _TAKES.take(best * len(_CARDS) + card)
            best, taker = np.where(took, card, best), np.where(took, seat, taker)
            table += _WORTH.take(card)
        leader, start = taker % players, 0
        side = rows * sides + leader % sides
        points[side] += table
        has_a_trick[side], table[:], best[:] = True, 0, NO_CARD
        for step, card in enumerate(stock.T[:players]):
            at = rows * players + (leader + step) % players
            cards[at * 3 + gaps.take(at)] = card
        stock = stock[:, players:]
    return points.reshape(-1, sides)


def _swap(held: Array, allowed: Array, face_up: Array, hands: Array, at: Array) -> None:
    """Whoever may swap does, which changes `held`, `face_up` and `hands`."""
    rows, places = np.divmod(np.flatnonzero(held == _SWAP_CARD.take(face_up)[:, None]), 3)
    rows, places = rows[allowed[rows]], places[allowed[rows]]
    held[rows, places], face_up[rows] = face_up[rows], held[rows, places]
    hands[at[rows], places] = held[rows, places]
