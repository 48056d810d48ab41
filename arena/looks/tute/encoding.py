"""Tute's own fields of an observation. A change here is a new `arena.training.EDITION`."""

from arena.games import DECK, SUITS
from arena.games.tute import TuteView
from arena.training.fields import Fields, Numbers, Writer

# Every card, the last trick and all four cantes.
_MOST_POINTS = 230
_FULL_STOCK = 24


def writer(fields: Fields) -> Writer:
    trump = fields.each("trump", SUITS)
    shown = fields.each("shown", DECK)
    face_up = fields.each("face_up", DECK)
    stock_size = fields.numbers("stock_size")
    arrastre = fields.numbers("arrastre")
    points = fields.sides("points")

    def write(view: TuteView, out: Numbers) -> None:
        if view.shown:
            out[trump[view.trump]] = out[shown[view.shown]] = 1.0
        if view.face_up is not None:
            out[face_up[view.face_up]] = 1.0
            out[stock_size] = view.stock_size / _FULL_STOCK
        out[arrastre] = view.arrastre
        for side, taken in enumerate(view.points):
            out[points[side]] = taken / _MOST_POINTS

    return write
