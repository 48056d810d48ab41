"""A refused action, deal or start says what is wrong with it."""

from random import Random

import pytest
from msgspec.structs import replace

from arena.errors import ArenaError
from arena.games import VARIANTS, BadDeal, Deal, IllegalAction, UnknownVariant, new_match
from tests.games.tables import all_views, play, truco, tute

TWO = "2o 10o 4c | 7e 6e 4b"
FOUR = f"{TWO} | 7c 5b 11o | 5c 12c 3e"
CARDS = [["2o", "10o", "4c"], ["7e", "6e", "4b"]]


def refusal(state, action):
    with pytest.raises(IllegalAction) as caught:
        state.apply(action)
    return str(caught.value)


@pytest.mark.parametrize(
    ("hands", "actions", "rule"),
    [
        (TWO, "7e", "seat 0 does not hold 7e"),
        (TWO, "4c 4b 4c", "seat 0 does not hold 4c"),
        (TWO, "8o", "'8o' is not a card or a word of Truco"),
        (TWO, "cambio", "'cambio' is not a card or a word of Truco"),
        (TWO, "quiero", "quiero answers a call, and no call is pending"),
        (FOUR, "paso", "no call is pending"),
        (TWO, "truco paso", "with two players there is none"),
        (FOUR, "truco paso paso", "this truco has been passed once"),
        (FOUR, "truco paso envido quiero paso", "this truco has been passed once"),
        (TWO, "truco 7e", "the truco must be answered first"),
        (TWO, "envido mazo", "the envido must be answered first"),
        (TWO, "envido truco", "the envido must be settled before truco"),
        (TWO, "truco envido retruco", "the envido must be settled before retruco"),
        (TWO, "retruco", "the next one is truco"),
        (TWO, "truco vale-cuatro", "the next one is retruco"),
        (TWO, "truco quiero 4c truco", "the next one is retruco"),
        (TWO, "truco quiero retruco", "only the side that accepted the last call may raise"),
        (TWO, "truco retruco vale-cuatro vale-cuatro", "nothing can be called above vale-cuatro"),
        (TWO, "truco retruco vale-cuatro quiero truco", "nothing can be called above"),
        (TWO, "envido envido envido", "envido cannot follow envido, envido"),
        (TWO, "real-envido envido", "envido cannot follow real-envido"),
        (TWO, "falta-envido falta-envido", "falta-envido cannot follow falta-envido"),
        (TWO, "envido no-quiero real-envido", "only one envido contest"),
        (TWO, "envido quiero truco envido", "only one envido contest"),
        (TWO, "4c 7e envido", "only during the first trick"),
        (TWO, "truco quiero envido", "once a truco has been accepted"),
        (TWO, "truco retruco envido", "once a truco has been accepted"),
        ("2o 10o 4c | 7e 6e 4e", "envido", "somebody has flor"),
        (TWO, "mazo 4c", "the hand is over"),
        (TWO, "falta-envido quiero 4c", "the match is over"),
    ],
)
def test_truco_names_the_rule_that_an_action_breaks(hands, actions, rule):
    before, _, last = actions.rpartition(" ")
    assert rule in refusal(truco(hands, before, options="15-flor"), last)


SINGER = "1b 3b 11c 12c 11e 12e 2b | 2e 4e"
# Seat 1 has no oros, and seat 2 none either.
PAIRS = "1o 2o 3o 4o 5o 6o 7o 10o 11o 12c | 6b 1c 2c | 2b 7b 1e | 12o"


@pytest.mark.parametrize(
    ("hands", "shown", "actions", "rule"),
    [
        (SINGER, "5b", "truco", "'truco' is not a card or a word of Tute"),
        (SINGER, "5b", "cante-c", "only for the seat that has just won a trick"),
        (SINGER, "5b", "cambio", "only for the seat that has just won a trick"),
        (SINGER, "5b", "1b 2e 3b tute", "only for the seat that has just won a trick"),
        (SINGER, "5b", "1b 2e cante-c cante-e", "only one declaration"),
        (SINGER, "5b", "1b 2e cante-c 3b 4e cante-c", "copas has already been sung"),
        (SINGER, "5b", "1b 2e cante-b", "needs both the 11 and the 12 of bastos"),
        (SINGER, "5b", "1b 2e tute", "all four 12s or all four 11s"),
        (SINGER, "7b", "1b 2e cambio", "a face-up 7b cannot be swapped"),
        (SINGER, "10b", "1b 2e cambio", "only the 7b takes the face-up 10b"),
        (PAIRS, "5b", "cambio", "cambio belongs to Tute for two"),
        (PAIRS, "5b", "12c 2c", "you must beat the 12c when you can (montar)"),
        (PAIRS, "5b", "12c 6b", "you must follow suit: copas were led"),
        (PAIRS, "5b", "1o 1c", "with no oros you must play a trump that beats the 1o"),
        (PAIRS, "5b", "1o 6b 2b", "with no oros you must play a trump that beats the 6b"),
    ],
)
def test_tute_names_the_rule_that_an_action_breaks(hands, shown, actions, rule):
    before, _, last = actions.rpartition(" ")
    assert rule in refusal(tute(hands, shown, before), last)


def test_there_is_no_swap_once_the_stock_is_gone():
    state = tute("|", "5b")
    for _ in range(24):
        state.apply(state.default_action())
    assert "the face-up card has been drawn" in refusal(state, "cambio")


def test_nothing_can_be_played_before_the_deal():
    assert refusal(new_match("tute-2p-3"), "1o") == "no hand has been dealt"


def test_a_long_or_broken_action_is_refused_in_one_short_line():
    rule = refusal(truco(TWO), "a\nb" * 1000)
    assert len(rule) < 120 and "\n" not in rule


def test_an_action_is_read_however_it_is_typed():
    state = truco(TWO)
    assert state.refusal(" 4C ") is None
    assert state.refusal("7E") == "seat 0 does not hold 7e"
    state.apply(" 4C ")
    assert state.actions == ("4c",)


def dealt(variant, **changes):
    rules = VARIANTS[variant]
    return replace(rules.deal_from(rules.deck, 0), **changes)


@pytest.mark.parametrize(
    ("variant", "deal", "cause"),
    [
        ("truco-2p-15", Deal(2, CARDS), "first is 2, but the seats are 0 to 1"),
        ("truco-2p-15", Deal(-1, CARDS), "first is -1"),
        ("truco-4p-15", Deal(0, CARDS), "deals to 4 seats, not 2"),
        ("truco-2p-15", Deal(0, [CARDS[0], ["7e", "6e"]]), "seat 1 must be dealt 3 cards, not 2"),
        ("truco-2p-15", Deal(0, [CARDS[0], ["7e", "6e", "4c"]]), "4c is dealt twice"),
        ("truco-2p-15", Deal(0, [CARDS[0], ["7e", "6e", "9c"]]), "'9c' is not a card"),
        ("truco-2p-15", Deal(0, CARDS, shown="1e"), "no shown card and no stock"),
        ("tute-2p-3", dealt("tute-2p-3", shown=None), "needs its shown card"),
        ("tute-2p-3", dealt("tute-2p-3", shown="13o"), "'13o' is not a card"),
        ("tute-2p-3", dealt("tute-2p-3", shown="1o"), "1o is the shown card, and is dealt as well"),
        ("tute-2p-3", dealt("tute-2p-3", stock=["1b"]), "the stock must hold 23 cards, not 1"),
        ("tute-2p-3", dealt("tute-2p-3", stock=["1o"]), "1o is dealt twice"),
        ("tute-3p-3", dealt("tute-3p-3", stock=["2o"]), "2o is left out of the deck"),
        ("tute-4p-3", dealt("tute-4p-3", shown="1o"), "must belong to the dealer, seat 3"),
    ],
)
def test_a_bad_deal_is_refused_and_changes_nothing(variant, deal, cause):
    state = new_match(variant)
    before = all_views(state)
    with pytest.raises(BadDeal, match=cause):
        state.deal(deal)
    assert all_views(state) == before


@pytest.mark.parametrize(
    ("actions", "first", "cause"),
    [
        ("4c", 1, "the hand before is unfinished"),
        ("mazo", 0, "it must be 1, not 0"),
        ("falta-envido quiero", 1, "the match is already won"),
    ],
)
def test_a_deal_must_come_in_its_turn(actions, first, cause):
    with pytest.raises(BadDeal, match=cause):
        truco(TWO, actions).deal(Deal(first, CARDS))


def test_the_lead_moves_on_one_seat_every_hand():
    state, firsts = truco(FOUR, "mazo", first=2), []
    for _ in range(4):
        state.deal(state.shuffled_deal(Random(1)))
        firsts.append(state.to_act)
        play(state, "mazo")
    assert firsts == [3, 0, 1, 2]


@pytest.mark.parametrize(
    ("variant", "start", "cause"),
    [
        ("truco-2p-15", [15, 0], "start holds 15, but a score must be 0 to 14"),
        ("truco-2p-15", [0, -1], "start holds -1"),
        ("truco-4p-15", [0, 0, 0, 0], "must hold 2 scores"),
        ("tute-3p-3", [0, 0], "must hold 3 scores"),
    ],
)
def test_a_bad_start_is_refused(variant, start, cause):
    with pytest.raises(BadDeal, match=cause):
        new_match(variant, start)


@pytest.mark.parametrize(
    ("typed", "meant"), [("tute-4p-3-relaxd", "tute-4p-3-relaxed"), ("truco", "truco-2p-15")]
)
def test_a_misspelt_variant_gets_a_suggestion(typed, meant):
    with pytest.raises(UnknownVariant, match=rf"did you mean {meant}\?"):
        new_match(typed)


@pytest.mark.parametrize("seat", [-1, 2])
def test_there_is_no_view_for_a_seat_that_is_not_there(seat):
    with pytest.raises(ArenaError, match=f"has no seat {seat}"):
        truco(TWO).view(seat)
