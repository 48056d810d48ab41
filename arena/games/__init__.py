"""The rules of the games. There is no I/O, clock or randomness here: a deal is an input.

state = new_match("truco-2p-15")
while state.winner is None:
    if state.to_act is None:
        state.deal(state.shuffled_deal(rng))
    else:
        state.apply(rng.choice(state.legal_actions()))
"""

from arena.games.brisca import BriscaView
from arena.games.cards import DECK, SUIT_NAMES, SUITS, rank_of, suit_of
from arena.games.catalog import GAMES, VARIANTS, UnknownVariant, get_variant, new_match
from arena.games.contract import (
    RULES,
    BadDeal,
    Deal,
    IllegalAction,
    State,
    Trick,
    Variant,
    View,
    normal_action,
)
from arena.games.sampling import sample_state
from arena.games.truco import TrucoView
from arena.games.tute import TuteView

__all__ = [
    "DECK",
    "GAMES",
    "RULES",
    "SUITS",
    "SUIT_NAMES",
    "VARIANTS",
    "BadDeal",
    "BriscaView",
    "Deal",
    "IllegalAction",
    "State",
    "Trick",
    "TrucoView",
    "TuteView",
    "UnknownVariant",
    "Variant",
    "View",
    "get_variant",
    "new_match",
    "normal_action",
    "rank_of",
    "sample_state",
    "suit_of",
]
