"""What one side's earlier hands showed of its habits, from what the whole table saw.

Like `table`, this is compiled for training. A tally has two numbers for each habit: the occasions
that the side had, and how many more of them it took than is usual.

There are only two habits, each within bounds, so that training can meet every reputation that a
rival could earn. With more, a rival finds one that the policy has never seen, and it plays badly.
"""

from arena.games.truco import STRENGTH
from arena_bots.truco import table as t
from arena_bots.truco.table import NONE, Table

BLUFFS, FOLDS = range(t.HABITS)

# The usual share of each kind of occasion that is taken.
_OPENS_ENVIDO, _CALLS_EARLY, _CALLS_LATE, _SHOWS_BLUFF, _REFUSES = 0.5, 0.15, 0.35, 0.2, 0.6
_ONCE = 256
# A rival starts with this many occasions of the usual play to its name.
_DOUBT = 4 * _ONCE
_PLAIN_HABIT = 0.33
_FADING = 16
_POOR_COUNT, _MIDDLING_COUNT = 23, 26
_POOR_CARD = STRENGTH["12o"]


def leaning(tally: Table, habit: int) -> float:
    """How much oftener than usual the side does this, from -1 to 1. It is 0 with no evidence."""
    excess = tally[2 * habit + 1] / (tally[2 * habit] + _DOUBT)
    return float(min(max(excess / _PLAIN_HABIT, -1.0), 1.0))


def fade(tally: Table) -> None:
    """Each hand makes the earlier ones count for less, since a rival can change."""
    for at in range(len(tally)):
        tally[at] -= int(tally[at] / _FADING)


def note(tally: Table, habit: int, taken: bool, usual: float) -> None:
    tally[2 * habit] += _ONCE
    tally[2 * habit + 1] += int(_ONCE * (int(taken) - usual))


def note_move(tally: Table, table: Table, move: int) -> None:
    """Before the watched side makes this move. Good cards are rare, so many calls mean bluffs."""
    call, is_envido = table[t.CALL], t.ENVIDO <= move <= t.FALTA_ENVIDO
    if call == NONE:
        if t.envido_is_open(table):
            note(tally, BLUFFS, is_envido, _OPENS_ENVIDO)
        if not is_envido and table[t.STAKE] == 1:
            note(tally, BLUFFS, move == t.RAISE, _CALLS_LATE if table[t.TRICK] else _CALLS_EARLY)
    elif move != t.PASO and not (call == t.RAISE and is_envido):
        note(tally, FOLDS, move == t.NO_QUIERO, _REFUSES)


def first_call(table: Table, side: int, lowest: int, highest: int) -> int:
    """A side's first word from one move to another, as the table keeps it, or NONE."""
    for at in range(t.WORD, t.WORD + table[t.WORDS]):
        if table[at] % 2 == side and lowest <= table[at] // (6 * t.SEATS) + t.QUIERO <= highest:
            return int(table[at])
    return NONE


def note_hand(tally: Table, table: Table, side: int) -> None:
    """Once the hand is over: whether the side's calls were seen to be bluffs."""
    word = first_call(table, side, t.ENVIDO, t.FALTA_ENVIDO)
    if word != NONE:
        said, highest = table[t.SAID + word % t.SEATS], 0
        for seat in range(table[t.PLAYERS]):
            highest = max(highest, table[t.SAID + seat])
        # To say "son buenas" to a high count shows nothing.
        if said >= 0 or (said == t.SON_BUENAS and highest <= _MIDDLING_COUNT):
            note(tally, BLUFFS, said <= _POOR_COUNT, _SHOWS_BLUFF)
    word = first_call(table, side, t.RAISE, t.RAISE + 2)
    taker = t.hand_taker(table[t.TAKER], table[t.TAKER + 1], table[t.TAKER + 2])
    if word != NONE and taker != NONE:
        best = 0
        for trick in range(word // t.SEATS % 6 // 2, 3):
            best = max(best, table[t.PLAYED + 3 * (word % t.SEATS) + trick])
        note(tally, BLUFFS, taker != side and t.LEVEL[best] <= _POOR_CARD, _SHOWS_BLUFF)
