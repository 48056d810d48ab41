"""Brisca's own fields of an observation. A change here is a new `arena.training.EDITION`."""

from arena.games import DECK, SUITS
from arena.games.brisca import BriscaView
from arena.training.fields import Fields, Numbers, Writer

_MOST_POINTS = 120
_LARGEST_STOCK = 34


def writer(fields: Fields) -> Writer:
    trump = fields.each("trump", SUITS)
    shown = fields.each("shown", DECK)
    face_up = fields.each("face_up", DECK)
    stock_size = fields.numbers("stock_size")
    points = fields.sides("points")
    partner_cards = fields.each("partner_cards", DECK)

    def write(view: BriscaView, out: Numbers) -> None:
        if view.shown:
            out[trump[view.trump]] = out[shown[view.shown]] = 1.0
        if view.face_up is not None:
            out[face_up[view.face_up]] = 1.0
            out[stock_size] = view.stock_size / _LARGEST_STOCK
        for side, taken in enumerate(view.points):
            out[points[side]] = taken / _MOST_POINTS
        for card in view.partner_cards:
            out[partner_cards[card]] = 1.0

    return write
