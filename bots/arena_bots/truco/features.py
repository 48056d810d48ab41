"""What the seat to act knows, as the sparse input of the policy. Seats are counted from its own.

Like `table`, this is compiled for training. `marks[0, 0]` is how many rows follow, and each of
those holds an input's number and its weight. Every step takes the number of its first input and
returns that of the next step's. Input 0 is always on. Six players and señas only add inputs at the
end, so their policies can start from the one for four.
"""

from math import exp, sqrt

import numpy as np

from arena_bots.truco import table as t
from arena_bots.truco.habits import leaning
from arena_bots.truco.table import LEVEL, LEVELS, NONE, Floats, Table

MAX_MARKS = 240
NEVER_BLUFFS, ALWAYS_BLUFFS = 1 + t.HABITS, 2 + t.HABITS
"""No view sets these two inputs. They tell an imitation in training which player it is to be."""
_BAND = np.array([0, 0, 0, 0, 1, 1, 1, 2, 3, 4, 5, 5, 6, 6])[LEVEL]
_BANDS = 7
_SENA_INPUTS = 9 * 9 + 36 + 6 + 1 + 65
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


def place_of(step: int, players: int) -> int:
    """Which inputs are those of the seat so many on. The seat before has the same ones at any table
    of pairs or trios."""
    return 8 - step if players == 6 and step in (3, 5) else step


def seat_in(table: Table, place: int) -> int:
    players = table[t.PLAYERS]
    return int((table[t.TO_ACT] + place_of(place, players)) % players) if place < players else NONE


def mark_habits(table: Table, marks: Floats, at: int) -> int:
    for habit in range(t.HABITS):
        at = amount(marks, at, 2 * leaning(table[t.SEEN : t.WIDTH], habit))
    return at


def rough_chance(need: int, rival_need: int) -> float:
    if need <= 0 or rival_need <= 0:
        return 1.0 if need <= 0 else 0.0
    return 1 / (1 + exp(1.1 * (need - rival_need) / sqrt(need + rival_need)))


def mark_price(table: Table, marks: Floats, at: int) -> int:
    """The chance of winning the pending call at which to accept is as good as to refuse."""
    if table[t.CALL] != NONE:
        side, worth = table[t.TO_ACT] % 2, t.accepted_worth(table)
        need, rival_need = table[t.NEED + side], table[t.NEED + 1 - side]
        won, lost = rough_chance(need - worth, rival_need), rough_chance(need, rival_need - worth)
        price = (rough_chance(need, rival_need - t.refused_worth(table)) - lost) / (won - lost)
        amount(marks, at + int(table[t.CALL] == t.RAISE), 8 * max(price, 0.0) - 2)
    return at + 2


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
    at = one_of(marks, at, 0 if table[t.PASSES] and not t.may_pass(table) else NONE, 1)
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


def story_of(table: Table) -> int:
    """Who took the finished tricks, as one of 13 numbers."""
    story = 0
    for trick in range(table[t.TRICK]):
        taker = table[t.TAKER + trick]
        story = 3 * story + 1 + (taker if taker == t.TIED else int(taker == table[t.TO_ACT] % 2))
    return story


def mark_played(table: Table, marks: Floats, at: int, seat: int) -> int:
    for trick in range(3):
        level = NONE if seat == NONE else level_of(table[t.PLAYED + 3 * seat + trick])
        at = one_of(marks, at, level, LEVELS)
    return at


def mark_cards(table: Table, marks: Floats, at: int) -> int:
    seat, players = table[t.TO_ACT], table[t.PLAYERS]
    side, left, held = seat % 2, table[t.LEFT + seat], t.HELD + 3 * seat
    ours, theirs = t.top_level(table, side), t.top_level(table, 1 - side)
    story = story_of(table)
    down = table[t.IN_TRICK]
    at = one_of(marks, at, 4 * story + (down - 2 if players == 6 and down > 2 else down), 52)
    at = one_of(
        marks, at, 4 * seat + (table[t.LEADER] - seat) % players if players < 6 else NONE, 16
    )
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
    for place in range(4):
        at = mark_played(table, marks, at, seat_in(table, place))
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


def mark_words(table: Table, marks: Floats, at: int, first_place: int, places: int) -> int:
    seat, players = table[t.TO_ACT], table[t.PLAYERS]
    for word in range(table[t.WORDS]):
        code = table[t.WORD + word]
        place = place_of((code % t.SEATS - seat) % players, players) - first_place
        if 0 <= place < places:
            amount(marks, at + places * (code // t.SEATS) + place, 1.0)
    return at + places * t.WORD_CODES


def mark_told(table: Table, marks: Floats, at: int, seat: int) -> int:
    if seat == NONE:
        return at + 8 + 40 + 1 + _BANDS
    shown = table[t.PLAYED + 3 * seat]
    at = one_of(marks, at, t.PIPS[shown] if t.envido_is_open(table) and shown != NONE else NONE, 8)
    at = one_of(marks, at, table[t.SAID + seat] + 1, 40)
    at = one_of(marks, at, table[t.HAS_FLOR + seat] - 1, 1)
    return mark_implied_cards(table, marks, at, seat)


def mark_talk(table: Table, marks: Floats, at: int) -> int:
    count, is_open = table[t.COUNT + table[t.TO_ACT]], t.envido_is_open(table)
    at = graded(marks, at, (count if count < 20 else count - 12) if is_open else NONE, 22)
    at = amount(marks, at, max(0, count - 25) / 3 if is_open else 0.0)
    at = one_of(marks, at, table[t.CHAIN] + t.CHAINS * int(is_open), 2 * t.CHAINS)
    at = mark_words(table, marks, at, 0, 4)
    for place in range(4):
        at = mark_told(table, marks, at, seat_in(table, place))
    return at


def mark_spot(table: Table, marks: Floats, at: int) -> int:
    """Each place in the betting has inputs of its own, so that the rare are not drowned."""
    seat, call, chain = table[t.TO_ACT], table[t.CALL], table[t.CHAIN]
    is_envido, is_open = t.ENVIDO <= call <= t.FALTA_ENVIDO, t.envido_is_open(table)
    is_late = int(table[t.IN_TRICK] > 0)
    opening = 2 * is_late + int(call == t.RAISE or table[t.WAITING_CALLER] != NONE)
    at = one_of(marks, at, 4 * chain + opening if is_open else NONE, 4 * t.CHAINS)
    grade = max(table[t.COUNT + seat] - 22, 0)
    at = one_of(marks, at, 12 * chain + grade if is_envido else NONE, 12 * t.CHAINS)
    bet = 2 * (table[t.STAKE] - 1) + int(call == t.RAISE)
    spot = 7 * (2 * story_of(table) + is_late) + bet
    return one_of(marks, at, NONE if is_open else spot, 7 * 2 * 13)


def mark_six(table: Table, marks: Floats, at: int) -> int:
    seat = table[t.TO_ACT]
    at = one_of(marks, at, 6 * story_of(table) + table[t.IN_TRICK], 78)
    at = one_of(marks, at, 6 * seat + (table[t.LEADER] - seat) % 6, 36)
    at = one_of(marks, at, NONE if table[t.CALL] == NONE else table[t.PASSES], 3)
    at = mark_words(table, marks, at, 4, 2)
    for place in range(4, 6):
        other = seat_in(table, place)
        at = mark_told(table, marks, mark_played(table, marks, at, other), other)
    return at


def signalled_level(bits: int, rank: int) -> int:
    """Of the best card in a sum of `sena_bits`, or with `rank` 1 the next, from 1 up; 0 if none."""
    for level in range(LEVELS - t.WEAKEST_SENA, 0, -1):
        rank -= bits >> 2 * level - 2 & 3
        if rank < 0:
            return level
    return 0


def mark_senas(table: Table, marks: Floats, at: int) -> int:
    side, is_open = table[t.TO_ACT] % 2, t.envido_is_open(table)
    end = at + _SENA_INPUTS
    if not table[t.WITH_SENAS]:
        return end
    best = second = to_come = tantos = 0
    for place in (0, 2, 4):
        other, top, next_best = seat_in(table, place), 0, 0
        if other != NONE:
            top = signalled_level(table[t.SIGNALLED + other], 0)
            next_best = signalled_level(table[t.SIGNALLED + other], 1)
            best, second = max(best, top), max(second, next_best, min(best, top))
        if place and other != NONE:
            tantos += table[t.TANTO + other]
            if table[t.PLAYED + 3 * other + table[t.TRICK]] == NONE:
                to_come = max(to_come, top)
        at = graded(marks, at, NONE if other == NONE else top, 8)
        at = graded(marks, at, NONE if other == NONE else next_best, 8)
    at = one_of(marks, at, best * (best + 1) // 2 + second, 36)
    at = graded(marks, graded(marks, graded(marks, at, best, 8), second, 8), to_come, 8)
    is_answering = t.ENVIDO <= table[t.CALL] <= t.FALTA_ENVIDO
    at = one_of(marks, at, tantos + 3 * int(is_answering) if is_open else NONE, 6)
    at = amount(marks, at, 2.0 * min(tantos, 1) - 0.7 if is_open else 0.0)
    # What a partner who is still to play could do to this trick.
    help_level = to_come + t.WEAKEST_SENA - 1 if to_come else NONE
    against = 1 + compared(help_level, t.top_level(table, 1 - side)) if to_come else 0
    one_of(marks, at, 5 * story_of(table) + against, 65)
    return end


def mark_view(table: Table, marks: Floats) -> int:
    marks[0, 0] = 0
    mark_habits(table, marks, amount(marks, 0, 1.0))
    at = mark_spot(table, marks, mark_price(table, marks, ALWAYS_BLUFFS + 1))
    at = mark_talk(table, marks, mark_cards(table, marks, mark_score(table, marks, at)))
    if table[t.WITH_SENAS] or table[t.PLAYERS] == 6:
        at = mark_senas(table, marks, at)
    return mark_six(table, marks, at) if table[t.PLAYERS] == 6 else at
