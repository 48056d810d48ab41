"""A Tute bot that keeps its good cards for tricks that are worth them."""

from arena.games import suit_of
from arena.games.tute import POINTS, STRENGTH, winning_position
from arena.sdk import Bot, Turn, TuteView


def decide(turn: Turn) -> str:
    view = turn.view
    assert isinstance(view, TuteView)
    if turn.legal_actions[-1] not in turn.cards:
        return turn.legal_actions[-1]

    cheapest_first = sorted(
        turn.legal_actions, key=lambda card: (suit_of(card) == view.trump, STRENGTH[card])
    )
    if sum(POINTS[card] for card in view.trick) >= 3:
        for card in cheapest_first:
            if winning_position([*view.trick, card], view.trump) == len(view.trick):
                return card
    return cheapest_first[0]


bot = Bot(decide, name="thrifty", variants=["tute"])
