"""A Truco bot that bets only on good cards."""

from arena.games.truco import STRENGTH
from arena.sdk import Bot, TrucoView, Turn


def decide(turn: Turn) -> str:
    view = turn.view
    assert isinstance(view, TrucoView)
    good_count = (view.envido_count or 0) >= 27
    good_cards = any(STRENGTH[card] >= STRENGTH["3o"] for card in turn.cards)

    if view.call is not None:
        worth_it = good_count if "envido" in view.call else good_cards
        return "quiero" if worth_it else "no-quiero"
    if good_count and "envido" in turn.legal_actions:
        return "envido"
    if good_cards and view.trick_winners and "truco" in turn.legal_actions:
        return "truco"

    weakest_first = sorted(turn.cards, key=STRENGTH.__getitem__)
    to_beat = max((STRENGTH[card] for card in view.trick), default=STRENGTH["10o"])
    return next((card for card in weakest_first if STRENGTH[card] > to_beat), weakest_first[0])


bot = Bot(decide, name="honest", variants=["truco"])
