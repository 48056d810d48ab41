"""Yardsticks with one fixed habit each. In all else they play as `normal` does."""

from random import Random

from arena.games import TrucoView, get_variant
from arena.sdk import Turn
from arena_bots.truco import normal

_RAISES = ("envido", "real-envido", "falta-envido", "truco", "retruco", "vale-cuatro")


def always_raises(turn: Turn) -> str:
    """Makes the next call up whenever there is one, and accepts when there is none."""
    for word in (*_RAISES, "quiero"):
        if word in turn.legal_actions:
            return word
    return normal.decide(turn)


def always_accepts(turn: Turn) -> str:
    """Never turns a call down, and still calls and raises with good cards."""
    action = normal.decide(turn)
    return "quiero" if action in ("no-quiero", "paso") else action


def always_refuses(turn: Turn) -> str:
    """Turns every call down, unless that loses the match, and still makes its own."""
    view = turn.view
    assert isinstance(view, TrucoView) and view.side is not None
    if view.call is None:
        return normal.decide(turn)
    loses = view.score[1 - view.side] + view.refuse_worth >= get_variant(view.variant).target
    return "quiero" if loses else "no-quiero"


class Eager(Random):
    """`normal` bluffs when its draw is low enough."""

    def random(self) -> float:
        return 0.0


def always_bluffs(turn: Turn) -> str:
    """Bluffs wherever `normal` sometimes does."""
    assert isinstance(turn.view, TrucoView)
    return normal.choose(turn.view, Eager())


def never_bluffs(turn: Turn) -> str:
    assert isinstance(turn.view, TrucoView)
    return normal.choose(turn.view, turn.rng, bluffs=False)
