"""The matches of a batch: their rivals, scores and cards, from one hand to the next."""

from math import exp, sqrt

from arena.games.truco.senas import TANTO_COUNT
from arena_bots.truco import habits
from arena_bots.truco import table as t
from arena_bots.truco.table import Floats, Table
from arena_bots.truco.training import sparring as s
from arena_bots.truco.training.compiling import compiled, inner
from arena_bots.truco.training.sparring import draw

# A match's terms: its players, whether it is of duels, and the rest in percent of matches or hands.
PLAYERS, DUELS, SENAS, FLOR, TO_THIRTY, UNDER_WAY, FORGETTING, FEIGNING, BAITING = range(9)

_LONGEST_BAIT = 4
_WILDEST_FEINT = 0.65
_ONE_NOTE_IMITATIONS = 40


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


@inner
def happens(row: Table, percent: int) -> bool:
    return 100 * draw(row) < percent


@inner
def begin_match(row: Table, terms: Table, style: int) -> None:
    row[t.WITH_FLOR], row[t.WITH_SENAS] = happens(row, terms[FLOR]), happens(row, terms[SENAS])
    need = other = target = 30 if happens(row, terms[TO_THIRTY]) else 15
    if happens(row, terms[UNDER_WAY]):
        need, other = 1 + int(draw(row) * target), 1 + int(draw(row) * target)
    row[t.NEED], row[t.NEED + 1] = need, other
    row[s.STYLE], row[s.OWN_SIDE] = style, happens(row, 50)
    row[s.BOLDNESS], row[s.TRUST] = int(100 * draw(row)), int(100 * draw(row))
    row[s.BLUFFING] = max(0, int(35 * draw(row)) - 14)
    if happens(row, 20):
        row[s.BLUFFING] = 40 + int(60 * draw(row))
    row[s.TEMPER] = (1 if happens(row, 50) else -1) if happens(row, _ONE_NOTE_IMITATIONS) else 0
    row[s.BAIT_HANDS] = 0
    if terms[BAITING] and happens(row, terms[BAITING]):
        row[s.BAIT] = s.THRESHOLDS + int(draw(row) * (s.STYLES - s.THRESHOLDS))
        row[s.BAIT_HANDS] = 1 + int(draw(row) * _LONGEST_BAIT)


@inner
def is_over(row: Table) -> bool:
    return bool(row[t.NEED] == 0 or row[t.NEED + 1] == 0)


@compiled
def deal(rows: Table, terms: Table, styles: Table) -> None:
    """Deal each row its next hand. One whose match is over begins another, against its style."""
    for hand in range(len(rows)):
        row = rows[hand]
        forgets = is_over(row) or happens(row, terms[FORGETTING])
        # The nemesis gets any reputation for nothing, so no habit is ever wholly trusted.
        feigns = row[s.STYLE] == s.NEMESIS and happens(row, terms[FEIGNING])
        for at in range(2 * t.HABITS):
            noted = row[s.NOTED + at]
            if feigns and at % 2:
                noted = int(row[s.NOTED + at - 1] * _WILDEST_FEINT * (2 * draw(row) - 1))
            row[t.SEEN + at] = row[s.NOTED + at] = 0 if forgets else noted
        habits.fade(row[s.NOTED :])
        row[s.BAIT_HANDS] -= 1
        if is_over(row):
            begin_match(row, terms, styles[hand])
        need, other, with_senas = row[t.NEED + 1], row[t.NEED], row[t.WITH_SENAS]
        t.clear(row, terms[PLAYERS], row[t.WITH_FLOR])
        row[t.WITH_SENAS], row[t.IS_DUEL] = with_senas, terms[DUELS]
        row[t.NEED] = row[s.FIRST_NEED] = need
        row[t.NEED + 1] = row[s.FIRST_NEED + 1] = other
        row[s.OWN_SIDE] = 1 - row[s.OWN_SIDE]
        deal_cards(row)


@inner
def watched_side(row: Table) -> int:
    return int(row[s.OWN_SIDE] if row[s.STYLE] == s.VICTIM else 1 - row[s.OWN_SIDE])


@inner
def play(row: Table, move: int) -> None:
    if row[t.TO_ACT] % 2 == watched_side(row):
        habits.note_move(row[s.NOTED :], row, move)
    t.make_move(row, move)


@inner
def match_chance(row: Table, chances: Floats, side: int, mano: int) -> float:
    """A side's chance in the match at this score. Against a weak rival it pays to be patient."""
    chance = float(chances[row[t.WITH_FLOR], row[t.NEED + mano], row[t.NEED + 1 - mano]])
    chance = chance if side == mano else 1 - chance
    edge = s.EDGES[row[s.STYLE]] * sqrt(row[t.NEED] + row[t.NEED + 1])
    odds = exp(edge if side == row[s.OWN_SIDE] else -edge)
    return chance * odds / (chance * odds + 1 - chance)


@inner
def mark_repute(tally: Table, need: int, other: int, worths: Floats, repute: Floats) -> None:
    """A reputation counts for as long as the match has to run, and as much as a point is worth."""
    scale = worths[need, other] * sqrt(min(need, other))
    repute[t.HABITS] = scale
    for habit in range(t.HABITS):
        repute[habit] = scale * habits.leaning(tally, habit)


@compiled
def close(
    rows: Table,
    chances: Floats,
    worths: Floats,
    baits: Floats,
    beliefs: Floats,
    outcomes: Floats,
    reputes: Floats,
    gains: Floats,
    results: Floats,
) -> None:
    """Give each finished hand its worth to each side, and count it for the table of chances.

    To a rival that learns, a hand is also worth the reputation that it leaves, at the prices in
    `baits`. Those are fitted to its `reputes` before and after, and to the chance that it `gains`.
    """
    for hand in range(len(rows)):
        row = rows[hand]
        side, need, other = watched_side(row), row[s.FIRST_NEED], row[s.FIRST_NEED + 1]
        habits.note_hand(row[s.NOTED :], row, side)
        result = match_chance(row, chances, 0, 1)
        if row[s.STYLE] == s.NEMESIS:
            real = beliefs[hand, 0] * beliefs[hand, 1]
            outcomes[row[t.WITH_FLOR], need, other, row[t.NEED], row[t.NEED + 1]] += real
        if row[s.STYLE] == s.NEMESIS or (row[s.STYLE] == s.VICTIM and row[s.BAIT_HANDS] <= 0):
            gains[hand] = (1 - 2 * side) * (result - chances[row[t.WITH_FLOR], need, other])
            mark_repute(row[t.SEEN : t.WIDTH], need, other, worths, reputes[0, hand])
            mark_repute(row[s.NOTED :], row[t.NEED], row[t.NEED + 1], worths, reputes[1, hand])
            for at in range(len(baits)):
                result += (1 - 2 * side) * baits[at] * reputes[1, hand, at]
        results[hand, 0], results[hand, 1] = result, 1 - result
