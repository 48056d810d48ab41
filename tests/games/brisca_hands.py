"""Hands of Brisca for tests."""

from functools import cache
from random import Random

from arena.games import VARIANTS, Deal
from tests.games.tables import play


def brisca(hands, shown, actions="", *, stock=""):
    """The stock is filled up with the cards not named, in deck order."""
    cards = [hand.split() for hand in hands.split("|")]
    variant = VARIANTS[f"brisca-{len(cards)}p-3"]
    named = {shown, *stock.split(), *hands.split()}
    state = variant.new_state()
    rest = [card for card in variant.deck if card not in named]
    state.deal(Deal(0, cards, shown, stock.split() + rest))
    return play(state, actions)


@cache
def tied_hand(variant):
    """A deal, and the default actions with which nobody wins it."""
    rng = Random(variant)
    while True:
        state = VARIANTS[variant].new_state()
        state.deal(deal := state.shuffled_deal(rng))
        while state.to_act is not None:
            state.apply(state.default_action())
        if state.points.count(max(state.points)) > 1:
            return deal, state.actions
