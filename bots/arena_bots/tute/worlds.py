"""Guessing the hidden cards: deals that fit what a seat has seen, weighed by the others' play.

Each deal also takes the rivals to be of one style, so their play tells which they are nearer to.
"""

from typing import NamedTuple

import numpy as np

from arena.games import TuteView
from arena_bots.tute import instinct
from arena_bots.tute.instinct import Instinct
from arena_bots.tute.masks import PAIR, SWAP_CARD, TUTES, cards_in, numbering, suit_number
from arena_bots.tute.network import softmax
from arena_bots.tute.tables import CARD, Array, Tables, by_suit
from arena_bots.tute.tracking import Tracked
from arena_bots.tute.turning_back import Moment

_CANDIDATES = {2: 2, 3: 6, 4: 7}
"""At most, so many deals are weighed for each that is wanted."""
_OF_THE_CLUB = 0.75
"""Before they have played, the chance that rivals are more like a club player than like us."""
_SURENESS = np.array([0.5, 1], np.float32)
"""By style. A strong player looks further than the policy, so strays from it more."""
_PLAYS_OTHERWISE = 0.1
"""How often a player is taken to play any legal card, for reasons that we do not share."""
_KEEPS_QUIET = 0.03
"""How often a player is taken to pass up a cante, a tute or a swap."""
_TELLING_TRICKS = 3
"""With a stock, older play says little, since the rival has drawn so much since."""


class Worlds(NamedTuple):
    """Tables at this very turn, the likeliest first."""

    tables: Tables
    weights: Array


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
) -> Worlds:
    """At most `size` worlds: fewer when the same ones come up again."""
    if view.players > 2:
        return _guess_hands(view, known, taught, size, rng)
    if known.face_up is not None:
        return _guess_hand_and_stock(view, known, taught, size, rng)
    hands, no_stock = np.array([sum(known.held) - known.hand | known.hidden]), np.zeros((0, 1), int)
    return Worlds(Moment.now(view, known, hands).tables(np.ones(1, bool), no_stock), np.ones(1))


def _explained(taught: Instinct, tables: Tables, card: int) -> Array:
    """How likely the seat to play was to choose `card`."""
    legal, likelihood = tables.legal(), np.ones(tables.size)
    choosing, scores = instinct.foreseen(taught, tables, legal)
    chances = softmax(scores * _SURENESS[tables.style[tables.position, choosing]])[card]
    choices = np.bitwise_count(legal).sum(0)[choosing]
    likelihood[choosing] = (1 - _PLAYS_OTHERWISE) * chances + _PLAYS_OTHERWISE / choices
    return likelihood


def _guess_hands(
    view: TuteView, known: Tracked, taught: Instinct, size: int, rng: np.random.Generator
) -> Worlds:
    others = [seat for seat in range(view.players) if seat != known.seat]
    # The more play there is to explain, the fewer deals explain it.
    odds, many = np.zeros((40, 3)), size * min(1 + len(view.played) // 2, _CANDIDATES[view.players])
    for holder, seat in enumerate(others):
        odds[cards_in(known.possible[seat]), holder] = 1
    shares = share_out(odds, [known.room[s] for s in others], cards_in(known.hidden), many, rng)
    club = rng.random(many) < _OF_THE_CLUB
    distinct, repeats = _distinct(2 * shares[0] + club, shares[1])
    hands = np.repeat(np.array(known.held)[:, None], len(distinct), 1)
    hands[others] |= shares[: len(others), distinct]
    tables, weights = _replay(view, known, taught, hands, club[distinct], repeats, rng)
    chosen, weights = _thinned(weights, size, rng)
    order = np.argsort(-weights, kind="stable")
    return Worlds(tables.pick(chosen[order]), weights[order])


def _replay(
    view: TuteView,
    known: Tracked,
    taught: Instinct,
    hands: Array,
    club: Array,
    weights: Array,
    rng: np.random.Generator,
) -> Worlds:
    """Play the hand again from each deal, to see how well the deal explains the others' choices."""
    number = numbering(view.trump)
    for seat, name in view.played:
        hands[seat] |= 1 << number[name]
    dealt = by_suit(np.roll(hands, -view.first, 0))
    tables = Tables.dealt(dealt, np.zeros((0, len(club)), int), view.first, known.relaxed)
    tables.shown[-1] = CARD[:, number[view.shown], None]
    rivals = (np.arange(view.players) + view.first - known.seat) % tables.sides != 0
    tables.style[rivals] = club
    may_declare = False
    for seat, action in zip(view.actors, view.actions, strict=True):
        if action not in number:
            tables.sing(np.arange(4)[:, None] == suit_number(action[-1], view.trump))
            may_declare = False
            continue
        if seat != known.seat:
            weights = weights * _explained(taught, tables, number[action])
            if may_declare:
                weights[tables.cantes().any(0)] *= _KEEPS_QUIET
        tables.play(np.full(tables.size, number[action]))
        if may_declare := not tables.position:
            # Most deals that have become unlikely are not worth following further.
            chosen, weights = _above(weights, weights @ weights / weights.sum() / 4, rng)
            tables = tables.pick(chosen)
    return Worlds(tables, weights)


def _guess_hand_and_stock(
    view: TuteView, known: Tracked, taught: Instinct, size: int, rng: np.random.Generator
) -> Worlds:
    rival, hidden, many = 1 - known.seat, cards_in(known.hidden), size * _CANDIDATES[2]
    kept = taught.kept[len(view.trick_winners)]
    odds = np.stack((kept, np.zeros(40), np.ones(40)), 1)
    own = share_out(odds, [known.room[rival], 0], hidden, many, rng)[0]
    club = rng.random(many) < _OF_THE_CLUB
    moment = Moment.now(view, known, own | known.held[rival])
    weights = _recent_play(moment, taught, club, rng) / _product(kept, own)
    totals = weights.cumsum()
    marks = (np.arange(size) + rng.random()) * (totals[-1] / size)
    chosen, weights = rng.permutation(totals.searchsorted(marks).clip(max=many - 1)), np.ones(size)
    if view.stock_size == 2:
        distinct, weights = _distinct(own[chosen], np.zeros(size))
        chosen = chosen[distinct]
    own, cards = own[chosen], np.array(hidden)
    lots = rng.random((len(own), len(hidden))) + (own[:, None] >> cards & 1)
    stock = np.full((view.stock_size, len(own)), known.face_up)
    stock[:-1] = cards[lots.argsort(1)[:, : len(stock) - 1]].T
    now = Moment.now(view, known, own | known.held[rival])
    return Worlds(now.tables(club[chosen], stock), weights)


def _recent_play(moment: Moment, taught: Instinct, club: Array, rng: np.random.Generator) -> Array:
    """Weigh each of the rival's hands by a way in which it may have come about."""
    first = max(moment.tricks - _TELLING_TRICKS, 0)
    weights, kept = np.ones(len(club)), taught.kept[first]
    while moment.tricks > first or moment.lead is not None:
        if moment.follows_a_draw():
            # Players keep good cards, so a poor one is likelier to be the one just drawn.
            odds = _cards_of(moment.theirs & ~moment.shown) / kept[:, None]
            totals = odds.cumsum(0)
            drawn = (totals < totals[-1] * rng.uniform(1e-9, 1, len(club))).sum(0)
            weights *= totals[-1] * kept[drawn]
            moment.put_back(drawn)
        card = moment.take_back()
        if card is not None:
            weights *= _explained(taught, moment.tables(club), card)
            if moment.lead is None and moment.tricks:
                weights[_kept_quiet(moment)] *= _KEEPS_QUIET
    return weights * _product(kept, moment.theirs & ~moment.shown)


def _kept_quiet(moment: Moment) -> Array:
    """With which hands the rival, about to lead, has left something unsaid."""
    wanted = []
    if not moment.has_just_sung():
        wanted += [*TUTES, *(pair for suit, pair in enumerate(PAIR) if suit not in moment.sung)]
    if SWAP_CARD[moment.face_up] >= 0:
        wanted.append(1 << SWAP_CARD[moment.face_up])
    sets = np.array(wanted, np.int64)[:, None]
    quiet: Array = (moment.theirs & sets == sets).any(0)
    return quiet


def _cards_of(hands: Array) -> Array:
    held: Array = hands >> np.arange(40)[:, None] & 1
    return held


def _product(odds: Array, hands: Array) -> Array:
    product: Array = np.exp(np.log(odds) @ _cards_of(hands))
    return product


def _distinct(first: Array, second: Array) -> tuple[Array, Array]:
    """Where each pair of numbers first comes, in order, and how often it comes."""
    _, places, repeats = np.unique(first + 1j * second, return_index=True, return_counts=True)
    order = places.argsort()
    return places[order], repeats[order].astype(float)


def _above(weights: Array, floor: float, rng: np.random.Generator) -> tuple[Array, Array]:
    """Raise a light weight to `floor` or drop it, by a lot that leaves its mean as it was."""
    chosen = np.flatnonzero(weights >= floor * rng.random(len(weights)))
    return chosen, np.maximum(weights[chosen], floor)


def _thinned(weights: Array, size: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """As `_above`, with the floor that leaves `size` weights."""
    if len(weights) <= size:
        return np.arange(len(weights)), weights
    priorities = weights / rng.uniform(1e-9, 1, len(weights))
    floor = np.partition(priorities, -size - 1)[-size - 1]
    chosen = np.flatnonzero(priorities > floor)
    return chosen, np.maximum(weights[chosen], floor)
