"""What self-play has taught: which card to play without searching, and who is winning.

The policy sees only what the seat to play may know, so a simulated player never peeks. The judge
sees every hand, though not the order of the stock.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from arena_bots.tute.network import Inputs, Network, softmax
from arena_bots.tute.tables import CARD, PAIR, SWAP_BIT, TUTE_POINTS, WORTH, Array, Tables

_NETWORKS = ("policy", "judge", "club")
_STRENGTHS = np.arange(10, dtype=np.int16)[:, None, None]
_IS_TRUMP = np.array([[1], [0], [0], [0]], np.int16)
_HOLDING_WORTH = ((np.arange(1024)[:, None] >> np.arange(10) & 1) @ WORTH[:10]).astype(np.float32)
_SOFTNESS = 10
"""In points. A win counts for a little more when it is wide, which makes results less noisy."""


class Instinct(NamedTuple):
    policy: Network
    judge: Network
    club: Network
    """Like the policy, but for the card that a club player would choose."""
    kept: Array
    """With two players, by tricks played and card: the odds that a hidden card is in the rival's
    hand rather than in the stock, up to a factor. Players keep good cards."""


def path_for(players: int) -> Path:
    return Path(__file__).with_name(f"instinct-{players}p.npz")


def load(path: Path) -> Instinct:
    with np.load(path) as saved:
        policy, judge, club = (
            Network(*(saved[f"{name}_{layer}"] for layer in Network._fields)) for name in _NETWORKS
        )
        return Instinct(policy, judge, club, saved["kept"])


def save(taught: Instinct, path: Path) -> None:
    arrays = {"kept": taught.kept}
    for name in _NETWORKS:
        layers = getattr(taught, name)._asdict()
        arrays |= {f"{name}_{layer}": weights for layer, weights in layers.items()}
    with path.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)


@cache
def instinct_for(players: int) -> Instinct:
    return load(path_for(players))


def bits(cards: Array) -> Array:
    """A set of cards as ones and zeros, by strength, suit and table."""
    spread: Array = cards >> _STRENGTHS & 1
    return spread


def _inputs(tables: Tables, sets: list[Array], facts: list[Array], whole: list[Array]) -> Inputs:
    suits = np.empty((10 * len(sets) + len(facts) + 3, 4, tables.size), np.float32)
    for at, cards in enumerate(sets):
        suits[10 * at : 10 * at + 10] = bits(cards)
    for at, fact in enumerate((*facts, tables.sung, _IS_TRUMP, 1 - _IS_TRUMP), 10 * len(sets)):
        suits[at] = fact
    stock, left = len(tables.stock), tables.tricks_left
    moment = (1, left / 10, 1 / left, stock / 12, stock > 0, stock == 2, tables.position == 0)
    overall = np.empty((len(moment) + len(whole) + 1, tables.size), np.float32)
    overall[: len(moment)] = np.array(moment)[:, None]
    for at, fact in enumerate((*whole, tables.relaxed), len(moment)):
        overall[at] = fact
    return Inputs(suits, overall)


def _length(cards: Array) -> Array:
    length: Array = np.bitwise_count(cards) * np.float32(0.4)
    return length


def _leads(tables: Tables, row: int) -> list[Array]:
    """How far ahead of each other side a row is: in points, and against what is left to win."""
    points, left = tables.points, _HOLDING_WORTH.take(tables.unplayed).sum(0) + np.float32(15)
    rivals = [(row + step) % tables.players for step in range(1, tables.sides)]
    leads = [(points[row] - points[rival]).astype(np.float32) for rival in rivals]
    return [np.tanh(part) for lead in leads for part in (lead * 0.02, 2 * lead / left)]


def _face_up_facts(tables: Tables, hands: Array) -> list[Array]:
    if not len(tables.stock):
        return [np.zeros(1)] * (2 + len(hands)) * (tables.players == 2)
    face_up = tables.stock[-1]
    swaps = hands[:, 0] & SWAP_BIT.take(face_up) != 0
    return [face_up * np.float32(0.2), WORTH.take(face_up) * np.float32(0.15), *swaps]


def _hidden(tables: Tables, cards: Array) -> Array:
    return cards & ~CARD.take(tables.stock[-1], 1) if len(tables.stock) else cards


def policy_inputs(tables: Tables) -> Inputs:
    row, players = tables.position, tables.players
    hand = tables.hands[row]
    out = _hidden(tables, tables.unplayed & ~hand)
    following = row > 0
    beaters = tables.beaters * following
    facts = [_length(hand), _length(out), hand > out, (hand & PAIR == PAIR) & ~tables.sung]
    facts += [(tables.led != 0) & following, hand & beaters != 0]
    unshown = out & ~np.bitwise_or.reduce(tables.shown)
    for step in range(1, players):
        other = (row + step) % players
        shown = tables.shown[other] & out
        possible = unshown & ~tables.lacking[other] | shown
        facts += [possible == 0, shown != 0]
        if players > 2:
            facts += [possible > hand, possible & beaters != 0]
    whole = [*_leads(tables, row), *_face_up_facts(tables, hand[None])]
    whole += [tables.at_stake * np.float32(0.15 * following), np.array(row == players - 1)]
    if players > 2:
        whole += [np.array(row == 1), (tables.taker == row - 2) & following]
    return _inputs(tables, [hand, out, beaters], facts, whole)


def judge_inputs(tables: Tables) -> Inputs:
    """For tables at which a trick has just been taken, before the luck of the draw."""
    hands = tables.hands
    sets = [*hands]
    if tables.players == 2:
        sets.append(_hidden(tables, tables.unplayed ^ hands[0] ^ hands[1]))
    facts = [*_length(hands), *(hands == 0), *(hands > tables.unplayed ^ hands)]
    facts += [*((hands & PAIR == PAIR) & ~tables.sung)]
    whole = [*_leads(tables, 0), *_face_up_facts(tables, hands)]
    whole += [*(tables.style[: tables.sides] > 0)]
    whole += [*(np.bitwise_and.reduce(hands, 1) & PAIR != 0)]
    return _inputs(tables, sets, facts, whole)


def card_scores(output: Array, legal: Array) -> Array:
    """The policy's output by card and table, with illegal cards far below the others."""
    scores = output + (bits(legal) - 1) * np.float32(1000)
    by_card: Array = scores.transpose(1, 0, 2).reshape(40, -1)
    return by_card


def preferences(policy: Network, tables: Tables) -> Array:
    return card_scores(policy.outputs(policy_inputs(tables)), tables.legal())


def foreseen(
    taught: Instinct, tables: Tables, legal: Array, asked: Array | np.bool_ = np.True_
) -> tuple[Array, Array]:
    """Of the `asked` tables, those with a choice of card, and their scores in the seat's style."""
    free, club = asked & (np.bitwise_count(legal).sum(0) > 1), tables.style[tables.position] > 0
    groups = np.flatnonzero(free & ~club), np.flatnonzero(free & club)
    choosing = np.concatenate(groups)
    if not len(choosing):
        return choosing, np.zeros((40, 0), np.float32)
    inputs, first = policy_inputs(tables.pick(choosing)), len(groups[0])
    outputs = [
        network.outputs(Inputs(inputs.suits[..., part], inputs.whole[..., part]))
        for network, part in ((taught.policy, slice(first)), (taught.club, slice(first, None)))
        if len(choosing[part])
    ]
    return choosing, card_scores(np.concatenate(outputs, -1), legal[:, choosing])


def judged(output: Array, tables: Tables) -> Array:
    """The judge's output as the chances of each side, in the trick's order."""
    sides = tables.sides
    return softmax(output[:sides].sum(1) + tables.points[:sides] * np.float32(0.04))


def result(tables: Tables) -> Array:
    """Each side's share of a finished hand, in the trick's order."""
    standing = np.minimum(tables.standing(), TUTE_POINTS)
    shares: Array = (softmax(standing / _SOFTNESS) + (standing == standing.max(0))) / 2
    return shares
