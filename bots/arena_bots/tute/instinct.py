"""What self-play has taught: which card to play without searching, and who is winning.

The policy sees only what the seat to play may know, so a simulated player never peeks. The judge
sees every hand, though not the order of the stock.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from arena_bots.tute.network import Inputs, Network, softmax
from arena_bots.tute.tables import CARD, PAIR, SWAP_BIT, TUTE_POINTS, Array, Tables

_STRENGTHS = np.arange(10, dtype=np.int16)[:, None, None]
_IS_TRUMP = np.array([[1], [0], [0], [0]], np.int16)
_SOFTNESS = 10
"""In points. A win counts for a little more when it is wide, which makes results less noisy."""


class Instinct(NamedTuple):
    policy: Network
    judge: Network
    kept: Array
    """With two players, by tricks played and card: the odds that a hidden card is in the rival's
    hand rather than in the stock, up to a factor. Players keep good cards."""


def path_for(players: int) -> Path:
    return Path(__file__).with_name(f"instinct-{players}p.npz")


@cache
def instinct_for(players: int) -> Instinct:
    with np.load(path_for(players)) as saved:
        policy, judge = (
            Network(*(saved[f"{name}_{layer}"] for layer in Network._fields))
            for name in ("policy", "judge")
        )
        return Instinct(policy, judge, saved["kept"])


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
    points = tables.points
    return [
        np.tanh((points[row] - points[(row + step) % tables.players]) * np.float32(0.02))
        for step in range(1, tables.sides)
    ]


def _face_up_facts(tables: Tables, hands: Array) -> list[Array]:
    if not len(tables.stock):
        return [np.zeros(1)] * (1 + len(hands)) * (tables.players == 2)
    face_up = tables.stock[-1]
    return [face_up * np.float32(0.2), *(hands[:, 0] & SWAP_BIT.take(face_up) != 0)]


def policy_inputs(tables: Tables) -> Inputs:
    row, players = tables.position, tables.players
    hand = tables.hands[row]
    out = tables.unplayed & ~hand
    if len(tables.stock):
        out &= ~CARD.take(tables.stock[-1], 1)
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
    """For tables at a lead."""
    hands = tables.hands
    sets = [*hands, tables.unplayed ^ hands[0] ^ hands[1]] if tables.players == 2 else [*hands]
    facts = [*_length(hands), *(hands == 0), *(hands > tables.unplayed ^ hands)]
    facts += [*((hands & PAIR == PAIR) & ~tables.sung)]
    return _inputs(tables, sets, facts, [*_leads(tables, 0), *_face_up_facts(tables, hands)])


def card_scores(output: Array, legal: Array) -> Array:
    """The policy's output by card and table, with illegal cards far below the others."""
    scores = output + (bits(legal) - 1) * np.float32(1000)
    by_card: Array = scores.transpose(1, 0, 2).reshape(40, -1)
    return by_card


def preferences(policy: Network, tables: Tables) -> Array:
    return card_scores(policy.run(policy_inputs(tables)).output, tables.legal())


def judged(output: Array, tables: Tables) -> Array:
    """The judge's output as the chances of each side, in the trick's order."""
    return softmax(output.sum(1) + tables.points[: tables.sides] * np.float32(0.04))


def result(tables: Tables) -> Array:
    """Each side's share of a finished hand, in the trick's order."""
    standing = np.minimum(tables.standing(), TUTE_POINTS)
    shares: Array = (softmax(standing / _SOFTNESS) + (standing == standing.max(0))) / 2
    return shares
