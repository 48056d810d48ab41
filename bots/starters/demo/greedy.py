"""A Tute bot that sings whenever it can and takes every trick that it can."""

from arena.games.tute import POINTS, STRENGTH, winning_position
from arena.sdk import Bot, Turn, TuteView


def decide(turn: Turn) -> str:
    view = turn.view
    assert isinstance(view, TuteView)
    cards = [action for action in turn.legal_actions if action in turn.cards]
    words = [action for action in turn.legal_actions if action not in cards]
    if words:
        return words[-1]

    winners = [
        c for c in cards if winning_position([*view.trick, c], view.trump) == len(view.trick)
    ]
    if winners:
        return max(winners, key=STRENGTH.__getitem__)
    return min(cards, key=POINTS.__getitem__)


bot = Bot(decide, name="greedy", variants=["tute"])
