"""What a player is offered on their turn: calls, and a word on which cards may be played."""

from collections.abc import Mapping

from arena.games import View
from arena.games.cards import DECK_INDEX
from arena.site.looks import Call, Question, looks_of

Offers = tuple[tuple[Call, Question | None], ...]


def offers_for(view: View, questions: Mapping[str, Question]) -> tuple[Offers, Offers]:
    """The side bets and the other calls, each with what is asked before it is made."""
    side_bets: Offers = ()
    others: Offers = ()
    for word in view.legal_actions:
        if word not in DECK_INDEX:
            call = looks_of(view.variant).button(view, word)
            if call.is_side_bet:
                side_bets += ((call, questions.get(word)),)
            else:
                others += ((call, questions.get(word)),)
    return side_bets, others


def duty_of(view: View) -> str | None:
    """Why some of the player's cards cannot be played now, if it is their turn and some cannot."""
    if not view.legal_actions or set(view.cards).issubset(view.legal_actions):
        return None
    return looks_of(view.variant).duty(view)
