"""Playing a batch of hands in step, and noting every choice that a network makes."""

from math import exp, log

import numpy as np

from arena_bots.truco import features as f
from arena_bots.truco import table as t
from arena_bots.truco.policy import KINDS, RAREST
from arena_bots.truco.table import MOVES, NONE, Floats, Table
from arena_bots.truco.training import sparring as s
from arena_bots.truco.training.compiling import compiled, inner
from arena_bots.truco.training.matches import deal_cards, match_chance, play
from arena_bots.truco.training.sparring import draw

# What is kept of each decision.
HAND, SIDE, ALLOWED, TAKEN, IS_RIVAL = range(5)
POLICY, CURIOUS, TRIED, BELIEVED = range(4)
# Its stakes: the side's chance in the match, what a point adds to that, how far the rival's moves
# so far are believed, the size of the bet, and how far the side's own moves are.
CHANCE, POINT, RIVALS_BELIEF, BET, OWN_BELIEF = range(5)

SENAS_SHARE = {"4p-senas": 100, "6p": 50}
_CURIOSITY, _SLIPS, _CREDENCE = 0.2, 0.01, 0.05
_DOUBT = 0.2
"""In points: how far behind the best a move can seem, and still be worth a trial."""
_IMITATIONS_NOISE = 0.03


@inner
def mark_temper(temper: int, marks: Floats) -> None:
    if temper:
        f.amount(marks, f.ALWAYS_BLUFFS if temper > 0 else f.NEVER_BLUFFS, 1.0)


@inner
def mark_hidden(row: Table, marks: Floats, at: int) -> int:
    """What only the critic is told: the rival's style and everybody's cards."""
    seat, players, is_open = row[t.TO_ACT], row[t.PLAYERS], t.envido_is_open(row)
    at = f.amount(marks, at, 1.0 if seat % 2 == row[s.OWN_SIDE] else -1.0)
    at = f.one_of(marks, at, row[s.STYLE], s.STYLES)
    at = f.amount(marks, at, row[s.TEMPER] if row[s.STYLE] == s.FIXED else 0.0)
    for trait in (s.BOLDNESS, s.TRUST, s.BLUFFING):
        at = f.amount(marks, at, row[trait] / 50 - 1 if row[s.STYLE] >= s.THRESHOLDS else 0.0)
    evens = odds = best = 0
    for other in range(players):
        hand = s.packed_hand(row, other) << 12 * (other >> 1)
        evens, odds = (evens, odds | hand) if other & 1 else (evens | hand, odds)
        best = other if row[t.COUNT + other] > row[t.COUNT + best] else best
    at = f.one_of(marks, at, int(best % 2 == seat % 2) if is_open else NONE, 2)
    for step in range(1, max(4, players)):
        other = (seat + step) % players
        left = row[t.LEFT + other] if step < players else 0
        at = f.one_of(marks, at, row[t.COUNT + other] if is_open and step < players else NONE, 34)
        for rank in range(3):
            card = row[t.HELD + 3 * other + left - 1 - rank] if rank < left else NONE
            at = f.one_of(marks, at, f.level_of(card), t.LEVELS)
    for slot in range(3):
        result = NONE
        if slot < row[t.LEFT + row[t.TURN]]:
            wins = s.play_out(row, evens, odds, slot) == seat % 2
            result = 2 * int(row[t.TURN] == seat) + int(wins)
        at = f.one_of(marks, at, result, 4)
    return at


def input_counts(kind: str) -> tuple[int, int]:
    """Those of the policy, and those of the critic."""
    row, marks = np.zeros(s.ROW_WIDTH, np.int64), np.zeros((f.MAX_MARKS, 2), np.float32)
    t.clear(row, KINDS[kind], 0)
    row[t.NEED], row[t.NEED + 1], row[t.WITH_SENAS], row[s.LUCK] = 1, 1, kind in SENAS_SHARE, 1
    deal_cards(row)
    inputs = f.mark_view(row, marks)
    return inputs, mark_hidden(row, marks, inputs)


@compiled
def advance(
    rows: Table,
    marks: Floats,
    notes: Table,
    rival_marks: Floats,
    rival_notes: Table,
    stakes: Floats,
    beliefs: Floats,
    chances: Floats,
    worths: Floats,
    at: int,
) -> tuple[int, int]:
    """Play each hand up to a network's next choice.

    The learner's are noted from `at` on, and the fixed rival's from 0. Returns where each ends.
    """
    asked = 0
    for hand in range(len(rows)):
        row = rows[hand]
        while row[t.TO_ACT] != NONE:
            side, moves = row[t.TO_ACT] % 2, t.sensible_moves(row)
            is_rival = side != row[s.OWN_SIDE]
            if is_rival and row[s.STYLE] >= s.THRESHOLDS:
                play(row, s.sparring_move(row, row[s.STYLE]))
            elif not is_rival and row[s.BAIT_HANDS] > 0:
                play(row, s.sparring_move(row, row[s.BAIT]))
            elif moves & moves - 1 == 0:
                play(row, round(log(moves) / log(2)))
            elif is_rival and row[s.STYLE] != s.NEMESIS:
                f.mark_view(row, rival_marks[asked])
                if row[s.STYLE] == s.FIXED:
                    mark_temper(row[s.TEMPER], rival_marks[asked])
                rival_notes[asked, HAND] = hand
                rival_notes[asked, ALLOWED] = moves & ~t.wrong_cards(row)
                asked += 1
                break
            else:
                mark_hidden(row, marks[at], f.mark_view(row, marks[at]))
                notes[at, IS_RIVAL] = is_rival
                notes[at, HAND], notes[at, SIDE], notes[at, ALLOWED] = hand, side, moves
                stakes[at, CHANCE] = match_chance(row, chances, side, 0)
                stakes[at, POINT] = worths[row[t.NEED], row[t.NEED + 1]]
                stakes[at, RIVALS_BELIEF] = beliefs[hand, 1 - side]
                stakes[at, BET] = 1 if row[t.CALL] == NONE else max(t.accepted_worth(row) / 2, 1)
                stakes[at, OWN_BELIEF] = beliefs[hand, side]
                at += 1
                break
    return at, asked


@inner
def weigh(logits: Floats, moves: int, rarest: float, odds: Floats) -> None:
    highest, total = -1e9, 0.0
    for move in range(MOVES):
        if moves >> move & 1:
            highest = max(highest, logits[move])
    for move in range(MOVES):
        weight = exp(max(logits[move] - highest, -30)) if moves >> move & 1 else 0.0
        odds[move] = weight if weight >= rarest else 0.0
        total += odds[move]
    for move in range(MOVES):
        odds[move] /= total


@inner
def drawn_move(row: Table, odds: Floats) -> int:
    luck, taken = draw(row), NONE
    for move in range(MOVES):
        if odds[move] > 0 and luck >= 0:
            luck, taken = luck - odds[move], move
    return taken


@compiled
def choose(
    rows: Table,
    notes: Table,
    stakes: Floats,
    outputs: Floats,
    odds: Floats,
    beliefs: Floats,
) -> None:
    """Draw each noted move, and keep the odds that it was drawn by.

    A curious player tries any move that seems nearly as good as the best, however rare it is in the
    policy, and now and then it slips into any at all. The other side believes only a share of the
    trials and none of the slips, or it would learn that every rare call is a bluff.
    """
    for at in range(len(notes)):
        row, moves, choices = rows[notes[at, HAND]], notes[at, ALLOWED], 0
        policy, curious, tried = odds[at, POLICY], odds[at, CURIOUS], odds[at, TRIED]
        believed = odds[at, BELIEVED]
        weigh(outputs[at], moves, 0.0, policy)
        for move in range(MOVES):
            curious[move] = outputs[at, MOVES + move] / (_DOUBT * stakes[at, BET])
            choices += moves >> move & 1
        weigh(curious, moves, 0.0, curious)
        for move in range(MOVES):
            curious[move] = (1 - _CURIOSITY) * policy[move] + _CURIOSITY * curious[move]
            tried[move] = (1 - _SLIPS) * curious[move] + _SLIPS * (moves >> move & 1) / choices
            believed[move] = (1 - _CREDENCE) * policy[move] + _CREDENCE * curious[move]
        taken = notes[at, TAKEN] = drawn_move(row, tried)
        beliefs[notes[at, HAND], notes[at, SIDE]] *= believed[taken] / tried[taken]
        play(row, taken)


@compiled
def choose_in_earnest(rows: Table, notes: Table, outputs: Floats) -> None:
    """Draw each noted move as `hard` does. The outputs are spent."""
    for at in range(len(notes)):
        row = rows[notes[at, HAND]]
        is_imitation = row[s.STYLE] == s.FIXED and row[t.TO_ACT] % 2 != row[s.OWN_SIDE]
        rarest = _IMITATIONS_NOISE if is_imitation else RAREST
        weigh(outputs[at], notes[at, ALLOWED], rarest, outputs[at])
        play(row, drawn_move(row, outputs[at]))
