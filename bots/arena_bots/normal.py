"""`normal`: a club player. It goes by rules, and answers at once."""

from collections.abc import Callable
from functools import cache
from importlib import import_module

from arena.games import VARIANTS, get_variant
from arena.sdk import Bot, Turn


@cache
def _player(game: str) -> Callable[[Turn], str]:
    player: Callable[[Turn], str] = import_module(f"arena_bots.{game}.normal").decide
    return player


def decide(turn: Turn) -> str:
    return _player(get_variant(turn.variant).game)(turn)


bot = Bot(decide, name="normal", version="1", variants=tuple(VARIANTS), max_batch=64, instant=True)
