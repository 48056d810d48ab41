"""What a player is offered on their turn: calls, and a word on which cards may be played."""

from arena.games import DECK, View
from arena.site.looks import Call, looks_of


def calls_for(view: View) -> list[Call]:
    button = looks_of(view.variant).button
    return [button(view, word) for word in view.legal_actions if word not in DECK]


def duty_of(view: View) -> str | None:
    """Why some of the player's cards cannot be played now, if it is their turn and some cannot."""
    if not view.legal_actions or set(view.cards).issubset(view.legal_actions):
        return None
    return looks_of(view.variant).duty(view)
