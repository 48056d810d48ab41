"""`random`: every legal action is as likely as any other."""

from arena.games import VARIANTS
from arena.sdk import Bot, Turn


def decide(turn: Turn) -> str:
    return turn.rng.choice(turn.legal_actions)


bot = Bot(decide, name="random", version="1", variants=tuple(VARIANTS), max_batch=64, instant=True)
