"""Tute."""

from arena.games.tute.state import VARIANTS, TuteState, TuteVariant
from arena.games.tute.tricks import POINTS, STRENGTH, beats, playable, winning_position
from arena.games.tute.view import TuteView

__all__ = [
    "POINTS",
    "STRENGTH",
    "VARIANTS",
    "TuteState",
    "TuteVariant",
    "TuteView",
    "beats",
    "playable",
    "winning_position",
]
