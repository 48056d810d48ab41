from collections import Counter
from random import Random

import pytest

from arena.games import new_match

DEALS = 4000


@pytest.mark.parametrize("variant", ["truco-2p-15", "truco-4p-15", "tute-2p-3", "tute-3p-3"])
def test_any_card_is_as_likely_in_any_place_of_a_shuffled_deal(variant):
    state, rng, seen = new_match(variant), Random(1), Counter()
    for _ in range(DEALS):
        deal = state.shuffled_deal(rng)
        dealt = [card for cards in (*deal.cards, deal.stock) for card in cards]
        seen.update(enumerate(dealt))
    deck = state.variant.deck
    expected, freedom = DEALS / len(deck), len(dealt) * (len(deck) - 1)
    chi_squared = sum(
        (seen[place, card] - expected) ** 2 / expected
        for place in range(len(dealt))
        for card in deck
    )
    assert chi_squared < freedom + 4 * (2 * freedom) ** 0.5
