"""Truco by the trained policy. A move is one pass through a small network, whatever the clock."""

from math import exp

from arena.games import TrucoView
from arena.games.truco import STRENGTH
from arena.sdk import Advice, Option, Turn
from arena_bots.truco import table as t
from arena_bots.truco.facing import face_to_face
from arena_bots.truco.policy import RAREST, Policy, judge, kind_of, load_policy, policy_path
from arena_bots.truco.reading import habits_of, moves_of, table_of
from arena_bots.truco.trick_odds import TRUCO_CALLS, trick_chance

_CERTAIN = 1e-7


def advise(turn: Turn) -> Advice:
    return advise_with(None, turn)


def advise_with(policy: Policy | None, turn: Turn, *, is_exploiter: bool = False) -> Advice:
    """With None, by the shipped policy for this kind of hand.

    A policy is told the rivals' habits. An exploiter is told its own, as its victim sees them.
    """
    view = turn.view
    assert isinstance(view, TrucoView)
    table, moves = table_of(view), moves_of(view)
    watched = turn.seat % 2 if is_exploiter else 1 - turn.seat % 2
    table[t.SEEN :] = habits_of(watched, turn.earlier)
    policy = policy or load_policy(policy_path(kind_of(view.variant, table)))
    logits, values = (figures.tolist() for figures in judge(policy, table))
    sensible = t.sensible_moves(table)
    # A network can be careless where training seldom went, so what is certain is not left to it.
    sound = sensible & ~t.wrong_cards(table) & ~_wrong_answer(view, sensible)
    playable = [action for action, move in moves.items() if sound >> move & 1]
    highest = max(logits[moves[action]] for action in playable)
    odds = {action: exp(logits[moves[action]] - highest) for action in playable}
    odds = {action: weight for action, weight in odds.items() if weight >= RAREST}
    # The policy weighs only the first of two equally strong cards.
    worth = {STRENGTH.get(a, a): values[move] for a, move in moves.items() if sensible >> move & 1}
    total = sum(odds.values())
    return Advice(
        turn.rng.choices(list(odds), list(odds.values()))[0],
        tuple(Option(a, odds.get(a, 0) / total, worth.get(STRENGTH.get(a, a))) for a in moves),
    )


def _wrong_answer(view: TrucoView, sensible: int) -> int:
    """As a bit: refusing a hand that cannot be lost, or accepting a last trick that is lost."""
    if len(view.in_play) != 2 or view.call not in TRUCO_CALLS or not sensible >> t.NO_QUIERO & 1:
        return 0
    chance = trick_chance(face_to_face(view))
    if chance > 1 - _CERTAIN:
        return 1 << t.NO_QUIERO
    return 1 << t.QUIERO if chance < _CERTAIN and len(view.trick_winners) == 2 else 0
