from random import Random

import pytest

from arena.games import VARIANTS, new_match
from arena.referee.match import Player, turn_for
from arena_bots import easy, uniform
from tests.games.tables import random_match, truco, tute


def choice(state, bot=easy.bot, luck=0):
    players = [Player(id="", name="", luck=luck)] * state.variant.players
    return bot.decide(turn_for(state, "m", players, 1000))


@pytest.mark.parametrize("variant", VARIANTS)
def test_easy_wins_clearly_more_than_its_share_against_random(variant):
    rng, sides, matches, won = Random(variant), VARIANTS[variant].sides, 24, 0
    # Brisca has more luck in it.
    matches *= 3 if variant.startswith("brisca") else 1
    for number in range(matches):
        state, side = new_match(variant), number % sides
        while state.winner is None:
            if state.to_act is None:
                state.deal(state.shuffled_deal(rng))
            elif state.to_act % sides == side:
                state.apply(choice(state))
            else:
                state.apply(rng.choice(state.legal_actions()))
        won += state.winner == side
    # In pairs `easy` wins about 72% of single hands.
    assert won / matches >= 1 / sides + (0.1 if VARIANTS[variant].target == 1 else 0.2)


def test_random_picks_each_legal_action_about_equally():
    state = truco("1e 7e 4c | 3o 2b 12b")
    picks = [choice(state, uniform.bot, luck) for luck in range(800)]
    assert all(70 < picks.count(action) < 130 for action in state.legal_actions())


@pytest.mark.parametrize("variant", [name for name in VARIANTS if name.startswith("truco")])
def test_easy_never_folds_or_gives_the_match_away_by_refusing(variant):
    rng, at_stake = Random(variant), 0
    for _ in range(10):
        for state, _, _ in random_match(variant, rng):
            if state.to_act is not None:
                action, after = choice(state), state.copy()
                after.apply(action)
                assert action != "mazo" and (action != "no-quiero" or after.winner is None)
                view = state.view(state.to_act)
                at_stake += view.score[1 - view.side] + view.refuse_worth >= state.variant.target
    assert at_stake > 0


@pytest.mark.parametrize(
    ("hands", "actions", "expected"),
    [
        ("7e 1e 4c | 3o 2b 12b", "", "envido"),
        ("4o 5c 6b | 7e 6e 4c", "envido", "real-envido"),
        ("4o 5c 6b | 5e 1e 4c", "envido", "quiero"),
        ("4o 5c 6b | 5e 1e 4c", "falta-envido", "no-quiero"),
        ("4o 5c 6b | 5e 1e 4c | 1o 1c 1b | 2o 2c 2b", "falta-envido", "paso"),
        ("4o 5c 6b | 7e 6e 4c", "truco", "envido"),
        ("4o 5c 6b | 4e 5o 6c", "truco", "no-quiero"),
        ("4o 5c 6b | 12e 1o 6c", "truco", "quiero"),
        ("4o 5c 6b | 1e 3o 6c", "truco", "retruco"),
        # With no card left, but nothing beats the one on the table.
        ("4o 3c 6b | 5e 5o 1e", "3c 5e 4o 5o 1e truco", "retruco"),
        # A five is enough against a four that is already played.
        ("4o 4c 6b | 5e 5o 4e", "4o 5e 4e 6b 4c", "truco"),
        ("4o 4c 6b | 5e 5o 4e", "4o 5e 4e 6b 4c truco retruco", "vale-cuatro"),
        ("4o 4c 6b | 5e 5o 4e", "4o 5e 4e 6b truco", "no-quiero"),
        ("4o 3c 1e | 1b 4e 5o", "4o 5o 4e 3c 1e", "1b"),
        ("12o 5c 6b | 1e 2o 4c", "12o", "2o"),
        ("3o 5c 6b | 2e 12o 4c", "3o", "4c"),
        ("4o 5c 6b | 3e 5o 6c | 10o 1c 1b | 1e 2c 4b", "4o 3e 10o", "4b"),
    ],
)
def test_easy_makes_the_plain_truco_move(hands, actions, expected):
    assert choice(truco(hands, actions)) == expected


def test_easy_does_not_raise_a_hand_that_already_wins_the_match():
    assert choice(truco("4o 4c 6b | 5e 5o 4e", "4o 5e 4e 6b 4c", start=[0, 14])) == "5o"


PAIRS = "1c 2c 4c 5c 6c 7c 10c 11c 12c 1e | 3c | 1o 3b 2e | 4e"


@pytest.mark.parametrize(
    ("hands", "shown", "actions", "options", "expected"),
    [
        ("1b 12o 12c 12e 12b 11b | 2e", "5b", "1b 2e", "3", "tute"),
        ("1b 11o 12o 11b 12b | 2e", "5b", "1b 2e", "3", "cante-b"),
        ("1b 7b 11b 11c 12c | 2e", "12b", "1b 2e", "3", "cambio"),
        ("1e | 2b 4b 1b", "5b", "1e", "3", "2b"),
        ("2e 12c 12o | 2b 1b 4c", "5b", "2e", "3", "4c"),
        (PAIRS, "5b", "1c 3c", "3-relaxed", "2e"),
        ("5c | 2c 4c 6c 7c 10c 11c 12c | 1c 3c | 1b", "2b", "5c", "3", "12c"),
        ("5c 2c | 6c | 7c | 10c 1c", "2b", "5c 6c 7c", "3", "10c"),
        ("5c 2c | 1c | 7c | 4c 3c", "2b", "5c 1c 7c", "3", "3c"),
    ],
)
def test_easy_makes_the_plain_tute_move(hands, shown, actions, options, expected):
    assert choice(tute(hands, shown, actions, options=options)) == expected
