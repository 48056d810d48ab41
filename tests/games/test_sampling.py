from collections import Counter
from itertools import combinations, islice
from math import sqrt
from random import Random

import pytest
from msgspec.structs import replace

from arena import sdk
from arena.errors import ArenaError
from arena.games import DECK, VARIANTS, Deal, IllegalAction, new_match, sample_state
from arena.games.truco import envido_count
from arena.games.truco import sampling as truco_sampling
from tests.games.tables import random_action, random_match, truco, tute


def hands_of(state):
    return tuple(state.cards_of(seat) for seat in range(state.variant.players))


def replayed(view, start, deal):
    """The view that this deal would give after the same actions, by the engine alone."""
    state = new_match(view.variant, start)
    state.deal(deal)
    state.hand = view.hand
    try:
        for action in view.actions:
            state.apply(action)
    except IllegalAction:
        return None
    return state.view(view.seat)


def assert_uniform(seen, possible):
    """Every possibility came up, nothing else did, and chi-squared is within four deviations."""
    assert set(seen) == set(possible)
    due, freedom = seen.total() / len(possible), len(possible) - 1
    assert sum((n - due) ** 2 / due for n in seen.values()) <= freedom + 4 * sqrt(2 * freedom) + 4


@pytest.mark.parametrize("name", VARIANTS)
def test_a_sample_looks_the_same_from_the_seat_and_plays_on(name):
    rng = Random(name)
    seats = [None, *range(VARIANTS[name].players)]
    for state, _, _ in random_match(name, rng):
        if state.to_act is None or rng.random() < 0.25:
            view = state.view(rng.choice(seats))
            for _ in range(3):
                sample = sample_state(view, rng)
                assert sample.view(view.seat) == view
            while sample.to_act is not None:
                sample.apply(random_action(sample, rng))


@pytest.mark.parametrize("name", [name for name in VARIANTS if name.startswith("tute")])
def test_late_in_tute_every_deal_that_fits_is_equally_likely(name):
    rng = Random(name)
    hidden_at_most = 6
    state, start, deal = next(
        (state, start, deal)
        for state, start, deal in random_match(name, rng)
        if sum(map(len, hands_of(state)[1:])) <= hidden_at_most
    )
    # With two players only a spectator is still in doubt.
    view = state.view(None if state.variant.players == 2 else 0)
    others = [seat for seat in range(view.players) if seat != view.seat]
    if view.seat is None:
        while sum(state.view(None).cards_left) > hidden_at_most:
            state.apply(random_action(state, rng))
        view = state.view(None)
    truth = hands_of(state)
    pool = [card for seat in others for card in truth[seat]]

    def sharings(seats, cards):
        if not seats:
            yield {}
            return
        for own in combinations(cards, len(truth[seats[0]])):
            for rest in sharings(seats[1:], [card for card in cards if card not in own]):
                yield {seats[0]: own, **rest}

    possible = set()
    for shared in sharings(others, pool):
        swap = {}
        for seat, own in shared.items():
            gone = [card for card in truth[seat] if card not in own]
            swap.update(zip(gone, (card for card in own if card not in truth[seat]), strict=True))
        if swap.keys() & set(view.open_cards):
            continue
        cards = [[swap.get(card, card) for card in hand] for hand in deal.cards]
        other = Deal(deal.first, cards, deal.shown, [swap.get(card, card) for card in deal.stock])
        if replayed(view, start, other) == view:
            possible.add(tuple(frozenset(shared[seat]) for seat in others))
    assert tuple(frozenset(truth[seat]) for seat in others) in possible
    samples = (sample_state(view, rng) for _ in range(15 * len(possible)))
    seen = Counter(tuple(frozenset(s.cards_of(seat)) for seat in others) for s in samples)
    assert_uniform(seen, possible)


@pytest.mark.parametrize("name", [name for name in VARIANTS if name.startswith("truco")])
def test_in_truco_each_seats_true_cards_are_among_those_given(name):
    rng = Random(name)
    telling = (
        state
        for _ in range(200)
        for state, _, _ in random_match(name, rng)
        if state.view(0).declarers and sum(map(len, hands_of(state))) <= state.variant.players
    )
    for state in islice(telling, 4):
        view, truth = state.view(0), hands_of(state)
        unmet = {seat for seat in range(view.players) if len(truth[seat]) <= 1}
        for _ in range(2000):
            sample = hands_of(sample_state(view, rng))
            unmet = {seat for seat in unmet if sample[seat] != truth[seat]}
            if not unmet:
                break
        assert not unmet


@pytest.mark.parametrize(
    ("hands", "actions", "first", "options"),
    [
        ("1e 7e 4c | 6o 5o 12b", "envido quiero 4c 12b", 0, "15"),
        ("1e 2e 4c | 1o 2o 12b", "envido quiero 4c 12b", 0, "15"),
        ("1e 7e 4c | 1o 10o 12b", "envido quiero 12b", 1, "15-flor"),
        ("1e 7e 4c | 3o 2o 12o", "4c 12o", 0, "15-flor"),
        ("1e 4e 10e | 3o 2o 12o", "4e 12o", 0, "15-flor"),
        ("1e 7e 4c | 6o 10o 12o", "6o envido quiero mazo", 1, "15"),
    ],
    ids=["count", "son buenas", "no flor", "flor", "lower flor", "count shown"],
)
def test_a_rivals_truco_hand_is_uniform_over_what_it_has_told(hands, actions, first, options):
    view = truco(hands, actions, first=first, options=options).view(0)
    own = hands.split("|")[0].split()
    [played] = [card for seat, card in view.played if seat == 1]
    possible = [
        pair
        for pair in combinations([card for card in DECK if card not in (*own, played)], 2)
        if replayed(view, None, Deal(first, [own, [played, *pair]])) == view
    ]
    rng = Random(1)
    seen = Counter(sample_state(view, rng).cards_of(1) for _ in range(14 * len(possible)))
    assert_uniform(seen, possible)


def test_son_buenas_allows_an_equal_count_only_further_from_the_mano():
    # Seat 3 overtakes with 30. Seat 2 is nearer the mano, and would have won with 30 too.
    state = truco("7o 1o 4c | 4e 5b 6c | 10e 4b 12c | 7b 3b 11o", "envido quiero")
    view, rng = state.view(0), Random(2)
    assert list(zip(view.declarers, view.declared_counts, strict=True))[1:] == [
        (1, -1),
        (3, 30),
        (2, -1),
    ]
    samples = [sample_state(view, rng) for _ in range(400)]
    assert [max(envido_count(s.cards_of(seat)) for s in samples) for seat in (1, 2)] == [28, 29]


@pytest.mark.parametrize("tries", [500, 0])
def test_the_rarest_counts_are_met_with_or_without_luck(monkeypatch, tries):
    monkeypatch.setattr(truco_sampling, "_TRIES", tries)
    state = truco("7o 4o 1c | 7c 5c 1e | 7e 6e 1b | 7b 6b 1o", "envido quiero")
    view, rng = state.view(None), Random(3)
    assert view.declared_counts == (31, 32, 33, -1)
    assert all(sample_state(view, rng).view(None) == view for _ in range(20))


def test_a_swap_a_cante_and_the_last_draw_are_remembered_to_the_end():
    rng = Random(4)
    for _ in range(5):
        state = tute("1e 7o 11c 12c | 2e", "12o", "1e 2e cambio cante-c", stock="11o")
        while state.to_act is not None:
            for seat in (0, 1, None):
                assert sample_state(state.view(seat), rng).view(seat) == state.view(seat)
            state.apply(random_action(state, rng))


def test_cards_drawn_unseen_are_as_likely_in_the_hand_as_in_the_stock():
    view, rng = tute("1e | 2e", "12o", "1e 2e").view(0), Random(5)
    samples = [sample_state(view, rng) for _ in range(600)]
    unseen = [card for card in DECK if card not in (*view.cards, "1e", "2e", "12o")]
    assert_uniform(Counter(card for s in samples for card in s.cards_of(1)), unseen)
    assert_uniform(Counter(s.view(1).drawn[0] for s in samples), unseen)


def test_the_same_seed_gives_the_same_sample_and_samples_share_nothing():
    view = tute(" | | | ", "12o").view(0)
    one, again = sdk.sample_state(view, Random(6)), sample_state(view, Random(6))
    assert hands_of(one) == hands_of(again) != hands_of(sample_state(view, Random(7)))
    one.apply(one.legal_actions()[0])
    assert again.view(0) == view


def test_a_view_that_no_deal_fits_is_refused():
    view = truco("1e 7e 4c | 6o 5o 12b", "envido quiero").view(0)
    for wrong in (replace(view, declared_counts=(28, 35)), replace(view, stake=3)):
        with pytest.raises(ArenaError, match="no deal of truco-2p-15 fits this view"):
            sample_state(wrong, Random(8))
