"""Brisca. Its cards rank and count as Tute's do, and its tricks are won in the same way."""

from arena.games.brisca.state import VARIANTS, BriscaState, BriscaVariant
from arena.games.brisca.view import BriscaView
from arena.games.tute.tricks import POINTS, STRENGTH, beats, winning_position

__all__ = [
    "POINTS",
    "STRENGTH",
    "VARIANTS",
    "BriscaState",
    "BriscaVariant",
    "BriscaView",
    "beats",
    "winning_position",
]
