from random import Random

import pytest

from arena.games import new_match
from arena.games.tute import POINTS, STRENGTH, playable
from tests.games.tables import play, tute, words

KINGS = "1b 12o 12c 12e 12b"


def test_cards_rank_and_score_from_the_ace_down():
    cards = sorted((card for card in POINTS if card[-1] == "c"), key=STRENGTH.get, reverse=True)
    assert " ".join(cards) == "1c 3c 12c 11c 10c 7c 6c 5c 4c 2c"
    assert [POINTS[card] for card in cards] == [11, 10, 4, 3, 2, 0, 0, 0, 0, 0]


# Bastos are trumps. In a trick of two or three cards, the partner's is the last but one.
@pytest.mark.parametrize(
    ("trick", "hand", "strict", "relaxed"),
    [
        ("12c", "1c 3c 4c 1b", "1c 3c", "1c 3c"),
        ("1c", "3c 4c 1b", "3c 4c", "3c 4c"),
        ("5b", "1o 2b 6b", "6b", "6b"),
        ("5b", "1o 2b 4b", "2b 4b", "2b 4b"),
        ("5b", "1o 2c", "1o 2c", "1o 2c"),
        ("12c", "1o 1b 2b", "1b 2b", "1b 2b"),
        ("12c", "1o 2e", "1o 2e", "1o 2e"),
        ("4c 12c", "1c 5c", "1c", "1c"),
        ("12c 2b", "1c 4c 1b", "1c 4c", "1c 4c"),
        ("12c 5b", "1o 2b 6b", "6b", "6b"),
        ("12c 5b", "1o 2b 4b", "1o 2b 4b", "1o 2b 4b"),
        ("12c 4c", "1c 2c 1b", "1c", "1c 2c"),
        ("12c 1e", "1o 2b", "2b", "1o 2b"),
        ("12c 5b 1c", "1o 2b 6b", "6b", "1o 2b 6b"),
        ("4c 12c 5c", "1c 2c", "1c", "1c 2c"),
        ("4c 12c 3c", "1c 2c", "1c", "1c"),
        ("12c 4c 5c", "1c 2c", "1c", "1c"),
    ],
)
def test_arrastre_follows_beats_and_trumps(trick, hand, strict, relaxed):
    assert list(playable(hand.split(), trick.split(), "b")) == strict.split()
    assert list(playable(hand.split(), trick.split(), "b", relaxed=True)) == relaxed.split()


@pytest.mark.parametrize(("options", "legal"), [("3", ("1b",)), ("3-relaxed", ("1b", "2b"))])
def test_only_a_relaxed_variant_lets_a_partners_card_stand(options, legal):
    state = tute("12b | 4b | 1b 2b | 3b 6b 7b 10b 11b", "5b", "12b 4b", options=options)
    assert state.legal_actions() == legal


@pytest.mark.parametrize(
    ("trick", "taker", "points"),
    [
        ("12c 3c", 1, (0, 14)),
        ("12c 1e", 0, (15, 0)),
        ("12c 2b", 1, (0, 4)),
        ("4b 1e", 0, (11, 0)),
        ("4b 2b", 0, (0, 0)),
    ],
)
def test_the_taker_scores_draws_first_and_leads(trick, taker, points):
    state = tute("12c 4b | 3c 1e 2b", "5b", trick, stock="6e 7e")
    assert (state.to_act, state.points) == (taker, points)
    assert (state.view(taker).drawn, state.view(1 - taker).drawn) == (("6e",), ("7e",))


def test_two_players_are_free_for_twelve_tricks_and_the_loser_draws_the_face_up_card():
    state = new_match("tute-2p-3")
    deal = state.shuffled_deal(Random(3))
    state.deal(deal)
    for _ in range(12):
        state.apply(state.legal_actions()[0])
        assert state.legal_actions() == state.cards_of(state.to_act)
        state.apply(state.legal_actions()[0])
    view = state.view(None)
    assert (view.face_up, view.stock_size, view.arrastre) == (None, 0, True)
    assert (view.open_cards, view.open_holders) == ((deal.shown,), (1 - state.to_act,))
    state.apply(state.legal_actions()[0])
    assert len(state.legal_actions()) < 8


def test_the_dealers_shown_card_is_public():
    view = tute("||", "5b", first=1).view(2)
    assert (view.open_cards, view.open_holders, view.trump) == (("5b",), (0,), "b")
    assert view.cards_left == (13, 13, 13)


def test_one_cante_is_allowed_for_each_trick_won_and_each_suit_once():
    state = tute("1b 3b 10b 11c 12c 11b 12b | 2e 4e 5e", "5b")
    assert words(state) == ""
    assert words(play(state, "1b 2e")) == "cante-c cante-b"
    play(state, "cante-c")
    assert (state.to_act, state.points, words(state)) == (0, (31, 0), "")
    assert state.view(1).open_cards == ("11c", "12c")
    assert {"11c", "12c"} < set(state.cards_of(0))
    assert words(play(state, "3b 4e")) == "cante-b"
    assert play(state, "cante-b").points == (81, 0)
    assert words(play(state, "10b 5e")) == ""


def test_the_card_just_drawn_can_be_sung():
    assert words(tute("1b 11c | 2e", "5b", "1b 2e", stock="12c")) == "cante-c"


def test_the_takers_partner_cannot_sing():
    state = tute("1b 2e | 2b 4e | 4b 11c 12c 5e | 6b 6e", "5b", "1b 2b 4b 6b 2e 4e")
    assert (state.to_act, words(state)) == (2, "")


@pytest.mark.parametrize("four", [KINGS, KINGS.replace("12", "11")])
def test_a_tute_wins_one_hand_at_once_whatever_the_points(four):
    state = tute(f"{four} 2e | 1e 2c", "5b", "1e 2e 2c 1b tute", first=1)
    assert (state.score, state.hand_winner, state.winner, state.to_act) == ((1, 0), 0, None, None)


def test_a_tute_may_use_sung_cards_but_needs_a_trick_of_its_own():
    state = tute(f"{KINGS} 3b 11c | 2e 4e", "5b", "1b 2e")
    assert words(state) == "cante-c tute"
    assert words(play(state, "cante-c")) == ""
    assert words(play(state, "3b 4e")) == "tute"


@pytest.mark.parametrize("held", ["7b", "2b"])
@pytest.mark.parametrize("rank", [1, 3, 12, 11, 10, 7, 6, 5, 4, 2])
def test_the_seven_takes_a_scoring_card_and_the_two_a_low_one(rank, held):
    face_up = f"{rank}b"
    state = tute(f"1e {held if held != face_up else ''} | 2e", face_up)
    assert words(state) == ""
    play(state, "1e 2e")
    takes = rank in {"7b": (1, 3, 12, 11, 10), "2b": (6, 5, 4)}[held]
    assert words(state) == ("cambio" if takes else "")
    if takes:
        view = play(state, "cambio").view(0)
        assert (view.face_up, view.open_cards, view.to_act) == (held, (face_up,), 0)
        assert face_up in view.cards and held not in view.cards


def test_a_face_up_seven_stays_after_a_swap():
    assert words(tute("1e 7b 2b | 2e", "1b", "1e 2e cambio")) == ""


def test_a_swap_is_no_declaration_and_comes_before_or_after_one():
    state = tute("1e 7b 11b 11c 12c | 2e", "12b", "1e 2e")
    assert words(state) == "cante-c cambio"
    assert words(play(state.copy(), "cambio")) == "cante-c cante-b"
    assert words(play(state.copy(), "cante-c")) == "cambio"
    assert words(play(state, "cante-c cambio")) == ""


def test_swapping_ends_with_the_stock_and_singing_does_not():
    # Seat 0 leads each card that it draws, and seat 1 never has a higher one of that suit.
    leads = ["1o", "3o", "12o", "11o", "10o", "7o", "6o", "5o", "4o", "2o", "1e", "3e"]
    follows = ["1c", "2c", "3c", "4c", "5c", "6c", "7c", "10c", "11c", "12c", "2e", "4e"]
    stock = " ".join(card for pair in zip(leads[1:], follows[1:], strict=True) for card in pair)
    state = tute("1o 7b 11e 12e | 1c", "1b", stock=stock)
    for number, trick in enumerate(zip(leads, follows, strict=True), 1):
        play(state, " ".join(trick))
        assert words(state) == ("cante-e cambio" if number <= 11 else "cante-e")


@pytest.mark.parametrize("variant", ["tute-2p-3", "tute-3p-3", "tute-4p-3"])
def test_of_level_sides_the_one_that_took_a_trick_most_recently_wins(variant):
    rng, level_hands = Random(5), 0
    while level_hands < 3:
        state = new_match(variant)
        state.deal(state.shuffled_deal(rng))
        while state.to_act is not None:
            state.apply(rng.choice(state.legal_actions()))
        level = {side for side, own in enumerate(state.points) if own == max(state.points)}
        sides = [seat % len(state.score) for seat in state.view(None).trick_winners]
        # With three players, the case worth having is a last trick taken by neither.
        if len(level) > 1 and (variant != "tute-3p-3" or sides[-1] not in level or level_hands):
            level_hands += 1
            assert state.hand_winner == [side for side in sides if side in level][-1]


@pytest.mark.parametrize(
    ("cards", "default"),
    [
        ("1o 3o 12o 11o 10o 1c 3c 7b", "7b"),
        ("1o 3o 12o 11o 10o 7c 2b 4b", "7c"),
        ("1o 3o 12o 11o 10o 7o 4e 2b", "4e"),
        ("1o 3o 12o 11o 10o 4e 4c 2b", "4c"),
        ("1o 3o 12o 11o 1c 3c 10b 10e", "10e"),
    ],
)
def test_the_default_is_the_cheapest_card_plain_before_trump(cards, default):
    assert tute(f"{cards} |", "5b").default_action() == default


def test_the_default_never_sings():
    assert tute(f"{KINGS} 11c | 2e", "5b", "1b 2e").default_action() == "2o"
