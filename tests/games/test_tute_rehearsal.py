"""Deals played out all at once go as they do under the rules."""

from random import Random

import numpy as np
import pytest

from arena.games import SUITS, VARIANTS
from arena.games.tute import STRENGTH
from arena.games.tute.rehearsal import rehearsed
from arena_bots.easy.tute import choose


def by_easy(variant, deal):
    state = variant.new_state()
    state.deal(deal)
    while state.to_act is not None:
        state.apply(choose(state.view(state.to_act)))
    return state.points[0] - state.points[1]


def holdings(deal):
    return [
        [sum(1 << STRENGTH[card] for card in own if card[-1] == suit) for own in deal.cards]
        for suit in SUITS
    ]


@pytest.mark.parametrize("relaxed", [False, True], ids=["strict", "relaxed"])
def test_the_first_way_of_leading_mostly_ends_on_the_very_points_that_easy_gets(relaxed):
    variant, rng = VARIANTS["tute-4p-3" + "-relaxed" * relaxed], Random(1)
    deals = [variant.deal_from(rng.sample(variant.deck, 40), 0) for _ in range(400)]
    deals = [deal for deal in deals if deal.shown[-1] == "o"]
    held = np.stack([*map(holdings, deals)], -1)
    real = [by_easy(variant, deal) for deal in deals]
    right, wrong = (np.mean(rehearsed(held, r).sum(0)[0] == real) for r in (relaxed, not relaxed))
    assert right > 0.3 > 2 * wrong


def test_a_seat_with_every_trump_takes_all_the_points_and_sings_only_its_own_pair():
    held = np.roll(np.eye(4, dtype=int), 1, 1)[..., None] * 1023
    assert rehearsed(held, relaxed=False).tolist() == [[[-130]] * 2, [[-40]] * 2]
