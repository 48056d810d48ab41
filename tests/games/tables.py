"""Short ways to lay out a hand, and to play at random."""

from arena.games import DECK, VARIANTS, Deal, new_match
from arena.games.truco.six import SixState
from tests.games import naive

WEIGHTS = {"mazo": 0.1, "no-quiero": 0.5, "falta-envido": 0.15, "quiero": 2}


def truco(hands, actions="", *, first=0, start=None, options="15"):
    """`hands` is each seat's cards, as in "1e 7e 4c | 3o 2b 12b"."""
    cards = [hand.split() for hand in hands.split("|")]
    state = new_match(f"truco-{len(cards)}p-{options}", start)
    state.deal(Deal(first, cards))
    return play(state, actions)


def pica_pica(hands, actions="", *, first=0, start=(5, 0), options="30"):
    state = SixState(VARIANTS[f"truco-6p-{options}"], start, after_round_hand=True)
    state.deal(Deal(first, [hand.split() for hand in hands.split("|")]))
    return play(state, actions)


def tute(hands, shown, actions="", *, first=0, start=None, options="3", stock=""):
    """Hands and stock are filled up with the cards not named, in deck order, seat 0 first."""
    cards = [hand.split() for hand in hands.split("|")]
    variant = VARIANTS[f"tute-{len(cards)}p-{options}"]
    pile = stock.split()
    if len(cards) > 2 and shown not in cards[first - 1]:
        cards[first - 1].append(shown)
    named = {shown, *pile, *(card for hand in cards for card in hand)}
    rest = [card for card in variant.deck if card not in named]
    for hand in cards:
        while len(hand) < {2: 8, 3: 13, 4: 10}[len(cards)]:
            hand.append(rest.pop(0))
    state = variant.new_state(start)
    state.deal(Deal(first, cards, shown, pile + rest))
    return play(state, actions)


def play(state, actions):
    for action in actions.split():
        state.apply(action)
    return state


def words(state):
    return " ".join(action for action in state.legal_actions() if action not in DECK)


def random_action(state, rng):
    """Any legal action, but seldom one that cuts the hand or the match short."""
    legal = state.legal_actions()
    return rng.choices(legal, [WEIGHTS.get(action, 1) for action in legal])[0]


def random_match(variant, rng):
    """Yields (state, score before the hand, deal) after every deal and every action."""
    state, deal = new_match(variant), None
    while state.winner is None:
        start = state.score
        deal = naive.marked(variant, start, state.shuffled_deal(rng), deal)
        state.deal(deal)
        yield state, start, deal
        while state.to_act is not None:
            state.apply(random_action(state, rng))
            yield state, start, deal


def all_views(state):
    return [state.view(seat) for seat in (None, *range(state.variant.players))]
