"""Brisca by rules of thumb: swap, take any trick with points in it, and otherwise play cheaply."""

from arena.games import BriscaView, suit_of
from arena.games.brisca import POINTS, STRENGTH, beats, winning_position


def choose(view: BriscaView) -> str:
    if "cambio" in view.legal_actions:
        return "cambio"
    cards = sorted(view.cards, key=lambda card: _cost(view, card))
    if not view.trick:
        return cards[0]
    position = winning_position(view.trick, view.trump)
    is_partners = view.players == 4 and position == len(view.trick) - 2
    winning = [card for card in cards if beats(card, view.trick[position], view.trump)]
    at_stake = sum(POINTS[card] for card in (*view.trick, cards[0]))
    return winning[0] if winning and at_stake and not is_partners else cards[0]


def _cost(view: BriscaView, card: str) -> tuple[int, int]:
    """How sorry we are to part with a card."""
    return POINTS[card] + 5 * (suit_of(card) == view.trump), STRENGTH[card]
