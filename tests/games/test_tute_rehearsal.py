"""Deals played out all at once go as they do under the rules."""

from random import Random

import numpy as np
import pytest

from arena.games import SUITS, VARIANTS
from arena.games.tute import POINTS, STRENGTH, beats, winning_position
from arena.games.tute.rehearsal import rehearsed
from arena_bots.easy.tute import choose


def by_thumb(view):
    """`easy` leads and plays last as a rehearsal does, but between those it is more afraid."""
    if len(view.trick) not in (1, 2):
        return choose(view)
    cards = sorted(view.legal_actions, key=lambda c: (POINTS[c] + 5 * (c[-1] == "o"), STRENGTH[c]))
    taker, suit = winning_position(view.trick, "o"), view.trick[0][-1]
    top = f"3{suit}" if f"1{suit}" in view.actions[: -len(view.trick)] else f"1{suit}"
    over = [card for card in cards if beats(card, view.trick[taker], "o")]
    under = [card for card in cards if card not in over]
    if under and taker == len(view.trick) - 2:
        gifts = [card for card in under if POINTS[card] >= 10 and card[-1] != "o"]
        return (gifts if gifts and view.trick[taker] in (top, "1o") else under)[0]
    return top if top in over and suit != "o" else (over or under)[0]


def played(variant, deal):
    state = variant.new_state()
    state.deal(deal)
    while state.to_act is not None:
        state.apply(by_thumb(state.view(state.to_act)))
    return state.points[0] - state.points[1]


def holdings(deal):
    return [
        [sum(1 << STRENGTH[card] for card in own if card[-1] == suit) for own in deal.cards]
        for suit in SUITS
    ]


@pytest.mark.parametrize("relaxed", [False, True], ids=["strict", "relaxed"])
def test_the_first_way_of_leading_mostly_ends_on_the_very_points_of_a_real_hand(relaxed):
    variant, rng = VARIANTS["tute-4p-3" + "-relaxed" * relaxed], Random(1)
    deals = [variant.deal_from(rng.sample(variant.deck, 40), 0) for _ in range(400)]
    deals = [deal for deal in deals if deal.shown[-1] == "o"]
    held = np.stack([*map(holdings, deals)], -1)
    real = [played(variant, deal) for deal in deals]
    right, wrong = (np.mean(rehearsed(held, r).sum(0)[0] == real) for r in (relaxed, not relaxed))
    assert right > max(0.3, 2 * wrong)


def test_a_seat_with_every_trump_takes_all_the_points_and_sings_only_its_own_pair():
    held = np.roll(np.eye(4, dtype=int), 1, 1)[..., None] * 1023
    assert rehearsed(held, relaxed=False).tolist() == [[[-130]] * 2, [[-40]] * 2]
