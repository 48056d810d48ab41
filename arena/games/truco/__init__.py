"""Argentine Truco."""

from arena.games.truco.envido import SON_BUENAS, envido_cards, envido_count, flor_count
from arena.games.truco.state import VARIANTS, TrucoState, TrucoVariant
from arena.games.truco.tricks import PARDA, STRENGTH, hand_winner, trick_winner
from arena.games.truco.view import TrucoView

__all__ = [
    "PARDA",
    "SON_BUENAS",
    "STRENGTH",
    "VARIANTS",
    "TrucoState",
    "TrucoVariant",
    "TrucoView",
    "envido_cards",
    "envido_count",
    "flor_count",
    "hand_winner",
    "trick_winner",
]
