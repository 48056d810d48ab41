"""What holds in all variants, over seeded random matches."""

import copy
import pickle
from random import Random

import pytest

from arena.games import DECK, VARIANTS, IllegalAction, new_match
from arena.games.truco import duels_of
from tests.games import naive
from tests.games.tables import all_views, random_action, random_match

TRUCO_WORDS = "quiero no-quiero paso envido real-envido falta-envido truco retruco vale-cuatro mazo"
TUTE_WORDS = "cante-o cante-c cante-e cante-b tute cambio"
ACTIONS = [*naive.DECK, *TRUCO_WORDS.split(), *TUTE_WORDS.split()]

every_variant = pytest.mark.parametrize("variant", VARIANTS)


def compare_with_naive(variant, rng):
    for state, start, deal in random_match(variant, rng):
        if not state.actions:
            hand = naive.begin(variant, start, deal)
        else:
            hand.act(state.actions[-1])
        seat, legal, default = hand.question or (None, [], None)
        view = state.view(None)
        assert (state.to_act, list(state.legal_actions())) == (seat, legal)
        assert state.default_action() == default
        assert (list(state.score), list(state.points)) == (hand.score, hand.points)
        assert list(view.trick_winners) == hand.takers
        assert [list(state.cards_of(seat)) for seat in range(hand.players)] == hand.held
        assert set(zip(view.open_holders, view.open_cards, strict=True)) == {
            (seat, card) for seat, held in enumerate(hand.held) for card in hand.shown & set(held)
        }
        if variant.startswith("brisca"):
            for seat in range(hand.players):
                assert list(state.view(seat).partner_cards) == hand.partners_cards(seat)
                assert list(state.view(seat).drawn) == hand.drawn[seat]
        if variant.startswith("truco"):
            assert list(zip(view.declarers, view.declared_counts, strict=True)) == hand.said
            assert list(view.flor_seats) == hand.flor
            said_before = zip(view.past_declarers, view.past_declared_counts, strict=True)
            assert list(said_before) == [each for said, _ in hand.earlier for each in said]
            assert list(view.past_flor_seats) == [s for _, flor in hand.earlier for s in flor]
            for own in all_views(state):
                assert list(zip(own.sena_seats, own.senas, strict=True)) == hand.senas_to(own.seat)


def test_the_variants_are_those_of_the_rules():
    truco = {f"truco-{n}p-{to}{flor}" for n in (2, 4) for to in (15, 30) for flor in ("", "-flor")}
    truco |= {"truco-6p-30", "truco-6p-30-flor"}
    truco |= {f"{name}-senas" for name in truco if "-2p-" not in name}
    tute = {f"tute-{n}p-{to}" for n in (2, 3, 4) for to in (3, 5, 7)}
    brisca = {f"brisca-{n}p-{to}" for n in (2, 3, 4) for to in (1, 3)}
    assert set(VARIANTS) == truco | brisca | tute | {f"tute-4p-{to}-relaxed" for to in (3, 5, 7)}


@every_variant
def test_the_engine_agrees_with_a_second_implementation(variant):
    rng = Random(variant)
    for _ in range(10 if variant.startswith("truco") else 2):
        compare_with_naive(variant, rng)


@every_variant
def test_a_match_ends_when_one_side_reaches_the_target(variant):
    target, before = int(variant.split("-")[2]), None
    for step, (state, _, _) in enumerate(random_match(variant, Random(variant))):
        assert step < 2_000
        assert all(new >= old for new, old in zip(state.score, before or state.score, strict=True))
        assert (state.winner is None) == (max(state.score) < target)
        before = state.score
    assert state.score[state.winner] == target
    assert state.score.count(target) == 1
    assert (state.to_act, state.legal_actions(), state.default_action()) == (None, (), None)


@every_variant
def test_cards_are_conserved(variant):
    for state, _, deal in random_match(variant, Random(variant)):
        view = state.view(None)
        dealt = [card for cards in deal.cards for card in cards]
        found = [card for seat in range(view.players) for card in state.cards_of(seat)]
        for part in duels_of(view) if variant.startswith("truco") else [view]:
            found += [card for trick in part.tricks for card in trick.cards] + list(part.trick)
        if deal.stock:
            dealt += [*deal.stock, deal.shown]
            if view.stock_size:
                found += [*deal.stock[len(deal.stock) + 1 - view.stock_size :], view.face_up]
        assert sorted(found) == sorted(dealt)
        assert len(set(found)) == len(found)
        if variant.startswith("brisca") and not any(view.cards_left):
            assert sum(state.points) == 120
        elif state.points and not any(view.cards_left):
            sung = sum(40 if suit == view.trump else 20 for suit in view.sung)
            assert sum(state.points) == 130 + sung


@every_variant
def test_every_listed_action_applies_in_order_and_no_other_does(variant):
    rng = Random(variant)
    for state, _, _ in random_match(variant, rng):
        if rng.random() > (0.5 if variant.startswith("truco") else 0.1):
            continue
        before, applied = all_views(state), []
        for action in [*ACTIONS, "", "8o", "flor"]:
            if (rule := state.refusal(action)) is None:
                state.copy().apply(action)
                applied.append(action)
            else:
                with pytest.raises(IllegalAction) as refused:
                    state.apply(action)
                assert str(refused.value) == rule
        assert applied == list(state.legal_actions())
        assert all_views(state) == before


@every_variant
@pytest.mark.parametrize("duplicate", [lambda state: state.copy(), copy.copy])
def test_playing_on_from_a_copy_leaves_the_original_alone(variant, duplicate):
    rng, state = Random(variant), new_match(variant)
    state.deal(state.shuffled_deal(rng))
    for _ in range(6):
        before, twin = all_views(state), duplicate(state)
        assert all_views(twin) == before
        while twin.to_act is not None:
            twin.apply(random_action(twin, rng))
        if twin.winner is None:
            twin.deal(twin.shuffled_deal(rng))
        assert all_views(state) == before
        if state.to_act is not None:
            state.apply(state.legal_actions()[0])


@every_variant
def test_a_state_can_be_sent_to_another_process(variant):
    state = new_match(variant)
    state.deal(state.shuffled_deal(Random(1)))
    state.apply(state.default_action())
    assert all_views(pickle.loads(pickle.dumps(state))) == all_views(state)


@every_variant
def test_only_the_seat_to_act_is_told_its_options(variant):
    for state, _, _ in random_match(variant, Random(variant)):
        for view in all_views(state):
            asked = view.seat is not None and view.seat == state.to_act
            assert view.legal_actions == (state.legal_actions() if asked else ())
            assert view.cards == (() if view.seat is None else state.cards_of(view.seat))
            assert list(view.cards) == sorted(view.cards, key=DECK.index)
        if state.hand == 2:
            break
