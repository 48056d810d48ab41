import subprocess
import sys
from random import Random

import pytest

from arena.games import DECK, VARIANTS, new_match
from arena.games.truco import envido_count
from arena.referee.match import Player, turn_for
from arena_bots import easy, hard, normal
from arena_bots.truco import one_note
from arena_bots.truco.envido_odds import envido_chance
from arena_bots.truco.trick_odds import trick_chance
from tests.games.tables import pica_pica, random_match, truco
from tests.games.test_truco_six import SIX

TRUCO = [name for name in VARIANTS if name.startswith("truco")]
LEVELS = [pytest.param(normal.decide, id="normal"), pytest.param(hard.decide, id="hard")]
ONE_NOTE = [
    one_note.always_raises,
    one_note.always_accepts,
    one_note.always_refuses,
    one_note.always_bluffs,
    one_note.never_bluffs,
]


def turn_at(state, luck=0, time_left_ms=1000):
    players = [Player(id="", name="", luck=luck)] * state.variant.players
    return turn_for(state, "m", players, time_left_ms)


def choices(decide, state):
    return [decide(turn_at(state, luck)) for luck in range(60)]


def turns_of(variant, matches):
    rng = Random(variant)
    for _ in range(matches):
        yield from (state for state, _, _ in random_match(variant, rng) if state.to_act is not None)


@pytest.mark.parametrize("variant", TRUCO)
def test_every_player_is_legal_repeats_itself_and_never_gives_the_match_away(variant):
    for luck, state in enumerate(turns_of(variant, 2)):
        for decide in (normal.decide, hard.decide, *ONE_NOTE):
            action, after = decide(turn_at(state, luck)), state.copy()
            assert decide(turn_at(state, luck)) == action
            after.apply(action)
            assert action not in ("no-quiero", "mazo") or after.winner is None


@pytest.mark.parametrize("variant", ["truco-2p-15", "truco-4p-30-flor", "truco-6p-30-senas"])
def test_advice_gives_odds_for_every_legal_action_and_a_value_for_those_it_plays(variant):
    for state in turns_of(variant, 2):
        advice = hard.advise(turn_at(state))
        assert tuple(option.action for option in advice.options) == state.legal_actions()
        assert sum(option.chance for option in advice.options) == pytest.approx(1)
        played = {option.action: option.value for option in advice.options if option.chance}
        assert advice.action in played and all(0 <= value <= 1 for value in played.values())


def test_advice_values_follow_the_score_and_the_cards():
    def value(hands, start):
        options = hard.advise(turn_at(truco(hands, start=start))).options
        return sum(option.chance * option.value for option in options if option.chance)

    good, poor = "1e 7e 1b | 4o 5c 6b", "4o 5c 6b | 1e 7e 1b"
    assert value(poor, [0, 12]) < 0.15 < value(poor, [5, 5]) < 0.5 < value(good, [5, 5])
    assert value(good, [14, 14]) > 0.9


def test_hard_answers_the_same_with_no_time_left():
    state = truco("3e 12o 5c | 3o 2b 12b", "5c truco")
    assert hard.advise(turn_at(state, time_left_ms=1)) == hard.advise(turn_at(state))


def test_listing_the_levels_does_not_load_numpy():
    code = "import sys, arena_bots.hard, arena_bots.truco.normal; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    ("bot", "rival", "variant"),
    [(normal, easy, "truco-2p-30"), (hard, easy, "truco-2p-30"), (hard, easy, "truco-4p-30")],
)
@pytest.mark.slow
def test_the_higher_level_wins_most_matches(bot, rival, variant):
    rng, won = Random(1), 0
    for number in range(100):
        state = new_match(variant)
        while state.winner is None:
            if state.to_act is None:
                state.deal(state.shuffled_deal(rng))
            else:
                player = bot if (state.to_act + number) % 2 == 0 else rival
                state.apply(player.decide(turn_at(state, rng.getrandbits(32))))
        won += state.winner == number % 2
    assert won >= 58


@pytest.mark.parametrize("decide", LEVELS)
@pytest.mark.parametrize(
    ("hands", "actions", "start", "never"),
    [
        # Thirty-three as mano cannot lose, and a count of six hardly wins.
        ("7e 6e 4c | 3o 2b 12b", "envido falta-envido", None, "no-quiero"),
        ("7e 6e 4c | 4o 5c 6b", "falta-envido", None, "quiero"),
        # The last trick is already won, or already lost.
        ("4o 3c 6b | 5e 5o 1e", "3c 5e 4o 5o 1e truco", None, "no-quiero"),
        ("4o 3c 6b | 5e 5o 1e", "3c 5e 4o 5o 1e truco retruco", None, "quiero"),
        # The two aces do not run from a truco, and need no more than the match.
        ("4o 5c 6b | 1e 1b 3c", "4o 3c 1b truco", None, "no-quiero"),
        ("4o 5c 6b | 1e 1b 3c", "4o 3c", [0, 14], "truco"),
        # After losing the first trick, the second has to be won.
        ("3o 5c 6b | 4e 4b 2c", "3o 4e 5c", [0, 14], "4b"),
        # No ace is spent on a partner's trick.
        ("4o 5c 6b | 3e 5o 6c | 10o 1c 1b | 1e 2c 4b", "4o 3e 10o", None, "1e"),
    ],
)
def test_plain_mistakes_are_never_made(decide, hands, actions, start, never):
    state = truco(hands, actions, start=start)
    assert never in state.legal_actions() and never not in choices(decide, state)


def test_normal_bluffs_now_and_then_but_the_honest_player_never():
    state = truco("12o 5c 6b | 4e 5o 10c", "12o")
    assert 5 < choices(normal.decide, state).count("envido") < 45
    assert set(choices(one_note.never_bluffs, state)) == {"4e"}
    assert set(choices(one_note.always_bluffs, state)) == {"envido"}


def test_hard_bluffs_with_some_hopeless_counts_but_not_with_all():
    rng, calls = Random(1), []
    while len(calls) < 200:
        cards = rng.sample(DECK, 6)
        if envido_count(cards[3:]) < 20:
            state = truco(f"{' '.join(cards[:3])} | {' '.join(cards[3:])}", cards[0])
            calls.append(hard.decide(turn_at(state, len(calls))).endswith("envido"))
    assert 10 < sum(calls) < 190


def test_a_declared_count_tells_what_the_last_card_is():
    # Thirty-three with the six of swords played leaves only the seven.
    hands, tricks = "6e 7e 3c | 3o 12b 4c", "3c 4c 6e 12b"
    silent, told = (
        truco(hands, actions).view(1) for actions in (tricks, f"envido quiero {tricks}")
    )
    assert trick_chance(silent) > 0.7 and trick_chance(told) < 0.001


def test_a_call_makes_the_rivals_count_look_higher():
    hands = "4o 5c 6b | 5e 1e 4c"
    quiet, called = (envido_chance(truco(hands, word).view(1)) for word in ("4o", "real-envido"))
    assert quiet > 0.8 and called < 0.35


@pytest.mark.parametrize(
    ("decide", "hands", "actions", "expected"),
    [
        (one_note.always_raises, "7e 6e 1e | 4o 5c 6b", "real-envido", "falta-envido"),
        (one_note.always_accepts, "7e 6e 1e | 4o 5c 6b", "falta-envido", "quiero"),
        (one_note.always_refuses, "4o 5c 6b | 7e 6e 1e", "truco", "no-quiero"),
    ],
)
def test_one_note_players_keep_to_their_note(decide, hands, actions, expected):
    assert decide(turn_at(truco(hands, actions))) == expected


@pytest.mark.parametrize("decide", [easy.decide, normal.decide, hard.decide])
def test_a_partners_senas_decide_whether_a_truco_is_accepted(decide):
    def answers(partner):
        hands = f"12o 11c 6b | {partner} | 2o 2c 10b | 4o 5c 6e"
        return set(choices(decide, truco(hands, "envido no-quiero truco paso", options="15-senas")))

    assert "no-quiero" not in answers("1e 1b 7o")
    assert answers("4e 5b 10c") == {"no-quiero"}


@pytest.mark.parametrize("decide", [easy.decide, normal.decide, hard.decide])
def test_in_a_duel_a_falta_is_accepted_with_the_best_count_and_refused_with_none(decide):
    assert set(choices(decide, pica_pica(SIX, "falta-envido"))) == {"quiero"}
    assert set(choices(decide, pica_pica(SIX, "mazo mazo falta-envido"))) == {"no-quiero"}
