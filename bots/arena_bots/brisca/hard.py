"""Brisca by simulation: play every card out in the same guessed deals, and solve the endings."""

from collections import Counter

import numpy as np

from arena.games import BriscaView, sample_state
from arena.sdk import Advice, Option, Turn
from arena_bots.brisca import normal
from arena_bots.brisca.endings import solve
from arena_bots.brisca.playouts import Array, Worlds, guess, play_out

_WORLDS, _LATE_WORLDS = 600, 200
_FULL_EFFORT_MS, _LEAST_EFFORT_MS = 300, 60
_BLUR = 0.25
"""For each card in the stock, by how many points a playout's margin is taken to be unsure."""
_TIE_BREAK = 1e-5
"""The chance of winning that a point is worth, so that a hand that is decided is still played."""


def advise(turn: Turn) -> Advice:
    view, actions = turn.view, turn.legal_actions
    assert isinstance(view, BriscaView)
    values: dict[str, float] = {}
    if len(actions) == 1 or turn.time_left_ms < _LEAST_EFFORT_MS:
        choice = normal.decide(turn)
    else:
        seed, effort = turn.rng.getrandbits(64), min(turn.time_left_ms / _FULL_EFFORT_MS, 1)
        chances, merits = _weigh(view, seed, effort)
        values = dict(zip(view.cards, chances.tolist(), strict=True))
        choice = view.cards[merits.argmax()]
        if "cambio" in actions:
            state = sample_state(view, turn.rng)
            state.apply(choice := "cambio")
            swapped = state.view(view.seat)
            assert isinstance(swapped, BriscaView)
            values[choice] = float(_weigh(swapped, seed, effort)[0].max())
    return Advice(choice, tuple(Option(a, float(a == choice), values.get(a)) for a in actions))


def _weigh(view: BriscaView, seed: int, effort: float) -> tuple[Array, Array]:
    """For each card, the chance of winning the hand, and what it is chosen by."""
    assert view.side is not None
    count = int((_WORLDS if view.stock_size else _LATE_WORLDS) * effort)
    worlds = guess(view, count, np.random.default_rng(seed))
    points = play_out(view, worlds)
    own, rivals = points[..., view.side], np.delete(points, view.side, 2).max(2)
    blur = _BLUR * view.stock_size + 1e-3
    played = (0.5 + np.tanh((own - rivals) / blur / 2) / 2).mean(1)
    if max(view.points) > 60:
        played[:] = view.points[view.side] > 60
    chances = played
    if not view.stock_size:
        # Two players can each work out the other's cards. More cannot, and so they also err.
        solved = _solved(view, worlds)
        chances = solved if view.players == 2 else (solved + played) / 2
    return chances, chances + played / 100 + own.mean(1) * _TIE_BREAK


def _solved(view: BriscaView, worlds: Worlds) -> Array:
    """The hidden cards can lie in twenty ways at most."""
    ways = Counter(tuple(map(tuple, hands)) for hands in np.sort(worlds.hands).tolist())
    solved: Array = np.average([solve(view, hands) for hands in ways], 0, [*ways.values()])
    return solved
