"""Matches to draw, and ways to read what was drawn."""

import re
from random import Random

from arena.games import DECK, Deal, get_variant, new_match
from arena.referee.match import Entry, Match, Player, new_id
from arena.site.wording import card_name

NAMES = ["Ada", "Bo", "Cy", "Di", "Ed", "Flo"]
# Hands that are folded at once would leave most of the table untested.
_RARE = {"mazo": 0.05, "no-quiero": 0.2, "falta-envido": 0.05}


def choose(state, rng):
    legal = state.legal_actions()
    return rng.choices(legal, [_RARE.get(action, 1) for action in legal])[0]


def confided(state, seat):
    """A partner's cards that the rules tell this seat: by señas, or once Brisca's stock is out."""
    view = state.view(seat)
    if state.variant.game == "brisca" and state.variant.players == 4 and not view.stock_size:
        return set(state.cards_of((seat + 2) % 4))
    return set(getattr(view, "senas", ())) & set(DECK)


def begun(variant, seed=0, names=NAMES):
    variant = get_variant(variant)
    players = [Player(id=name, name=name) for name in names[: variant.players]]
    return Match(new_id(), variant, Random(seed).randbytes(32), players)


def act(match, action, fault=None):
    match.apply(Entry(match.next_number, "action", match.state.to_act, 0, action, fault=fault))


def finished(variant, seed=0):
    match, rng = begun(variant, seed), Random(seed)
    while match.outcome is None:
        act(match, choose(match.state, rng))
    return match


def dealt(variant, *hands, actions="", start=None, **deal):
    """A state from hands and actions written as words: `dealt(v, "1e 7e 4c", "3o 2b 12b")`."""
    state = new_match(variant, start)
    state.deal(Deal(0, [hand.split() for hand in hands], **deal))
    for action in actions.split():
        state.apply(action)
    return state


def cards_in(html):
    """Every card that a page draws, names in words or carries in an attribute."""
    drawn = set(re.findall(r'(?:#card-|")(\d\d?[oceb])"', html))
    named = {card for card in DECK if card_name(card) in html}
    return drawn | named
