"""Luck's mean is exactly zero, however bad the estimate, and its arithmetic is exact."""

from fractions import Fraction
from itertools import permutations
from random import Random

import numpy as np
import pytest
from msgspec.structs import replace

from arena.games import DECK, VARIANTS, suit_of
from arena.games.chances import CERTAIN, PlayedHand
from arena.games.estimating import GRAIN, Estimate, Weights, luck_of, needs_of
from arena.games.truco.luck import renamings
from arena.games.tute import STRENGTH
from arena.games.tute.luck import before_draws

WITH_STOCK = [name for name, v in VARIANTS.items() if v.deal_from(v.deck, 0).stock]


def nonsense(variant):
    """An estimate with random weights."""
    rng, fitted = np.random.default_rng(0), Weights.load(Weights.path(variant))
    layers = [
        tuple(rng.integers(-GRAIN // 4, GRAIN // 4, part.shape) / GRAIN for part in layer)
        for layer in fitted.layers
    ]
    return Estimate(variant, fitted._replace(layers=layers))


def random_hand(variant, rng):
    state = variant.new_state([rng.randrange(variant.target) for _ in range(variant.sides)])
    score, deal = state.score, state.shuffled_deal(rng)
    state.deal(deal)
    while state.to_act is not None:
        state.apply(rng.choice(state.legal_actions()))
    return PlayedHand(score, deal, state.actions)


def orders(hands):
    """Six hands have too many, so they only go round the table."""
    return permutations(hands) if len(hands) < 6 else [hands[n:] + hands[:n] for n in range(6)]


def equally_likely(variant, deal):
    """Deals from a set of shuffles that is the same whichever of them it is found from."""
    deals = [replace(deal, cards=cards) for cards in orders(deal.cards)]
    if deal.stock:
        return deals
    if deal.shown is None:
        # Any renaming of the deck leaves a shuffle fair. This one is repeated until it comes round.
        renamed = dict(zip(DECK, (DECK[to] for to in renamings()[:, 1]), strict=True))
        assert sorted(renamed.values()) == sorted(DECK)
        found = [*deals]
        while (cards := [[renamed[c] for c in own] for own in deals[0].cards]) != deal.cards:
            deals = [replace(deal, cards=order) for order in orders(cards)]
            found += deals
        return found
    return [replace(other, shown=card) for other in deals for card in other.cards[deal.first - 1]]


def states_of(variant, hand):
    state = variant.new_state(hand.score)
    state.deal(hand.deal)
    yield state
    for action in hand.actions:
        state.apply(action)
        yield state


def draws_of(variant, hand):
    """For each draw, how many actions it follows, and how many cards were face down."""
    hidden = [state.view(None).stock_size - 1 for state in states_of(variant, hand)]
    return [(at, hidden[at - 1]) for at in range(1, len(hidden)) if hidden[at] < hidden[at - 1]]


@pytest.mark.parametrize("variant", VARIANTS.values(), ids=VARIANTS)
def test_the_luck_of_all_deals_adds_up_to_exactly_nothing_even_if_nobody_plays(variant):
    rng, estimate, moved = Random(variant.name), nonsense(variant), False
    for _ in range(4):
        hand = random_hand(variant, rng)
        hands = [PlayedHand(hand.score, deal, ()) for deal in equally_likely(variant, hand.deal)]
        deals, draws = np.array(estimate.luck(hands)).transpose(1, 0, 2)
        assert not (deals.sum(0).any() or deals.sum(1).any() or draws.any())
        moved |= deals.any()
    assert moved


@pytest.mark.parametrize("variant", VARIANTS.values(), ids=VARIANTS)
def test_the_luck_of_a_deal_owes_nothing_to_the_play_or_to_the_order_of_a_seats_cards(variant):
    hand = random_hand(variant, Random(variant.name))
    turned = replace(hand.deal, cards=[cards[::-1] for cards in hand.deal.cards])
    (played, _), (unplayed, _) = Estimate(variant).luck([hand, PlayedHand(hand.score, turned, ())])
    assert played == unplayed


@pytest.mark.parametrize("name", WITH_STOCK)
def test_the_luck_of_each_draw_adds_up_to_exactly_nothing_whatever_came_before(name):
    variant, rng = VARIANTS[name], Random(name)
    estimate, hand, moved = nonsense(variant), random_hand(variant, rng), 0
    stock = hand.deal.stock
    for actions, hidden in draws_of(variant, hand):
        drawn, rest = stock[:-hidden], stock[-hidden:]
        cuts = [replace(hand.deal, stock=drawn + rest[at:] + rest[:at]) for at in range(hidden)]
        before, after = (
            np.array(estimate.luck([PlayedHand(hand.score, c, hand.actions[:n]) for c in cuts]))
            for n in (actions - 1, actions)
        )
        assert not (after - before).sum(0).any()
        moved += (after - before).any()
    assert moved >= 7


def test_the_table_that_a_draw_is_judged_on_is_the_one_that_the_rules_give():
    variant, rng, words = VARIANTS["tute-2p-3"], Random(1), set()
    for _ in range(60):
        hand = random_hand(variant, rng)
        first, trump = hand.deal.first, "oceb".index(suit_of(hand.deal.shown))

        def bits(cards, trump=trump):
            return sum(1 << ("oceb".index(c[-1]) - trump) % 4 * 10 + STRENGTH[c] for c in cards)

        views = [(state.view(first), state.view(1 - first)) for state in states_of(variant, hand)]
        draws = [(at, hidden) for at, hidden in draws_of(variant, hand) if hidden > 1]
        for (at, hidden), table in zip(draws, [*before_draws(hand)][1:], strict=True):
            view = views[at][0]
            assert table[:5] + table[6:] == (
                *(bits(set(own.cards) - {own.drawn[-1]}) for own in views[at]),
                bits(hand.deal.stock[-hidden:]),
                bits(f"11{suit}" for suit in view.sung),
                bits([view.face_up]),
                view.points[first] - view.points[1 - first],
                view.leader != first,
            )
            words.update(view.actions)
    assert {"cambio", "cante-o"} <= words


@pytest.mark.parametrize("variant", VARIANTS.values(), ids=VARIANTS)
def test_no_sum_in_the_network_is_rounded_so_every_machine_agrees(variant):
    hand, weights = random_hand(variant, Random(variant.name)), Weights.load(Weights.path(variant))
    needs = np.array([needs_of(variant, hand.score, hand.deal.first)])
    features = luck_of(variant).lots(variant, [hand], needs).features[0]
    assert (features == np.rint(features)).all()
    exact = np.vectorize(Fraction)
    values, largest = exact(features[0]), abs(features).max(0)
    for number, (matrix, row) in enumerate(weights.layers, 1):
        join = np.add if number == len(weights.layers) else np.maximum
        values = join(values @ exact(matrix), exact(row))
        largest = largest @ abs(matrix) + abs(row)
    assert (exact(weights.outputs(features)[0]) == values).all()
    assert 4 * largest.max() * GRAIN ** len(weights.layers) < 2**53


@pytest.mark.parametrize("variant", VARIANTS.values(), ids=VARIANTS)
def test_a_lead_is_a_better_chance_whoever_is_first(variant):
    estimate, sides = Estimate(variant), range(variant.sides)
    for first in range(variant.players):
        level = estimate.chances([0] * variant.sides, first)
        assert sum(level) == CERTAIN and max(level) - min(level) < CERTAIN / 10
        for leader in sides if variant.target > 2 else ():
            ahead = estimate.chances([(side == leader) * 2 for side in sides], first)
            assert ahead[leader] > level[leader]


@pytest.mark.parametrize("first", [0, 1])
def test_the_three_best_cards_are_good_luck_and_count_for_more_at_the_end(first):
    variant = VARIANTS["truco-2p-15"]
    deal = variant.deal_from(["4o", "5c", "6b", "1e", "1b", "7e"], first)
    hands = [PlayedHand(score, deal, ()) for score in ((0, 0), (14, 14))]
    (early, _), (late, _) = Estimate(variant).luck(hands)
    assert 0.05 < early[1] / CERTAIN < 0.25 and 0.4 < late[1] / CERTAIN < 0.6
