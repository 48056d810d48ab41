"""The imperfect rivals that the policy trains against, drawn afresh for every match.

Those written here stand for kinds of player. A row of the trainer is a table followed by the
columns named here.
"""

from arena_bots.truco import table as t
from arena_bots.truco.features import level_of
from arena_bots.truco.table import NONE, Table
from arena_bots.truco.training.compiling import inner

LUCK, STYLE, OWN_SIDE, BOLDNESS, TRUST, BLUFFING = range(t.WIDTH, t.WIDTH + 6)
FIRST_NEED = t.WIDTH + 6  # by side, before the deal
BAIT, BAIT_HANDS = t.WIDTH + 8, t.WIDTH + 9  # a style that the learner feigns, and for how long
TEMPER = t.WIDTH + 10  # an imitation bluffs never (-1), as usual (0) or always (1)
NOTED = t.WIDTH + 11  # the tally of habits, with this hand's
ROW_WIDTH = NOTED + 2 * t.HABITS

# The nemesis is a network that learns to beat the policy, and meets nobody else. The fixed rival is
# one that does not learn, and a victim is a fixed rival that watches our habits.
NEMESIS, FIXED, VICTIM, THRESHOLDS, ERRATIC, RAISING, ACCEPTING, REFUSING = range(8)
STYLES = 8
EDGES = (0.0, 0.15, 0.0, 0.13, 0.55, 0.3, 0.22, 0.35)
"""The log-odds that the policy gains on each style, per square root of the points to play."""

LUCK_MODULUS = 2**31 - 1
_GUESSES = 12


@inner
def draw(row: Table) -> float:
    """From 0 to 1. Each hand has its own Lehmer generator, the same compiled or not."""
    row[LUCK] = row[LUCK] * 48271 % LUCK_MODULUS
    return float(row[LUCK] / LUCK_MODULUS)


@inner
def draw_card(row: Table, taken: int) -> int:
    while True:
        card = int(draw(row) * 40)
        if not taken >> card & 1:
            return card


@inner
def with_level(hand: int, level: int) -> int:
    """A hand is packed as four bits a card, each its strength plus one, the weakest lowest."""
    shift = 0
    while 0 < hand >> shift & 15 <= level:
        shift += 4
    return (hand >> shift << 4 | level + 1) << shift | hand & (1 << shift) - 1


@inner
def packed_hand(row: Table, seat: int) -> int:
    hand = 0
    for slot in range(row[t.LEFT + seat]):
        hand |= level_of(row[t.HELD + 3 * seat + slot]) + 1 << 4 * slot
    return hand


@inner
def plain_slot(hand: int, ours: int, theirs: int, opening: int, side: int, last: bool) -> int:
    """The card that anybody would play: the cheapest that does the job."""
    cards = 1 + int(hand > 15) + int(hand > 255)
    if opening not in (NONE, side) and not last:
        return cards - 1
    if theirs == NONE:
        return int(cards == 3)
    enough = theirs if opening == side else theirs + 1
    if ours < enough:
        for least in (enough, max(theirs, ours + 1)):
            for slot in range(cards):
                if (hand >> 4 * slot & 15) - 1 >= least:
                    return slot
    return 0


@inner
def play_out(row: Table, evens: int, odds: int, first_slot: int) -> int:
    """The side that takes the tricks with plain play of each side's hands, at 12 bits a seat."""
    players, seat, trick, down = row[t.PLAYERS], row[t.TURN], row[t.TRICK], row[t.IN_TRICK]
    first, second, third = row[t.TAKER], row[t.TAKER + 1], NONE
    even, odd, ahead = t.top_level(row, 0), t.top_level(row, 1), row[t.LEADER]
    while down and level_of(row[t.PLAYED + 3 * ahead + trick]) < max(even, odd):
        ahead = (ahead + 1) % players
    while True:
        side, shift = seat & 1, 12 * (seat >> 1)
        hand = (odds if side else evens) >> shift & 4095
        ours, theirs = (odd, even) if side else (even, odd)
        slot, first_slot = first_slot, NONE
        if slot == NONE:
            slot = plain_slot(hand, ours, theirs, first, side, down == players - 1)
        level = (hand >> 4 * slot & 15) - 1
        change = (hand ^ (hand >> 4 * slot + 4 << 4 * slot | hand & (1 << 4 * slot) - 1)) << shift
        evens, odds = (evens, odds ^ change) if side else (evens ^ change, odds)
        if level > max(even, odd):
            ahead = seat
        even, odd = (even, max(odd, level)) if side else (max(even, level), odd)
        seat, down = seat + 1 if seat + 1 < players else 0, down + 1
        if down == players:
            taker = t.TIED if even == odd else int(odd > even)
            first = taker if trick == 0 else first
            second = taker if trick == 1 else second
            third = taker if trick == 2 else third
            winner = t.hand_taker(first, second, third)
            if winner != NONE:
                return winner
            seat = 0 if even == odd else ahead
            even, odd, down, trick = NONE, NONE, 0, trick + 1


@inner
def trick_chance(row: Table) -> float:
    """A rough chance that the seat to act takes the hand, against any unseen cards.

    Señas tell so much that a partner's cards are then taken as known.
    """
    seat, seen, won = row[t.TO_ACT], 0, 0
    for place in range(3 * row[t.PLAYERS]):
        if row[t.PLAYED + place] != NONE:
            seen |= 1 << row[t.PLAYED + place]
        if place // 3 == seat and row[t.HELD + place] != NONE:
            seen |= 1 << row[t.HELD + place]
    for _ in range(_GUESSES):
        evens, odds, taken = 0, 0, seen
        for other in range(row[t.PLAYERS]):
            is_known = other == seat or (row[t.WITH_SENAS] and other % 2 == seat % 2)
            hand = packed_hand(row, other) if is_known else 0
            for _ in range(0 if is_known else row[t.LEFT + other]):
                card = draw_card(row, taken)
                hand, taken = with_level(hand, level_of(card)), taken | 1 << card
            hand <<= 12 * (other >> 1)
            evens, odds = (evens, odds | hand) if other & 1 else (evens | hand, odds)
        won += play_out(row, evens, odds, NONE) == seat % 2
    return won / _GUESSES


@inner
def any_move(row: Table, moves: int) -> int:
    while True:
        move = int(draw(row) * t.MOVES)
        if moves >> move & 1:
            return move


@inner
def envido_by_thresholds(row: Table, moves: int) -> int:
    count, bold, trust = row[t.COUNT + row[t.TO_ACT]], row[BOLDNESS] / 100, row[TRUST] / 100
    bluffs = draw(row) < row[BLUFFING] / 100
    if row[t.CALL] in (NONE, t.RAISE):
        if count >= 33 - 4 * bold and draw(row) < 0.5:
            return t.FALTA_ENVIDO if draw(row) < 0.25 else t.REAL_ENVIDO
        return t.ENVIDO if bluffs or count >= 29 - 6 * bold else NONE
    worth = t.accepted_worth(row)
    enough = 22.5 + 4.5 * trust + min(worth - 2, 3 + worth / 5) * (1.2 - 0.4 * trust)
    if count >= max(enough + 2, 32 - 4 * bold):
        for move in range(t.ENVIDO + int(draw(row) < 0.6), t.FALTA_ENVIDO + int(count > 30)):
            if moves >> move & 1:
                return move
    return t.QUIERO if count >= min(enough, 32) else t.NO_QUIERO


@inner
def move_by_thresholds(row: Table, moves: int) -> int:
    seat, call, stake = row[t.TO_ACT], row[t.CALL], row[t.STAKE]
    if t.envido_is_open(row):
        move = envido_by_thresholds(row, moves)
        if move != NONE:
            return move
    may_raise = moves >> t.RAISE & 1
    # Most players keep quiet about their cards until the first trick is over.
    if call == t.RAISE or (may_raise and (row[t.TRICK] or row[BOLDNESS] % 3 == 0)):
        chance, step = trick_chance(row), stake - 1 + int(call == t.RAISE)
        if may_raise and chance >= 0.8 - 0.25 * row[BOLDNESS] / 100 + 0.1 * step:
            return t.RAISE
        if may_raise and draw(row) < row[BLUFFING] / 100 / (1 + 2 * step):
            return t.RAISE
        if call == t.RAISE:
            enough = 0.25 + 0.3 * row[TRUST] / 100 + 0.08 * (stake - 1)
            return t.QUIERO if chance >= enough else t.NO_QUIERO
    side, last = seat % 2, row[t.IN_TRICK] == row[t.PLAYERS] - 1
    ours, theirs = t.top_level(row, side), t.top_level(row, 1 - side)
    if row[t.IN_TRICK] == 0 and row[t.TAKER] in (NONE, side) and draw(row) < 0.5:
        return int(draw(row) * row[t.LEFT + seat])
    return plain_slot(packed_hand(row, seat), ours, theirs, row[t.TAKER], side, last)


@inner
def sparring_move(row: Table, style: int) -> int:
    call, moves = row[t.CALL], t.sensible_moves(row)
    if style == ERRATIC:
        return any_move(row, moves | 1 << (t.MAZO if call == NONE else t.NO_QUIERO))
    raises = moves & (1 << t.MAZO) - (1 << t.ENVIDO)
    if style == RAISING and raises:
        if row[BOLDNESS] > 75:
            return any_move(row, raises)
        for move in range(t.ENVIDO, t.MAZO):
            if raises >> move & 1:
                return move
    move = move_by_thresholds(row, moves)
    if style == REFUSING and call != NONE:
        move = t.NO_QUIERO
    if move == t.NO_QUIERO and (style in (RAISING, ACCEPTING) or not moves >> move & 1):
        return t.QUIERO
    if move == t.NO_QUIERO and moves >> t.PASO & 1:
        return t.PASO
    return move
