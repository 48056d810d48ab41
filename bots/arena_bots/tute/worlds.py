"""Guessing the hidden cards: deals that fit what a seat has seen, the likelier ones more often."""

import numpy as np

from arena.games import TuteView
from arena_bots.tute import instinct
from arena_bots.tute.instinct import Instinct
from arena_bots.tute.masks import PAIR, TUTES, cards_in, mask_of, numbering, suit_number, swap_card
from arena_bots.tute.network import softmax
from arena_bots.tute.tables import CARD, Array, Tables, by_suit
from arena_bots.tute.tracking import Tracked

_KEEPS_QUIET = 0.03
"""How often a player is taken to pass up a cante, a tute or a swap."""
_PLAYS_OTHERWISE = 0.25
"""How often a player is taken to play any legal card, for reasons that we do not share."""


def share_out(
    odds: Array, rooms: list[int], cards: list[int], size: int, rng: np.random.Generator
) -> Array:
    """Deal `cards` to three holders, `size` times: masks, by holder and deal.

    A deal is as likely as the product of `odds[card, holder]`. Each card's choice is weighed by
    the ways of finishing that it leaves, so there are no dead ends.
    """
    # ways[n, a, b] weighs the deals of cards[n:] that give a - 1 and b - 1 to the first two.
    ways = np.zeros((len(cards) + 1, rooms[0] + 2, rooms[1] + 2))
    ways[-1, 1, 1] = 1
    for at in reversed(range(len(cards))):
        rest, (first, second, third) = ways[at + 1], odds[cards[at]]
        ways[at, 1:, 1:] = first * rest[:-1, 1:] + second * rest[1:, :-1] + third * rest[1:, 1:]
    width = rooms[1] + 2
    flat = ways.reshape(len(ways), -1)
    room = np.full(size, flat.shape[1] - 1)
    shares = np.zeros((3, size), np.int64)
    for at, (card, lots) in enumerate(zip(cards, rng.random((len(cards), size)), strict=True)):
        lots *= flat[at].take(room)
        up_to_first = odds[card, 0] * flat[at + 1].take(room - width)
        to_first = lots < up_to_first
        to_second = ~to_first & (lots < up_to_first + odds[card, 1] * flat[at + 1].take(room - 1))
        shares[0] |= to_first * (1 << card)
        shares[1] |= to_second * (1 << card)
        room -= to_first * width + to_second
    shares[2] = sum(1 << card for card in cards) - shares[0] - shares[1]
    return shares


def guess(
    view: TuteView, known: Tracked, taught: Instinct, size: int, rng: np.random.Generator
) -> Tables:
    """`size` tables at this very turn, in random order."""
    if view.players == 2:
        return _guess_with_two(view, known, taught, size, rng)
    others = [seat for seat in range(view.players) if seat != known.seat]
    odds = np.zeros((40, 3))
    for holder, seat in enumerate(others):
        odds[cards_in(known.possible[seat]), holder] = 1
    shares = share_out(odds, [known.room[s] for s in others], cards_in(known.hidden), size, rng)
    hands = np.repeat(np.array(known.held)[:, None], size, 1)
    hands[others] |= shares[: len(others)]
    tables, likelihood = _replay(view, known, taught, hands)
    return tables.pick(_resample(likelihood, rng))


def _replay(view: TuteView, known: Tracked, taught: Instinct, hands: Array) -> tuple[Tables, Array]:
    """Play the hand again from each deal, to see how well the deal explains the others' choices."""
    number, size = numbering(view.trump), hands.shape[1]
    for seat, name in view.played:
        hands[seat] |= 1 << number[name]
    dealt = by_suit(np.roll(hands, -view.first, 0))
    tables = Tables.dealt(dealt, np.zeros((0, size), int), view.first, known.relaxed)
    tables.shown[-1] = CARD[:, number[view.shown], None]
    likelihood, may_declare = np.ones(size), False
    for seat, action in zip(view.actors, view.actions, strict=True):
        if action not in number:
            tables.sing(np.arange(4)[:, None] == suit_number(action[-1], view.trump))
            may_declare = False
            continue
        if seat != known.seat:
            if may_declare:
                likelihood[tables.cantes().any(0)] *= _KEEPS_QUIET
            chances = softmax(instinct.preferences(taught.policy, tables))[number[action]]
            choices = np.bitwise_count(tables.legal()).sum(0)
            likelihood *= (1 - _PLAYS_OTHERWISE) * chances + _PLAYS_OTHERWISE / choices
        tables.play(np.full(size, number[action]))
        may_declare = not tables.position
    return tables, likelihood


def _guess_with_two(
    view: TuteView, known: Tracked, taught: Instinct, size: int, rng: np.random.Generator
) -> Tables:
    rival, tricks = 1 - known.seat, len(view.trick_winners)
    hands = np.repeat(np.array(known.held)[:, None], size, 1)
    stock = np.zeros((view.stock_size, size), int)
    if known.face_up is None:
        hands[rival] |= known.hidden
    else:
        hidden = cards_in(known.hidden)
        odds = np.stack((taught.kept[tricks], np.zeros(40), np.ones(40)), 1)
        own = share_out(odds, [known.room[rival], 0], hidden, size, rng)[0]
        own = own[_resample(_silence_explained(view, known, own | known.held[rival]), rng)]
        hands[rival] |= own
        cards = np.array(hidden)
        lots = rng.random((size, len(hidden))) + (own[:, None] >> cards & 1)
        stock[:-1] = cards[lots.argsort(1)[:, : len(stock) - 1]].T
        stock[-1] = known.face_up
    for card in known.trick:
        hands[rival] |= 1 << card
    order = [view.leader, 1 - view.leader]
    tables = Tables.dealt(by_suit(hands[order]), stock, view.leader, False)
    tables.sung[known.sung] = True
    for row, seat in enumerate(order):
        shown = (c for c, by in zip(view.open_cards, view.open_holders, strict=True) if by == seat)
        tables.shown[row] = by_suit([mask_of(shown, view.trump)])
        tables.lacking[row] = by_suit([known.lacking[seat]])
        tables.points[row] = view.points[seat]
    for card in known.trick:
        tables.play(np.full(size, card))
    return tables


def _silence_explained(view: TuteView, known: Tracked, hands: Array) -> Array:
    """A rival that last led without singing or swapping can only have drawn those cards since."""
    likelihood, rival = np.ones(len(hands)), 1 - known.seat
    winners = view.trick_winners
    if rival not in winners:
        return likelihood
    draws = winners[::-1].index(rival)
    number = numbering(view.trump)
    plays = [at for at, action in enumerate(view.actions) if action in number]
    lead = plays[2 * (len(winners) - draws)]
    wanted = []
    if not view.actions[lead - 1].startswith("cante"):
        wanted += [*TUTES, *(pair for suit, pair in enumerate(PAIR) if suit not in known.sung)]
    if known.face_up is not None and (swap := swap_card(known.face_up)) is not None:
        wanted.append(1 << swap)
    for cards in wanted:
        drawn_since = min(draws * (cards & known.hidden).bit_count() / 6, 1)
        likelihood[hands & cards == cards] *= max(drawn_since, _KEEPS_QUIET)
    return likelihood


def _resample(weights: Array, rng: np.random.Generator) -> Array:
    """As many indexes as there are weights, each about as often as its weight asks."""
    size, totals = len(weights), weights.cumsum()
    marks = (np.arange(size) + rng.random()) * (totals[-1] / size)
    return rng.permutation(totals.searchsorted(marks).clip(max=size - 1))
