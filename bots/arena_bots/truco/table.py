"""A hand of Truco as one row of integers, with the mano in seat 0.

The trainer compiles these functions with Numba to play millions of hands, and `hard` runs them as
they are to read a view. So they keep to integers and arrays, and allocate nothing.
"""

import numpy as np
from numpy.typing import NDArray

from arena.games import DECK, SUITS, rank_of, suit_of
from arena.games.truco import DUEL_FALTA, SENA_STRENGTH, STRENGTH

Table = NDArray[np.int64]
Floats = NDArray[np.float32]

CARDS = tuple(sorted(DECK, key=STRENGTH.__getitem__))
"""A card's number is its place here, so sorting by number sorts by strength."""
LEVEL = np.array([STRENGTH[card] for card in CARDS])
LEVELS = 14
PIPS = np.array([rank_of(card) if rank_of(card) < 10 else 0 for card in CARDS])
SUIT = np.array([SUITS.index(suit_of(card)) for card in CARDS])
PAIR_COUNT = np.where(
    SUIT[:, None] == SUIT, 20 + PIPS[:, None] + PIPS, np.maximum(PIPS[:, None], PIPS)
)

# Moves 0 to 2 play a card, counting from the weakest in hand. RAISE is the truco's next step.
QUIERO, NO_QUIERO, PASO, ENVIDO, REAL_ENVIDO, FALTA_ENVIDO, RAISE, MAZO = range(3, 11)
MOVES = 11
NONE = -1
TIED = 2
SILENT, SON_BUENAS = -2, -1
MAX_NEED = 30

# What the row holds. The chain is a sum of CHAIN_STEP, which tells every chain apart.
PLAYERS, WITH_FLOR, TO_ACT, TURN, LEADER, TRICK, IN_TRICK, STAKE, RAISER = range(9)
CALL, CALLER, PASSES, WAITING_CALLER, WAITING_SEAT, WAITING_PASSES = range(9, 15)
CHAIN, CHAIN_WORTH, CHAIN_REFUSED, ENVIDO_OVER, WORDS = range(15, 20)
WITH_SENAS, IS_DUEL = 20, 21
NEED = 22  # by side: the points that it lacks
TAKER = 24  # by trick: a side, or TIED
LEFT = 27  # by seat: how many cards it holds
COUNT = 33  # by seat: its envido count, or that of its flor
SAID = 39  # by seat: a count, SON_BUENAS or SILENT
HAS_FLOR = 45  # by seat
SIGNALLED = 51  # by seat: the sum of `sena_bits` for the cards that it holds
TANTO = 57  # by seat: whether it signalled a high count
HELD = 63  # three by seat, weakest first
PLAYED = 81  # three by seat, in the order of the tricks
WORD = 99  # every word so far, as SEATS * its kind and moment + its seat
SEEN = 131  # the tally of `habits` from earlier hands, which `clear` leaves
HABITS = 2
WIDTH = SEEN + 2 * HABITS
SEATS = 6
WEAKEST_SENA = min(SENA_STRENGTH.values())
CHAIN_STEP = (1, 3, 6)
CHAINS = 12
WORD_CODES = 60


def clear(table: Table, players: int, with_flor: int) -> None:
    for at in range(SEEN):
        table[at] = NONE if HELD <= at < WORD or TAKER <= at < LEFT else 0
    table[PLAYERS], table[WITH_FLOR], table[STAKE] = players, with_flor, 1
    table[RAISER] = table[CALL] = table[WAITING_CALLER] = NONE
    for seat in range(players):
        table[LEFT + seat], table[SAID + seat] = 3, SILENT


def sena_bits(level: int) -> int:
    """Two bits count the cards of each strength that has a seña."""
    return 1 << 2 * (level - WEAKEST_SENA) if level >= WEAKEST_SENA else 0


def may_pass(table: Table) -> bool:
    return bool(table[PASSES] < table[PLAYERS] // 2 - 1)


def count_of(first: int, second: int, third: int) -> int:
    return int(max(PAIR_COUNT[first, second], PAIR_COUNT[first, third], PAIR_COUNT[second, third]))


def envido_is_open(table: Table) -> bool:
    """Whether an envido is pending, or may yet be called."""
    return bool(table[ENVIDO_OVER] == 0 and table[TRICK] == 0 and table[STAKE] == 1)


def accepted_worth(table: Table) -> int:
    if table[CALL] == RAISE:
        return int(table[STAKE] + 1)
    if table[CALL] == FALTA_ENVIDO:
        return DUEL_FALTA if table[IS_DUEL] else int(min(table[NEED], table[NEED + 1]))
    return int(table[CHAIN_WORTH])


def refused_worth(table: Table) -> int:
    return int(table[STAKE] if table[CALL] == RAISE else table[CHAIN_REFUSED])


def top_level(table: Table, side: int) -> int:
    """The strength of a side's best card in the trick in progress, or NONE."""
    best = NONE
    for seat in range(side, table[PLAYERS], 2):
        best = max(best, table[PLAYED + 3 * seat + table[TRICK]])
    return NONE if best == NONE else int(LEVEL[best])


def sensible_moves(table: Table) -> int:
    """The legal moves as bits, less those that can never be better than another."""
    seat, call, stake = table[TO_ACT], table[CALL], table[STAKE]
    need, rival_need = table[NEED + seat % 2], table[NEED + 1 - seat % 2]
    moves = 0
    if call == NONE:
        held = HELD + 3 * seat
        for slot in range(table[LEFT + seat]):
            if slot == 0 or LEVEL[table[held + slot]] != LEVEL[table[held + slot - 1]]:
                moves |= 1 << slot
        if stake < min(4, need) and table[RAISER] != 1 - seat % 2:
            moves |= 1 << RAISE
        # Folding gains nothing over playing on, except that it forestalls an envido.
        if envido_is_open(table) and rival_need > 1:
            moves |= 1 << MAZO
    else:
        moves = 1 << QUIERO
        if refused_worth(table) < min(rival_need, accepted_worth(table)):
            moves |= 1 << NO_QUIERO
        if may_pass(table):
            moves |= 1 << PASO
        if call == RAISE and stake + 1 < min(4, need):
            moves |= 1 << RAISE
    if envido_is_open(table):
        lowest = ENVIDO if call in (NONE, RAISE) or table[CHAIN] == 1 else call + 1
        for move in range(lowest, FALTA_ENVIDO + 1):
            moves |= 1 << move
    return moves


def hand_taker(first: int, second: int, third: int) -> int:
    """The side that tricks with these takers give the hand to, or NONE."""
    if second == NONE:
        return NONE
    if first != TIED:
        if second in (first, TIED) or third == TIED:
            return first
        return third
    if second != TIED:
        return second
    return 0 if third == TIED else third


def wrong_cards(table: Table) -> int:
    """As bits: the weaker card, if it throws the hand away or passes up winning the match."""
    seat, side = table[TO_ACT], table[TO_ACT] % 2
    to_come = table[PLAYERS] - 1 - table[IN_TRICK]
    if table[CALL] != NONE or table[TRICK] != 1 or to_come > 1:
        return 0
    weak, strong = taker_after(table, HELD + 3 * seat), taker_after(table, HELD + 3 * seat + 1)
    wins_match = strong == side and to_come == 0 and table[STAKE] >= table[NEED + side]
    return int(weak != strong and (weak == 1 - side or wins_match))


def taker_after(table: Table, held: int) -> int:
    """Who has the hand if the second trick ends as this card of the seat to act leaves it."""
    side = table[TO_ACT] % 2
    ours, theirs = max(top_level(table, side), LEVEL[table[held]]), top_level(table, 1 - side)
    second = TIED if ours == theirs else side if ours > theirs else 1 - side
    return hand_taker(table[TAKER], second, NONE)


def award(table: Table, side: int, points: int) -> None:
    table[NEED + side] = max(0, table[NEED + side] - points)
    if table[NEED + side] == 0:
        table[TO_ACT] = NONE


def end_hand(table: Table, side: int) -> None:
    award(table, side, table[STAKE])
    table[TO_ACT] = NONE


def declare(table: Table, seats: int) -> int:
    """Have these seats, given as bits, say their counts. Returns the side that wins."""
    ahead, seat = NONE, 0
    while seat < table[PLAYERS]:
        behind = ahead == NONE or seat % 2 != ahead % 2
        if seats >> seat & 1 and behind and table[SAID + seat] == SILENT:
            if ahead == NONE or SEATS * (table[COUNT + seat] - table[COUNT + ahead]) > seat - ahead:
                ahead = seat
            table[SAID + seat] = table[COUNT + seat] if ahead == seat else SON_BUENAS
            seat = 0
        else:
            seat += 1
    return ahead % 2


def play_card(table: Table, card: int) -> None:
    seat, trick, players = table[TO_ACT], table[TRICK], table[PLAYERS]
    table[PLAYED + 3 * seat + trick] = card
    table[LEFT + seat] -= 1
    if table[SIGNALLED + seat]:
        table[SIGNALLED + seat] -= sena_bits(LEVEL[card])
    for at in range(HELD + 3 * seat, HELD + 3 * seat + 2):
        if table[at] >= card:
            table[at] = table[at + 1]
    table[HELD + 3 * seat + 2] = NONE
    table[IN_TRICK] += 1
    if table[IN_TRICK] < players:
        table[TURN] = table[TO_ACT] = (seat + 1) % players
        return
    even, odd = top_level(table, 0), top_level(table, 1)
    table[TAKER + trick] = TIED if even == odd else int(odd > even)
    leader = 0
    if even != odd:
        leader = table[LEADER]
        while LEVEL[table[PLAYED + 3 * leader + trick]] < max(even, odd):
            leader = (leader + 1) % players
    table[LEADER] = table[TURN] = table[TO_ACT] = leader
    side = hand_taker(table[TAKER], table[TAKER + 1], table[TAKER + 2])
    if side == NONE:
        table[TRICK], table[IN_TRICK] = trick + 1, 0
    else:
        end_hand(table, side)


def ask(table: Table, call: int, caller: int, asked: int, passes: int) -> None:
    table[CALL], table[CALLER], table[TO_ACT], table[PASSES] = call, caller, asked, passes


def note_word(table: Table, move: int) -> None:
    seat, kind = table[TO_ACT], move - QUIERO
    if move == RAISE:
        kind += table[STAKE] - 1 + (table[CALL] == RAISE)
    elif move == QUIERO and table[CALL] == RAISE:
        kind = 9
    moment = 2 * table[TRICK] + (table[PLAYED + 3 * seat + table[TRICK]] != NONE)
    table[WORD + table[WORDS]] = SEATS * (6 * kind + moment) + seat
    table[WORDS] += 1


def say(table: Table, move: int) -> None:
    seat, call, caller = table[TO_ACT], table[CALL], table[CALLER]
    asked = (seat + 1) % table[PLAYERS] if call == NONE else caller
    if move == MAZO or (move == NO_QUIERO and call == RAISE):
        end_hand(table, 1 - seat % 2)
        return
    note_word(table, move)
    if move == PASO:
        ask(table, call, caller, (seat + 2) % table[PLAYERS], table[PASSES] + 1)
    elif ENVIDO <= move <= FALTA_ENVIDO:
        if call == RAISE:
            table[WAITING_CALLER], table[WAITING_SEAT] = caller, seat
            table[WAITING_PASSES] = table[PASSES]
        table[CHAIN] += CHAIN_STEP[move - ENVIDO]
        table[CHAIN_REFUSED] = max(1, table[CHAIN_WORTH])
        table[CHAIN_WORTH] += 2 if move == ENVIDO else 3
        ask(table, move, seat, asked, 0)
    elif move == RAISE or call == RAISE:
        if call == RAISE:
            table[STAKE] += 1
            table[RAISER] = seat % 2
        if move == RAISE:
            ask(table, RAISE, seat, asked, 0)
        else:
            ask(table, NONE, 0, table[TURN], 0)
    else:
        settle_envido(table, move)


def settle_envido(table: Table, answer: int) -> None:
    if answer == QUIERO:
        side, points = declare(table, 0b111111), accepted_worth(table)
    else:
        side, points = table[CALLER] % 2, refused_worth(table)
    if table[WAITING_CALLER] == NONE:
        ask(table, NONE, 0, table[TURN], 0)
    else:
        ask(table, RAISE, table[WAITING_CALLER], table[WAITING_SEAT], table[WAITING_PASSES])
    table[ENVIDO_OVER], table[WAITING_CALLER] = 1, NONE
    award(table, side, points)


def make_move(table: Table, move: int) -> None:
    if move < QUIERO:
        play_card(table, table[HELD + 3 * table[TO_ACT] + move])
    else:
        say(table, move)
