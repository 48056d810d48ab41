"""From the choices that `hands` noted, to which way each output of a network should move."""

from math import log, sqrt

from arena_bots.truco.table import MOVES, Floats, Table
from arena_bots.truco.training import hands as h
from arena_bots.truco.training import sparring as s
from arena_bots.truco.training.compiling import compiled

_DORMANT, _WAKING = 10.0, 0.1
_TRACE = 0.9
_STEADYING = 0.5
"""In points for each unit of logit: the pull of the policy towards its own recent play."""
_COACHS_SHARE = 0.025
_USUAL_WORTH = 0.06


@compiled
def regrets(
    rows: Table,
    notes: Table,
    stakes: Floats,
    odds: Floats,
    results: Floats,
    outputs: Floats,
    drifts: Floats,
    slopes: Floats,
    values: Floats,
    value_slopes: Floats,
    temperature: float,
) -> None:
    """Walk each hand backwards, and say which way both networks' outputs should move.

    The critic, which sees every card, values every move; the move that was taken corrects it with
    what followed. A move's regret is its value less that of the others, in points. `results` has a
    hand's worth to each side, which counts on its own policy and on what it believes of the other.

    Two players who climb against each other go round in circles: one bluffs more, the other calls
    more, the first bluffs less. So a logit is pulled back by as much as it `drifts` from its
    recent figure, which damps the circles and leaves their centre where it is.
    """
    for at in range(len(notes) - 1, -1, -1):
        hand, side = notes[at, h.HAND], notes[at, h.SIDE]
        moves, taken = notes[at, h.ALLOWED], notes[at, h.TAKEN]
        policy, curious, tried = odds[at, h.POLICY], odds[at, h.CURIOUS], odds[at, h.TRIED]
        believed, base, point = odds[at, h.BELIEVED], stakes[at, h.CHANCE], stakes[at, h.POINT]
        matters = stakes[at, h.RIVALS_BELIEF] * sqrt(point / _USUAL_WORTH)
        surprise = (results[hand, side] - base) / point - values[at, taken]
        rivals_surprise = (1 - results[hand, 1 - side] - base) / point - values[at, taken]
        expected = _TRACE * policy[taken] / tried[taken] * surprise
        feared = _TRACE * believed[taken] / tried[taken] * rivals_surprise
        usual = 0.0
        for move in range(MOVES):
            slopes[at, move] = slopes[at, MOVES + move] = 0
            if moves >> move & 1:
                # A poor move is kept from sinking so low that it could not come back.
                rarity = -log(policy[move])
                lift = temperature * rarity + _WAKING * max(rarity - _DORMANT, 0)
                lift -= _STEADYING * drifts[at, move]
                # The more is at stake, the more mixing it takes to steady the play.
                slopes[at, move] = values[at, move] + stakes[at, h.BET] * lift
                slopes[at, move] += surprise / tried[taken] if move == taken else 0
                expected += policy[move] * values[at, move]
                feared += believed[move] * values[at, move]
                usual += curious[move] * slopes[at, move]
        for move in range(MOVES):
            slopes[at, move] = matters * curious[move] * (slopes[at, move] - usual)
            if moves >> move & 1 and rows[hand, s.STYLE] in (s.NEMESIS, s.VICTIM):
                # The figures for curiosity and the coach: the critic's, as the seat can tell them.
                error = values[at, move] - outputs[at, MOVES + move]
                slopes[at, MOVES + move] = _COACHS_SHARE * stakes[at, h.RIVALS_BELIEF] * error
        value_slopes[at, taken] = surprise
        results[hand, side] = base + point * expected
        results[hand, 1 - side] = 1 - base - point * feared


@compiled
def lessons(
    notes: Table, stakes: Floats, odds: Floats, taught: Floats, outputs: Floats, slopes: Floats
) -> None:
    """Which way a pupil's outputs should move to play as it is `taught`. They are spent.

    A choice counts as often as the teacher's own earlier moves would lead to it, so a pupil of
    several teachers learns to play like one of them drawn at random for each hand.
    """
    for at in range(len(notes)):
        moves, point = notes[at, h.ALLOWED], stakes[at, h.POINT]
        matters = stakes[at, h.OWN_BELIEF] * stakes[at, h.BET] * sqrt(point / _USUAL_WORTH)
        h.weigh(outputs[at], moves, 0.0, outputs[at])
        for move in range(MOVES):
            slopes[at, move] = matters * (odds[at, h.POLICY, move] - outputs[at, move])
            error = taught[at, MOVES + move] - outputs[at, MOVES + move]
            slopes[at, MOVES + move] = _COACHS_SHARE * error * (moves >> move & 1)
