"""Truco's own fields of an observation. A change here is a new `arena.training.EDITION`."""

from array import array
from collections import Counter
from collections.abc import Sequence
from functools import cache

from arena.games.truco import PARDA, SENAS, SON_BUENAS, STRENGTH, TrucoVariant, TrucoView
from arena.training.fields import Fields, Numbers, Writer

_CALLS = ("envido", "real-envido", "falta-envido", "truco", "retruco", "vale-cuatro")
_STRENGTH = {card: (level + 1) / 14 for card, level in STRENGTH.items()}
# That of a flor. An envido stops at 33.
_TOP_COUNT = 38


@cache
def _strongest_first(cards: tuple[str, ...]) -> "array[float]":
    return array("f", [*sorted(map(_STRENGTH.__getitem__, cards), reverse=True), 0, 0, 0][:3])


def writer(fields: Fields) -> Writer:
    target, players = fields.variant.target, fields.variant.players
    strengths = fields.numbers("strengths", 3)
    trick_strengths = fields.seats("trick_strengths")
    trick_winners = fields.seats("trick_winners", 3)
    pardas = fields.numbers("pardas", 3)
    stake = fields.each("stake", (1, 2, 3, 4))
    raiser = fields.sides("raiser")
    call = fields.each("call", _CALLS)
    caller = fields.seats("caller")
    worth = fields.numbers("worth", 2)
    truco_waiting = fields.numbers("truco_waiting")
    envido_count = fields.numbers("envido_count")
    envido_points = fields.sides("envido_points")
    flor_seats = fields.seats("flor_seats")
    flor_points = fields.sides("flor_points")
    declared_counts = fields.seats("declared_counts")
    son_buenas = fields.seats("son_buenas")
    assert isinstance(fields.variant, TrucoVariant)
    senas = fields.each_by_seat("senas", SENAS) if fields.variant.senas else []
    duel = fields.each("duel", range(3)) if players == 6 else {}

    def write_counts(seats: Sequence[int], counts: Sequence[int], out: Numbers) -> None:
        for seat, count in zip(seats, counts, strict=True):
            if count == SON_BUENAS:
                out[son_buenas[seat]] = 1.0
            else:
                out[declared_counts[seat]] = (count + 1) / (_TOP_COUNT + 1)

    def write(view: TrucoView, out: Numbers) -> None:
        out[strengths : strengths + 3] = _strongest_first(view.cards)
        if view.trick:
            for seat, card in enumerate(view.trick, view.leader):
                out[trick_strengths[seat % players]] = _STRENGTH[card]
        if view.trick_winners:
            for number, seat in enumerate(view.trick_winners):
                out[number + (pardas if seat == PARDA else trick_winners[seat])] = 1.0
        out[stake[view.stake]] = 1.0
        out[envido_count] = (view.envido_count or 0) / _TOP_COUNT
        if view.raiser is not None:
            out[raiser[view.raiser]] = 1.0
        if view.call is not None and view.caller is not None:
            out[call[view.call]] = out[caller[view.caller]] = 1.0
            out[worth] = view.accept_worth / target
            out[worth + 1] = view.refuse_worth / target
            out[truco_waiting] = view.truco_waiting
        if view.envido_winner is not None:
            out[envido_points[view.envido_winner]] = view.envido_points / target
        if view.flor_winner is not None:
            out[flor_points[view.flor_winner]] = min(view.flor_points / target, 1.0)
            for seat in view.flor_seats:
                out[flor_seats[seat]] = 1.0
        if view.declarers:
            write_counts(view.declarers, view.declared_counts, out)
        if view.senas:
            for (seat, sena), times in Counter(
                zip(view.sena_seats, view.senas, strict=True)
            ).items():
                out[senas[seat][sena]] = times / 3
        if view.duel is not None:
            out[duel[view.duel]] = 1.0
            write_counts(view.past_declarers, view.past_declared_counts, out)
            for seat in view.past_flor_seats:
                out[flor_seats[seat]] = 1.0

    return write
