"""Truco by the trained policy. A move is one pass through a small network, whatever the clock."""

from math import exp

from arena.games import TrucoView
from arena.games.truco import STRENGTH
from arena.sdk import Advice, Option, Turn
from arena_bots.truco import table as t
from arena_bots.truco.facing import face_to_face
from arena_bots.truco.policy import SHARPNESS, Policy, judge, kind_of, load_policy, policy_path
from arena_bots.truco.reading import moves_of, table_of
from arena_bots.truco.trick_odds import TRUCO_CALLS, trick_chance

# A move that the policy makes less than this often, beside its favourite, is noise.
_RAREST = 0.03
_CERTAIN = 1e-7


def advise(turn: Turn) -> Advice:
    return advise_with(None, turn)


def advise_with(policy: Policy | None, turn: Turn) -> Advice:
    """With None, by the shipped policy for this kind of hand."""
    view = turn.view
    assert isinstance(view, TrucoView)
    table, moves = table_of(view), moves_of(view)
    policy = policy or load_policy(policy_path(kind_of(table)))
    logits, values = (figures.tolist() for figures in judge(policy, table))
    sensible = t.sensible_moves(table)
    # A network can be careless where training seldom went, so what is certain is not left to it.
    sound = sensible & ~_wrong_cards(table) & ~_wrong_answer(view, sensible)
    playable = [action for action, move in moves.items() if sound >> move & 1]
    highest = max(logits[moves[action]] for action in playable)
    odds = {action: exp(SHARPNESS * (logits[moves[action]] - highest)) for action in playable}
    odds = {action: weight for action, weight in odds.items() if weight >= _RAREST}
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


def _wrong_cards(table: t.Table) -> int:
    """As bits: the weaker card, if it throws the hand away or passes up winning the match."""
    seat, side = table[t.TO_ACT], table[t.TO_ACT] % 2
    to_come = table[t.PLAYERS] - 1 - table[t.IN_TRICK]
    if table[t.CALL] != t.NONE or table[t.TRICK] != 1 or to_come > 1:
        return 0
    ours, theirs = t.top_level(table, side), t.top_level(table, 1 - side)

    def taker_after(slot: int) -> int:
        top = max(ours, t.LEVEL[table[t.HELD + 3 * seat + slot]])
        second = t.TIED if top == theirs else side if top > theirs else 1 - side
        return t.hand_taker(table[t.TAKER], second, t.NONE)

    weak, strong = taker_after(0), taker_after(1)
    wins_match = strong == side and not to_come and table[t.STAKE] >= table[t.NEED + side]
    return int(weak != strong and (weak == 1 - side or wins_match))
