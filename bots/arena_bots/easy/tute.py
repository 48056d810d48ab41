"""Tute by rules of thumb: sing, cash aces, play high unless last, and give points to a partner."""

from collections.abc import Sequence

from arena.games import SUITS, TuteView, rank_of, suit_of
from arena.games.tute import POINTS, STRENGTH, beats, winning_position

# While there is a stock, a trick with fewer points than this is not worth a trump.
_WORTH_A_TRUMP = 3


def choose(view: TuteView) -> str:
    # The swap comes before a cante, since the card that it brings may make a better one.
    for word in ("tute", "cambio", f"cante-{view.trump}", *(f"cante-{suit}" for suit in SUITS)):
        if word in view.legal_actions:
            return word
    cards = sorted(view.legal_actions, key=lambda card: _cost(view, card))
    return _follow(view, cards) if view.trick else _lead(view, cards)


def _is_half_of_a_cante(view: TuteView, card: str) -> bool:
    suit = suit_of(card)
    pair = {f"11{suit}", f"12{suit}"}
    return card in pair and suit not in view.sung and pair.issubset(view.cards)


def _cost(view: TuteView, card: str) -> tuple[int, int]:
    """How sorry we are to part with a card."""
    cost = POINTS[card] + 5 * (suit_of(card) == view.trump) + 8 * _is_half_of_a_cante(view, card)
    return cost, STRENGTH[card]


def _is_top_of_its_suit(view: TuteView, card: str) -> bool:
    suit = suit_of(card)
    above = (f"{rank}{suit}" for rank in (1, 3, 12, 11, 10, 7, 6, 5, 4))
    return all(
        other in view.actions or other in view.cards
        for other in above
        if STRENGTH[other] > STRENGTH[card]
    )


def _lead(view: TuteView, cheapest_first: Sequence[str]) -> str:
    if view.arrastre:
        # Now the others must follow suit, so a plain ace or a top three is likely to come home.
        for card in reversed(cheapest_first):
            plain = suit_of(card) != view.trump
            if plain and rank_of(card) in (1, 3) and _is_top_of_its_suit(view, card):
                return card
    return cheapest_first[0]


def _follow(view: TuteView, cheapest_first: Sequence[str]) -> str:
    position = winning_position(view.trick, view.trump)
    best = view.trick[position]
    winning = [card for card in cheapest_first if beats(card, best, view.trump)]
    losing = [card for card in cheapest_first if card not in winning]
    last = len(view.trick) == view.players - 1
    if view.players == 4 and position == len(view.trick) - 2 and losing:
        # It gives its partner points only once it sees that the trick is theirs.
        gifts = [
            card
            for card in losing
            if suit_of(card) != view.trump and not _is_half_of_a_cante(view, card)
        ]
        return max(gifts, key=POINTS.__getitem__) if last and gifts else losing[0]
    if not winning:
        return losing[0]
    card = winning[0]
    if losing and not view.arrastre:
        # Taking a plain trick in suit costs nothing, and is the way to bring points home.
        free = [c for c in winning if suit_of(c) != view.trump and not _is_half_of_a_cante(view, c)]
        if free:
            return free[-1]
        at_stake = POINTS[best] + POINTS[losing[0]]
        wants_to_sing = any(_is_half_of_a_cante(view, held) for held in view.cards)
        breaks_a_cante = _is_half_of_a_cante(view, card)
        if (at_stake < _WORTH_A_TRUMP and not wants_to_sing) or (breaks_a_cante and at_stake < 10):
            return losing[0]
    elif not last:
        # Afraid of those still to play, a beginner goes in with the best card that it has.
        return max(winning, key=STRENGTH.__getitem__)
    return card
