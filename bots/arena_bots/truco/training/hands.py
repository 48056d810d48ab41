"""Playing a batch of hands in step, and the regret of every move that could have been made."""

from math import exp, log, sqrt

import numpy as np

from arena.games.truco.senas import TANTO_COUNT
from arena_bots.truco import features as f
from arena_bots.truco import table as t
from arena_bots.truco.policy import KINDS
from arena_bots.truco.table import MOVES, NONE, Floats, Table
from arena_bots.truco.training import sparring as s
from arena_bots.truco.training.compiling import compiled, inner
from arena_bots.truco.training.sparring import draw

# What is kept of each decision.
HAND, SIDE, ALLOWED, TAKEN = range(4)

_FLOR_SHARE = 0.2
_SENAS_SHARE = {"4p-senas": 1.0, "6p": 0.5}
_TRACE = 0.9


@inner
def deal_cards(row: Table) -> None:
    taken = flors = sides = points = 0
    for seat in range(row[t.PLAYERS]):
        low = high = total = 0
        for slot in range(3):
            card = s.draw_card(row, taken)
            taken, total = taken | 1 << card, total + card
            low, high = min(low, card) if slot else card, max(high, card)
        middle, held = total - low - high, t.HELD + 3 * seat
        row[held], row[held + 1], row[held + 2] = low, middle, high
        row[t.COUNT + seat] = t.count_of(low, middle, high)
        if row[t.WITH_SENAS]:
            row[t.TANTO + seat] = row[t.COUNT + seat] >= TANTO_COUNT
            for card in (low, middle, high):
                row[t.SIGNALLED + seat] += t.sena_bits(t.LEVEL[card])
        if row[t.WITH_FLOR] and t.SUIT[low] == t.SUIT[middle] == t.SUIT[high]:
            row[t.COUNT + seat] = 20 + t.PIPS[low] + t.PIPS[middle] + t.PIPS[high]
            row[t.HAS_FLOR + seat] = row[t.ENVIDO_OVER] = 1
            flors, sides, points = flors | 1 << seat, sides | 1 << seat % 2, points + 3
    if flors:
        t.award(row, t.declare(row, flors) if sides == 3 else sides - 1, points)


def deal(rows: Table, kind: str) -> None:
    """Give each row a score like those of real matches, and cards."""
    _deal(rows, KINDS[kind], _SENAS_SHARE.get(kind, 0.0), int(kind == "duel"))


@compiled
def _deal(rows: Table, players: int, senas_share: float, is_duel: int) -> None:
    for row in rows:
        t.clear(row, players, int(draw(row) < _FLOR_SHARE))
        row[t.WITH_SENAS], row[t.IS_DUEL] = senas_share > 0 and draw(row) < senas_share, is_duel
        target = 15 if draw(row) < (0.15 if is_duel or players == 6 else 0.5) else 30
        need = other = target
        if draw(row) > 0.05:
            need = other = 1 + int(draw(row) * target)
            other += round((draw(row) - draw(row)) * 0.6 * target)
            if not 1 <= other <= target:
                other = 1 + int(draw(row) * target)
        side = int(draw(row) < 0.5)
        row[t.NEED + side] = row[s.FIRST_NEED + side] = need
        row[t.NEED + 1 - side] = row[s.FIRST_NEED + 1 - side] = other
        row[s.OWN_SIDE] = int(draw(row) < 0.5)
        row[s.BOLDNESS], row[s.TRUST] = int(100 * draw(row)), int(100 * draw(row))
        row[s.BLUFFING] = max(0, int(35 * draw(row)) - 10)
        deal_cards(row)


@inner
def match_chance(row: Table, chances: Floats, side: int, mano: int) -> float:
    """A side's chance in the match at this score. Against a weak rival it pays to be patient."""
    chance = float(chances[row[t.WITH_FLOR], row[t.NEED + mano], row[t.NEED + 1 - mano]])
    chance = chance if side == mano else 1 - chance
    edge = s.EDGES[row[s.STYLE]] * sqrt(row[t.NEED] + row[t.NEED + 1])
    odds = exp(edge if side == row[s.OWN_SIDE] else -edge)
    return chance * odds / (chance * odds + 1 - chance)


@inner
def mark_hidden(row: Table, marks: Floats, at: int) -> int:
    """What only the critic is told: the rival's style and everybody's cards."""
    seat, players, is_open = row[t.TO_ACT], row[t.PLAYERS], t.envido_is_open(row)
    at = f.one_of(marks, at, row[s.STYLE], s.STYLES)
    for trait in (s.BOLDNESS, s.TRUST, s.BLUFFING):
        at = f.amount(marks, at, 0.0 if row[s.STYLE] == s.NEMESIS else row[trait] / 50 - 1)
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
    """Those of the policy, whose last says that it plays the nemesis, and those of the critic."""
    row, marks = np.zeros(s.ROW_WIDTH, np.int64), np.zeros((f.MAX_MARKS, 2), np.float32)
    t.clear(row, KINDS[kind], 0)
    row[t.NEED], row[t.NEED + 1], row[t.WITH_SENAS], row[s.LUCK] = 1, 1, kind in _SENAS_SHARE, 1
    deal_cards(row)
    inputs = f.mark_view(row, marks) + 1
    return inputs, mark_hidden(row, marks, inputs)


@compiled
def advance(
    rows: Table,
    marks: Floats,
    notes: Table,
    stakes: Floats,
    chances: Floats,
    worths: Floats,
    at: int,
) -> int:
    """Play each hand up to the network's next choice, and note those from `at` on."""
    for hand in range(len(rows)):
        row = rows[hand]
        while row[t.TO_ACT] != NONE:
            side, moves = row[t.TO_ACT] % 2, t.sensible_moves(row)
            is_rival = side != row[s.OWN_SIDE]
            if is_rival and row[s.STYLE] != s.NEMESIS:
                t.make_move(row, s.sparring_move(row))
            elif moves & moves - 1 == 0:
                t.make_move(row, round(log(moves) / log(2)))
            else:
                end = f.amount(marks[at], f.mark_view(row, marks[at]), 2.0 if is_rival else 0.0)
                mark_hidden(row, marks[at], end)
                notes[at, HAND], notes[at, SIDE], notes[at, ALLOWED] = hand, side, moves
                stakes[at, 0] = match_chance(row, chances, side, 0)
                stakes[at, 1] = worths[row[t.NEED], row[t.NEED + 1]]
                at += 1
                break
    return at


@compiled
def choose(rows: Table, notes: Table, outputs: Floats, policy: Floats, slips: float) -> None:
    """Draw each noted move from the policy or, with chance `slips`, from all that are allowed."""
    for at in range(len(notes)):
        row, moves = rows[notes[at, HAND]], notes[at, ALLOWED]
        highest, total = -1e9, 0.0
        for move in range(MOVES):
            if moves >> move & 1:
                highest = max(highest, outputs[at, move])
        for move in range(MOVES):
            policy[at, move] = (
                exp(max(outputs[at, move] - highest, -30)) if moves >> move & 1 else 0
            )
            total += policy[at, move]
        luck, taken = draw(row), NONE
        for move in range(MOVES):
            policy[at, move] /= total
            if moves >> move & 1 and luck >= 0:
                luck, taken = luck - policy[at, move], move
        if draw(row) < slips:
            taken = s.any_move(row, moves)
        notes[at, TAKEN] = taken
        t.make_move(row, taken)


@compiled
def close(rows: Table, chances: Floats, outcomes: Floats, results: Floats) -> None:
    """Give each finished hand its worth to side 0, and count it for the table of chances."""
    for hand in range(len(rows)):
        row = rows[hand]
        results[hand] = match_chance(row, chances, 0, 1)
        if row[s.STYLE] == s.NEMESIS:
            before = outcomes[row[t.WITH_FLOR], row[s.FIRST_NEED], row[s.FIRST_NEED + 1]]
            before[row[t.NEED], row[t.NEED + 1]] += 1


@compiled
def regrets(
    rows: Table,
    notes: Table,
    stakes: Floats,
    policy: Floats,
    results: Floats,
    outputs: Floats,
    slopes: Floats,
    values: Floats,
    value_slopes: Floats,
    temperature: float,
    slips: float,
) -> None:
    """Walk each hand backwards, and say which way both networks' outputs should move.

    The critic, which sees every card, values every move; the move that was taken corrects it with
    what followed. A move's regret is its value less that of the policy, in points.
    """
    for at in range(len(notes) - 1, -1, -1):
        hand, side, moves, taken = notes[at, 0], notes[at, 1], notes[at, 2], notes[at, 3]
        base, point = stakes[at, 0], stakes[at, 1]
        result = 1 - results[hand] if side else results[hand]
        surprise = (result - base) / point - values[at, taken]
        choices = 0
        for move in range(MOVES):
            choices += moves >> move & 1
        weight = policy[at, taken] / ((1 - slips) * policy[at, taken] + slips / choices)
        expected = entropy = 0.0
        for move in range(MOVES):
            slopes[at, move] = slopes[at, MOVES + move] = value_slopes[at, move] = 0
            if moves >> move & 1:
                slopes[at, move] = values[at, move] - temperature * log(policy[at, move])
                expected += policy[at, move] * values[at, move]
                entropy += policy[at, move] * (slopes[at, move] - values[at, move])
        for move in range(MOVES):
            if moves >> move & 1:
                regret = slopes[at, move] - expected - entropy - weight * surprise
                slopes[at, move] = policy[at, move] * regret
                if rows[hand, s.STYLE] == s.NEMESIS:
                    # The coach's figures: the critic's values, as far as the seat can tell them.
                    error = values[at, move] - outputs[at, MOVES + move]
                    slopes[at, MOVES + move] = np.float32(0.01) * error
        slopes[at, taken] += weight * surprise
        value_slopes[at, taken] = surprise
        result = base + point * (expected + _TRACE * weight * surprise)
        results[hand] = 1 - result if side else result
