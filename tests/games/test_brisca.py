"""Brisca's own rules. The worked positions in cases/ hold more."""

from collections import Counter
from random import Random

import pytest
from msgspec.structs import replace

from arena.games import VARIANTS, BadDeal, IllegalAction, new_match, sample_state
from tests.games.brisca_hands import brisca, tied_hand
from tests.games.tables import play, random_match
from tests.games.test_sampling import assert_uniform


def test_the_seven_and_then_the_two_may_be_swapped_on_one_turn():
    state = brisca("1c 7b 2b | 4c 2e 6e", "1b", "1c 4c cambio cambio")
    view = state.view(1)
    assert (view.face_up, view.open_cards, view.to_act) == ("2b", ("1b", "7b"), 0)
    assert {"1b", "7b"} < set(state.cards_of(0))
    assert state.refusal("cambio") == "a face-up 2b cannot be swapped"


@pytest.mark.parametrize(
    ("actions", "rule"),
    [
        ("", "only for a side that has taken a trick"),
        ("1c 4c", "only the 7b takes the face-up 1b"),
        ("1c 4c 5o", "only for a side that has taken a trick"),
    ],
)
def test_a_refused_swap_names_its_rule(actions, rule):
    with pytest.raises(IllegalAction, match=rule):
        brisca("1c 2b 5o | 4c 7b 6e", "1b", f"{actions} cambio")


@pytest.mark.parametrize("players", [2, 3, 4])
def test_nobody_wins_a_hand_whose_highest_total_is_shared_and_the_match_goes_on(players):
    deal, actions = tied_hand(f"brisca-{players}p-1")
    state = new_match(f"brisca-{players}p-1")
    assert not state.view(0).is_tied
    state.deal(deal)
    assert not play(state, " ".join(actions[:-1])).view(0).is_tied
    view = play(state, actions[-1]).view(0)
    assert view.is_tied and (view.hand_winner, view.winner, sum(view.score)) == (None, None, 0)
    assert sample_state(view, Random(0)).view(0) == view
    state.deal(state.shuffled_deal(Random(0)))
    assert state.first == (deal.first + 1) % players


@pytest.mark.parametrize("players", [2, 3, 4])
def test_only_partners_see_each_others_cards_and_only_once_the_stock_is_drawn(players):
    for state, _, _ in random_match(f"brisca-{players}p-1", Random(players)):
        assert state.view(None).partner_cards == ()
        shared = players == 4 and len(state.view(None).trick_winners) >= 7
        for seat in range(players):
            expected = state.cards_of((seat + 2) % 4) if shared else ()
            assert state.view(seat).partner_cards == expected


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"shown": None}, "needs its shown card"),
        ({"shown": "8o"}, "is not a card"),
        ({"shown": "2o"}, "2o is left out of the deck"),
        ({"shown": "1o"}, "is dealt as well"),
        ({"stock": ()}, "must hold 29 cards, not 0"),
        ({"cards": [["1o"], ["3o"], ["4o"]]}, "must be dealt 3 cards"),
    ],
)
def test_an_impossible_deal_is_refused_with_its_cause(change, cause):
    variant = VARIANTS["brisca-3p-3"]
    with pytest.raises(BadDeal, match=cause):
        variant.new_state().deal(replace(variant.deal_from(variant.deck, 0), **change))


def test_every_hand_that_a_rival_could_hold_is_sampled_equally_often():
    rng = Random(0)
    matches = random_match("brisca-2p-1", rng)
    state = next(state for state, _, _ in matches if state.view(0).stock_size == 4)
    view = state.view(0)
    seen = Counter(sample_state(view, rng).cards_of(1) for _ in range(400))
    assert not view.open_cards and state.cards_of(1) in seen and len(seen) == 20
    assert_uniform(seen, seen)
