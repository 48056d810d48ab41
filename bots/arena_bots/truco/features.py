"""What the seat to act knows, as the sparse input of the policy. Seats are counted from its own.

Like `table`, this is compiled for training. `marks[0, 0]` is how many rows follow, and each of
those holds an input's number and its weight. Every step takes the number of its first input and
returns that of the next step's.
"""

import numpy as np

from arena_bots.truco import table as t
from arena_bots.truco.table import LEVEL, LEVELS, NONE, Floats, Table

MAX_MARKS = 160
_BAND = np.array([0, 0, 0, 0, 1, 1, 1, 2, 3, 4, 5, 5, 6, 6])[LEVEL]
_BANDS = 7
_CARDS_ABOVE = np.array([(level < LEVEL).sum() for level in range(LEVELS)])


def amount(marks: Floats, at: int, weight: float) -> int:
    if weight != 0:
        row = int(marks[0, 0]) + 1
        marks[0, 0], marks[row, 0], marks[row, 1] = row, at, weight
    return at + 1


def one_of(marks: Floats, at: int, which: int, choices: int) -> int:
    if which >= 0:
        amount(marks, at + which, 1.0)
    return at + choices


def graded(marks: Floats, at: int, which: int, choices: int) -> int:
    """A choice that is also a size, so that what is learnt of one carries to its neighbours."""
    at = one_of(marks, at, which, choices)
    return amount(marks, at, 4 * which / choices - 2 if which >= 0 else 0.0)


def level_of(card: int) -> int:
    return NONE if card == NONE else int(LEVEL[card])


def compared(level: int, other: int) -> int:
    return 0 if other == NONE else 1 + int(level >= other) + int(level > other)


def mark_score(table: Table, marks: Floats, at: int) -> int:
    side, call = table[t.TO_ACT] % 2, table[t.CALL]
    need, rival_need = table[t.NEED + side], table[t.NEED + 1 - side]
    at = graded(marks, at, need - 1, t.MAX_NEED)
    at = graded(marks, at, rival_need - 1, t.MAX_NEED)
    at = amount(marks, at, (rival_need - need) / (need + rival_need) * 3)
    at = one_of(marks, at, 7 * min(need - 1, 6) + min(rival_need - 1, 6), 49)
    at = one_of(marks, at, table[t.WITH_FLOR] - 1, 1)
    holder = 0 if table[t.RAISER] == NONE else int(table[t.RAISER] == side)
    at = one_of(marks, at, 10 * (table[t.STAKE] - 1) + 5 * holder + max(0, call - t.PASO), 40)
    worth = table[t.STAKE] if call == NONE else t.accepted_worth(table)
    at = one_of(marks, at, 2 * int(worth >= need) + int(worth >= rival_need) - 1, 3)
    at = one_of(marks, at, table[t.PASSED] - 1, 1)
    return one_of(marks, at, 0 if table[t.WAITING_CALLER] != NONE else NONE, 1)


def unseen_above(table: Table, level: int) -> int:
    if level == NONE:
        return NONE
    above = _CARDS_ABOVE[level]
    for slot in range(3):
        above -= level_of(table[t.HELD + 3 * table[t.TO_ACT] + slot]) > level
    for place in range(3 * table[t.PLAYERS]):
        above -= level_of(table[t.PLAYED + place]) > level
    return int(min(above, 15))


def mark_cards(table: Table, marks: Floats, at: int) -> int:
    seat, players = table[t.TO_ACT], table[t.PLAYERS]
    side, left, held = seat % 2, table[t.LEFT + seat], t.HELD + 3 * seat
    ours, theirs = t.top_level(table, side), t.top_level(table, 1 - side)
    story = 0
    for trick in range(table[t.TRICK]):
        taker = table[t.TAKER + trick]
        story = 3 * story + 1 + (taker if taker == t.TIED else int(taker == side))
    at = one_of(marks, at, 4 * story + table[t.IN_TRICK], 52)
    at = one_of(marks, at, 4 * seat + (table[t.LEADER] - seat) % players, 16)
    at = one_of(marks, at, 4 * story + compared(ours, theirs) if ours != NONE else NONE, 52)
    for rank in range(3):
        level = level_of(table[held + left - 1 - rank]) if rank < left else NONE
        at = graded(marks, at, level, LEVELS)
        against = 16 * (left - 1) + 4 * compared(level, theirs) + compared(level, ours)
        at = one_of(marks, at, against if rank < left else NONE, 48)
    best = level_of(table[held + left - 1]) if left else NONE
    second = level_of(table[held + left - 2]) if left > 1 else NONE
    at = one_of(marks, at, best * (best + 1) // 2 + second if left > 1 else NONE, 105)
    at = one_of(marks, at, unseen_above(table, max(best, ours)), 16)
    at = graded(marks, at, ours, LEVELS)
    at = graded(marks, at, theirs, LEVELS)
    for step in range(4):
        played = t.PLAYED + 3 * ((seat + step) % players)
        for trick in range(3):
            level = level_of(table[played + trick]) if step < players else NONE
            at = one_of(marks, at, level, LEVELS)
    return at


def mark_implied_cards(table: Table, marks: Floats, at: int, seat: int) -> int:
    """How strong the hidden cards of a seat are, going by its count or flor and what it played."""
    left, said, flor = table[t.LEFT + seat], table[t.SAID + seat], table[t.HAS_FLOR + seat]
    if left in (0, 3) or not (flor or (said >= 0 and table[t.CHAIN])):
        return at + _BANDS
    seen = 0
    for place in range(3 * table[t.PLAYERS]):
        own = place // 3 == table[t.TO_ACT] != seat
        if table[t.PLAYED + place] != NONE:
            seen |= 1 << table[t.PLAYED + place]
        if own and table[t.HELD + place] != NONE:
            seen |= 1 << table[t.HELD + place]
    first, known = table[t.PLAYED + 3 * seat], table[t.PLAYED + 3 * seat + 1]
    # Nine bits a band: how many of the hands that fit have their best hidden card there.
    tallies = total = 0
    for best in range(40):
        if seen >> best & 1 or (t.SUIT[best] != t.SUIT[first] if flor else False):
            continue
        if not flor and t.PAIR_COUNT[first, best] > said:
            continue
        fits = 0
        for other in range(0 if left == 2 else known, best if left == 2 else known + 1):
            hidden = left == 1 or not seen >> other & 1
            if flor:
                fits += hidden and t.SUIT[other] == t.SUIT[first]
            else:
                fits += hidden and t.count_of(first, best, other) == said
        tallies += fits << 9 * _BAND[best]
        total += fits
    for band in range(_BANDS):
        at = amount(marks, at, 2 * (tallies >> 9 * band & 511) / max(total, 1))
    return at


def mark_talk(table: Table, marks: Floats, at: int) -> int:
    seat, players, is_open = table[t.TO_ACT], table[t.PLAYERS], t.envido_is_open(table)
    count = table[t.COUNT + seat]
    at = graded(marks, at, (count if count < 20 else count - 12) if is_open else NONE, 22)
    at = amount(marks, at, max(0, count - 25) / 3 if is_open else 0.0)
    at = one_of(marks, at, table[t.CHAIN] + t.CHAINS * int(is_open), 2 * t.CHAINS)
    for word in range(table[t.WORDS]):
        code = table[t.WORD + word]
        amount(marks, at + code - code % 4 + (code % 4 - seat) % players, 1.0)
    at += 4 * t.WORD_CODES
    for step in range(4):
        other, seated = (seat + step) % players, step < players
        shown = table[t.PLAYED + 3 * other]
        at = one_of(marks, at, t.PIPS[shown] if seated and is_open and shown != NONE else NONE, 8)
        at = one_of(marks, at, table[t.SAID + other] + 1 if seated else NONE, 40)
        at = one_of(marks, at, table[t.HAS_FLOR + other] - 1 if seated else NONE, 1)
        at = mark_implied_cards(table, marks, at, other) if seated else at + _BANDS
    return at


def mark_view(table: Table, marks: Floats) -> int:
    marks[0, 0] = 0
    return mark_talk(table, marks, mark_cards(table, marks, mark_score(table, marks, 0)))


def _count_inputs() -> int:
    table = np.zeros(t.WIDTH, np.int64)
    t.clear(table, 2, 0)
    table[t.NEED : t.NEED + 2] = 1
    return mark_view(table, np.zeros((MAX_MARKS, 2), np.float32))


INPUTS = _count_inputs()
