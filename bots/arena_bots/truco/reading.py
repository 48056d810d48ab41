"""From a seat's view to a table, and from the table's moves back to actions."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from arena.games import TrucoView, View, get_variant
from arena.games.truco import SENA_STRENGTH, TrucoVariant, duels_of
from arena_bots.truco import habits
from arena_bots.truco import table as t
from arena_bots.truco.table import Table

_HANDS_KEPT = 4096
_NUMBER = {card: number for number, card in enumerate(t.CARDS)}
_WORDS = {
    "quiero": t.QUIERO,
    "no-quiero": t.NO_QUIERO,
    "paso": t.PASO,
    "envido": t.ENVIDO,
    "real-envido": t.REAL_ENVIDO,
    "falta-envido": t.FALTA_ENVIDO,
    "truco": t.RAISE,
    "retruco": t.RAISE,
    "vale-cuatro": t.RAISE,
    "mazo": t.MAZO,
}


def table_of(view: TrucoView) -> Table:
    """The hand as the seat to act knows it. The others' cards and unsaid counts stay blank."""
    variant = get_variant(view.variant)
    assert view.seat is not None
    duel = duels_of(view)[-1]
    table, own = _replayed(duel), duel.in_play.index(view.seat)
    for side, score in enumerate(view.score):
        table[t.NEED + (side - duel.mano) % 2] = variant.target - score
    table[t.COUNT + own] = view.envido_count or 0
    for slot, number in enumerate(sorted(_NUMBER[card] for card in view.cards)):
        table[t.HELD + 3 * own + slot] = number
        table[t.SIGNALLED + own] += t.sena_bits(t.LEVEL[number]) if view.senas else 0
    return table


def habits_of(side: int, earlier: Iterable[View]) -> Table:
    """The tally of a side's habits in these finished hands."""
    tally = np.zeros(2 * t.HABITS, np.int64)
    for view in earlier:
        for noted in _noted(view, side):
            habits.fade(tally)
            tally += noted
    return tally


@lru_cache(maxsize=_HANDS_KEPT)
def _noted(view: View, side: int) -> Table:
    """A tally for each duel of a hand. The cache saves time, and changes no answer."""
    assert isinstance(view, TrucoView)
    duels = duels_of(view)
    tallies = np.zeros((len(duels), 2 * t.HABITS), np.int64)
    for duel, tally in zip(duels, tallies, strict=True):
        watched = (side - duel.mano) % 2
        habits.note_hand(tally, _replayed(duel, watched, tally), watched)
    return tallies


def _replayed(view: TrucoView, watched: int = t.NONE, tally: Table | None = None) -> Table:
    """All but the score and the seat's own hand. The `watched` side's moves go in the `tally`."""
    variant, table = get_variant(view.variant), np.zeros(t.WIDTH, np.int64)
    assert isinstance(variant, TrucoVariant)
    place = {seat: number for number, seat in enumerate(view.in_play)}
    t.clear(table, len(place), variant.flor)
    table[t.IS_DUEL], table[t.WITH_SENAS] = view.duel is not None, bool(view.senas)
    for seat, sena in zip(view.sena_seats, view.senas, strict=True):
        table[t.SIGNALLED + place[seat]] += t.sena_bits(SENA_STRENGTH.get(sena, 0))
        table[t.TANTO + place[seat]] |= sena == "tanto"
    for seat in view.flor_seats:
        table[t.HAS_FLOR + place[seat]] = table[t.ENVIDO_OVER] = 1
    # With the counts blank the mano wins any envido, and even a falta must not end the replay.
    table[t.NEED : t.NEED + 2] = 1000, t.MAX_NEED
    for action in view.actions:
        if tally is not None and table[t.TO_ACT] % 2 == watched:
            habits.note_move(tally, table, _WORDS.get(action, 0))
        if action in _NUMBER:
            t.play_card(table, _NUMBER[action])
        else:
            t.say(table, _WORDS[action])
    table[t.SAID : t.SAID + len(place)] = t.SILENT
    for seat, said in zip(view.declarers, view.declared_counts, strict=True):
        table[t.SAID + place[seat]] = said
    return table


def moves_of(view: TrucoView) -> dict[str, int]:
    """The move that each legal action is."""
    cards = sorted(view.cards, key=_NUMBER.__getitem__)
    return {a: _WORDS[a] if a in _WORDS else cards.index(a) for a in view.legal_actions}
