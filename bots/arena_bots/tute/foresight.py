"""What an action leads to in guessed deals, with every seat playing in its own style."""

import numpy as np

from arena.games import SUITS, TuteView
from arena_bots.tute import instinct
from arena_bots.tute.instinct import Instinct
from arena_bots.tute.masks import numbering, suit_number
from arena_bots.tute.network import softmax
from arena_bots.tute.tables import Array, Tables, only_card

_HORIZONS: dict[int, tuple[int, ...]] = {2: (2, 3), 3: (2, 4), 4: (2, 4)}
"""The judge is asked after each of so many tricks, and its mean verdict stands for the hand."""
_LINES = 192
"""How many lines of an ending are followed past each trick."""
_UNLIKELY = 0.04
"""In an ending, a rival's card with less chance than this is not followed."""


def simulate(view: TuteView, actions: list[str], guessed: Tables, taught: Instinct) -> Array:
    """Our chance of winning the hand, by action and world."""
    assert view.seat is not None
    number, size = numbering(view.trump), guessed.size
    tables = guessed.pick(np.tile(np.arange(size), len(actions)))
    cards = np.repeat([number.get(action, -1) for action in actions], size)
    if cards.min() < 0:
        _say(view, tables, np.repeat(actions, size))
        cards = np.where(cards < 0, _likeliest(tables, taught), cards)
    tables.play(cards)
    if view.players == 2 and view.stock_size <= 2:
        while tables.position and view.stock_size:
            tables.play(_likeliest(tables, taught))
        if not tables.position:
            tables.prepare_lead()
        chances = _ending(tables, view.seat, taught, np.ones(tables.size))
    else:
        verdicts = []
        for horizon in _HORIZONS[view.players]:
            # The last tricks are cheap to play, and the judge is no match for playing them.
            stop = guessed.tricks_left - horizon
            _play_on(tables, taught, stop if stop > 2 else 0)
            verdicts.append(_standing(tables, view.seat, taught))
        chances = np.mean(verdicts, 0)
    return chances.reshape(len(actions), size)


def _likeliest(tables: Tables, taught: Instinct) -> Array:
    legal = tables.legal()
    cards = only_card(legal)
    if tables.tricks_left > 1:
        choosing, scores = instinct.foreseen(taught, tables, legal)
        cards[choosing] = scores.argmax(0)
    return cards


def _play_on(tables: Tables, taught: Instinct, tricks_left: int) -> None:
    while tables.tricks_left > tricks_left:
        if not tables.position:
            tables.prepare_lead()
        tables.play(_likeliest(tables, taught))


def _standing(tables: Tables, seat: int, taught: Instinct) -> Array:
    """The seat's chance at tables where a trick has just been taken."""
    if tables.tricks_left:
        shares = instinct.judged(taught.judge.outputs(instinct.judge_inputs(tables)), tables)
    else:
        shares = tables.standing() == tables.standing().max(0)
    ours: Array = shares[tables.rows_of(seat), np.arange(tables.size)].astype(float)
    return ours


def _ending(tables: Tables, seat: int, taught: Instinct, reach: Array) -> Array:
    """With two players and no stock: the chance of our best line against the rival's likely cards.

    `reach` is how likely the rival is to let each table come about.
    """
    if not tables.tricks_left:
        return _standing(tables, seat, taught)
    legal, ours = tables.legal(), tables.rows_of(seat) == tables.position
    odds = instinct.bits(legal).transpose(1, 0, 2).reshape(40, -1).astype(np.float32)
    choosing, scores = instinct.foreseen(taught, tables, legal, ~ours)
    odds[:, choosing] = softmax(scores)
    parents, cards = np.nonzero(odds.T > _UNLIKELY)
    after, odds = tables.pick(parents), odds[cards, parents]
    after.play(cards)
    reach = reach[parents] * odds
    if after.position:
        values = _ending(after, seat, taught, reach)
    elif after.tricks_left <= 1:
        _play_on(after, taught, 0)
        values = _standing(after, seat, taught)
    else:
        values = _standing(after, seat, taught)
        doubtful = np.argsort(-reach * values * (1 - values), kind="stable")[:_LINES]
        after = after.pick(doubtful)
        after.prepare_lead()
        values[doubtful] = _ending(after, seat, taught, reach[doubtful])
    starts = parents.searchsorted(np.arange(tables.size))
    mean = np.add.reduceat(values * odds, starts) / np.add.reduceat(odds, starts)
    return np.where(ours, np.maximum.reduceat(values, starts), mean)


def _say(view: TuteView, tables: Tables, actions: Array) -> None:
    """Say each table's word, and after it any other that is still allowed."""
    speaks = ~np.isin(actions, list(numbering(view.trump)))
    tables.declare_tute(actions == "tute")
    suits = sorted(SUITS, key=lambda suit: suit_number(suit, view.trump))
    tables.sing(np.array([actions == f"cante-{suit}" for suit in suits]))
    if "cambio" in view.legal_actions:
        tables.swap(speaks)
        if not view.actions[-1].startswith("cante"):
            tables.declare(actions == "cambio")
