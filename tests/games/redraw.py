"""Deals that a seat cannot tell apart, for showing that nothing it is sent depends on the rest.

What a seat knows is decided by the second implementation, never by the views under test.
"""

from arena.games import new_match
from arena.games.truco.six import SixState
from tests.games import naive


def replayed(variant, start, deal, actions):
    """The engine's state after these actions of one hand."""
    state = new_match(variant, start)
    if isinstance(deal, naive.PicaPica):
        state = SixState(state.variant, start, after_round_hand=True)
    state.deal(deal)
    for action in actions:
        state.apply(action)
    return state


def redraw(variant, start, deal, actions, seat, rng, tries=4):
    """Another deal in which `seat` (None for a spectator) would have seen just the same.

    `start` is the score before the hand. None if no try finds one: late in a hand, the play may
    have given every card's place away.
    """
    hand = _hand_after(variant, start, deal, actions)
    own = () if seat is None else (*hand.dealt[seat], *hand.drawn[seat])
    if seat is not None and isinstance(hand, naive.Brisca):
        own += (*hand.partners_cards(seat),)
    seen = {*actions, *hand.shown, *own}
    deck = new_match(variant).variant.deck
    unseen = [card for card in deck if card not in seen]
    held = [card for cards in hand.held for card in cards if card not in seen]
    for attempt in range(tries if held and len(unseen) > 1 else 0):
        if attempt == 0:
            moved = dict(zip(unseen, rng.sample(unseen, len(unseen)), strict=True))
        else:
            # A whole shuffle seldom fits what has been said and played; one swap often does.
            card = rng.choice(held)
            holder = next(cards for cards in hand.held if card in cards)
            others = [other for other in unseen if other not in holder] or [card]
            alike = [other for other in others if other[-1] == card[-1]]
            other = rng.choice(alike if alike and attempt % 2 else others)
            moved = {card: other, other: card}
        redrawn = type(deal)(
            deal.first,
            [[moved.get(card, card) for card in cards] for cards in deal.cards],
            deal.shown,
            [moved.get(card, card) for card in deal.stock],
        )
        twin = _hand_after(variant, start, redrawn, actions)
        if twin and twin.held != hand.held and twin.known_to(seat) == hand.known_to(seat):
            return redrawn
    return None


def _hand_after(variant, start, deal, actions):
    hand = naive.begin(variant, start, deal)
    for action in actions:
        if hand.question is None or action not in hand.question[1]:
            return None
        hand.act(action)
    return hand
