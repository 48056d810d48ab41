"""A Truco bot that calls far more often than its cards deserve."""

from arena.games.truco import STRENGTH
from arena.sdk import Bot, Choice, Turn

CALLS = ("envido", "truco", "retruco")


def decide(turn: Turn) -> Choice:
    for call in CALLS:
        if call in turn.legal_actions and turn.rng.random() < 0.5:
            return call, "all bluff"
    if "quiero" in turn.legal_actions:
        return "quiero"
    return max(turn.cards, key=STRENGTH.__getitem__)


bot = Bot(decide, name="bluffer", variants=["truco"])
