import pytest

from tests.games.tables import play, truco, words


@pytest.mark.parametrize(
    ("hands", "mano", "score", "said"),
    [
        ("1o 2o 3o | 7e 6e 4b", 0, (3, 0), []),
        ("1o 2o 3o | 7e 6e 5e", 0, (0, 6), [(0, 26), (1, 38)]),
        ("1o 2o 3o | 7e 6e 5e", 1, (0, 6), [(1, 38), (0, -1)]),
        ("1o 2o 3o | 6e 10e 12e", 0, (6, 0), [(0, 26), (1, -1)]),
        ("1o 2o 3o | 6e 10e 12e", 1, (0, 6), [(1, 26), (0, -1)]),
        ("1o 2o 3o | 7e 6e 4b | 10c 11c 12c | 1b 2b 1c", 0, (6, 0), []),
        ("1o 2o 4b | 7e 1e 2e | 7c 6c 5c | 10b 11b 12b", 0, (9, 0), [(1, 30), (2, 38), (3, -1)]),
        ("1o 2o 3o | 4e 1e 2e | 1c 2c 3c | 7b 6b 5b", 1, (0, 12), [(1, 27), (2, -1), (0, -1)]),
    ],
)
def test_the_best_flor_takes_three_for_each_and_only_rivals_declare(hands, mano, score, said):
    state = truco(hands, first=mano, options="15-flor")
    view = state.view(None)
    assert (view.score, view.to_act, view.open_cards) == (score, mano, ())
    assert list(zip(view.declarers, view.declared_counts, strict=True)) == said


def test_a_flor_is_announced_at_once_and_shown_at_the_end():
    state = truco("7e 6e 4b | 1o 2o 3o", options="15-flor")
    assert state.view(0).flor_seats == (1,)
    view = play(state, "4b 2o mazo").view(0)
    assert (view.open_cards, view.open_holders, view.score) == (("1o", "3o"), (1, 1), (1, 3))


def test_anybodys_flor_rules_out_the_envido():
    state = truco("7e 6e 4b | 1o 2o 3o", options="15-flor")
    assert words(state) == "truco mazo"
    assert words(play(state, "truco")) == "quiero no-quiero retruco"


def test_a_hand_without_flor_has_its_envido():
    assert truco("7e 6e 4b | 1o 2o 3c", "envido quiero", options="15-flor").score == (2, 0)


def test_three_of_a_suit_are_only_an_envido_in_a_plain_variant():
    assert truco("7e 6e 5e | 1o 2o 3o", "envido quiero").score == (2, 0)


def test_a_flor_can_win_the_match_at_the_deal():
    state = truco("7e 6e 4b | 1o 2o 3o", start=[14, 13], options="15-flor")
    assert (state.score, state.winner, state.legal_actions()) == ((14, 15), 1, ())
    assert state.view(0).open_cards == ("1o", "2o", "3o")
