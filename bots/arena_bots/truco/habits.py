"""What one side's earlier hands showed of its habits, from what the whole table saw.

Like `table`, this is compiled for training. A tally has two numbers for each habit: the occasions
that the side had, and how many of them it took.
"""

import numpy as np

from arena.games.truco import STRENGTH
from arena_bots.truco import table as t
from arena_bots.truco.table import NONE, Table

DEALT, OPENS_ENVIDO, OPENS_HIGH, REFUSES_ENVIDO, RAISES_ENVIDO, BLUFFS_ENVIDO = range(6)
CALLS_EARLY, CALLS_LATE, REFUSES_TRUCO, RAISES_TRUCO, BLUFFS_TRUCO = range(6, t.HABITS)

_USUAL = np.array([0.0, 0.35, 0.2, 0.45, 0.15, 0.25, 0.15, 0.35, 0.4, 0.15, 0.2])
_ONCE = 256
# A rival starts with this many occasions of the usual play to its name.
_DOUBT = 3 * _ONCE
_FADING = 16
_POOR_COUNT, _MIDDLING_COUNT = 23, 26
_POOR_CARD = STRENGTH["12o"]


def leaning(tally: Table, habit: int) -> float:
    """How much oftener than usual the side does this, from -1 to 1. It is 0 with no evidence."""
    occasions, taken = tally[2 * habit], tally[2 * habit + 1]
    return float((taken - _USUAL[habit] * occasions) / (occasions + _DOUBT))


def fade(tally: Table) -> None:
    """Each hand makes the earlier ones count for less, since a rival can change."""
    for at in range(len(tally)):
        tally[at] -= tally[at] // _FADING


def note(tally: Table, habit: int, taken: bool) -> None:
    tally[2 * habit] += _ONCE
    tally[2 * habit + 1] += _ONCE * int(taken)


def note_move(tally: Table, table: Table, move: int) -> None:
    """Before the watched side makes this move."""
    call, is_envido = table[t.CALL], t.ENVIDO <= move <= t.FALTA_ENVIDO
    if call == NONE:
        if t.envido_is_open(table):
            note(tally, OPENS_ENVIDO, is_envido)
        if is_envido:
            note(tally, OPENS_HIGH, move != t.ENVIDO)
        elif table[t.STAKE] == 1:
            note(tally, CALLS_LATE if table[t.TRICK] else CALLS_EARLY, move == t.RAISE)
    elif call == t.RAISE and not is_envido and move != t.PASO:
        note(tally, REFUSES_TRUCO, move == t.NO_QUIERO)
        note(tally, RAISES_TRUCO, move == t.RAISE)
    elif call != t.RAISE and move != t.PASO:
        note(tally, REFUSES_ENVIDO, move == t.NO_QUIERO)
        note(tally, RAISES_ENVIDO, is_envido)


def first_call(table: Table, side: int, lowest: int, highest: int) -> int:
    """A side's first word from one move to another, as the table keeps it, or NONE."""
    for at in range(t.WORD, t.WORD + table[t.WORDS]):
        if table[at] % 2 == side and lowest <= table[at] // (6 * t.SEATS) + t.QUIERO <= highest:
            return int(table[at])
    return NONE


def note_hand(tally: Table, table: Table, side: int) -> None:
    """Once the hand is over: whether the side's calls were seen to be bluffs."""
    note(tally, DEALT, True)
    word = first_call(table, side, t.ENVIDO, t.FALTA_ENVIDO)
    if word != NONE:
        said, highest = table[t.SAID + word % t.SEATS], 0
        for seat in range(table[t.PLAYERS]):
            highest = max(highest, table[t.SAID + seat])
        # To say "son buenas" to a high count shows nothing.
        if said >= 0 or (said == t.SON_BUENAS and highest <= _MIDDLING_COUNT):
            note(tally, BLUFFS_ENVIDO, said <= _POOR_COUNT)
    word = first_call(table, side, t.RAISE, t.RAISE + 2)
    taker = t.hand_taker(table[t.TAKER], table[t.TAKER + 1], table[t.TAKER + 2])
    if word != NONE and taker != NONE:
        best = 0
        for trick in range(word // t.SEATS % 6 // 2, 3):
            best = max(best, table[t.PLAYED + 3 * (word % t.SEATS) + trick])
        note(tally, BLUFFS_TRUCO, taker != side and t.LEVEL[best] <= _POOR_CARD)
