"""`hard`: the strongest house bot, and the coach.

The server imports this module just to list the levels, so NumPy and each game's player are
loaded by the first turn that needs them.
"""

from importlib import import_module

from arena.games import VARIANTS, get_variant
from arena.sdk import Advice, Bot, Turn


def advise(turn: Turn) -> Advice:
    advice: Advice = import_module(f"arena_bots.{get_variant(turn.variant).game}.hard").advise(turn)
    return advice


def decide(turn: Turn) -> str:
    return advise(turn).action


bot = Bot(decide, name="hard", version="2", variants=tuple(VARIANTS), advise=advise, recalls=True)
