"""Argentine Truco."""

from arena.games.truco.duels import duels_of
from arena.games.truco.envido import SON_BUENAS, envido_cards, envido_count, flor_count
from arena.games.truco.senas import SENA_STRENGTH, SENAS, senas_of, signalled_strengths
from arena.games.truco.state import TrucoState
from arena.games.truco.tricks import PARDA, STRENGTH, hand_winner, trick_winner
from arena.games.truco.variants import VARIANTS, TrucoVariant
from arena.games.truco.view import DUEL_FALTA, TrucoView

__all__ = [
    "DUEL_FALTA",
    "PARDA",
    "SENAS",
    "SENA_STRENGTH",
    "SON_BUENAS",
    "STRENGTH",
    "VARIANTS",
    "TrucoState",
    "TrucoVariant",
    "TrucoView",
    "duels_of",
    "envido_cards",
    "envido_count",
    "flor_count",
    "hand_winner",
    "senas_of",
    "signalled_strengths",
    "trick_winner",
]
