from random import Random

import pytest
from msgspec.structs import replace

from arena.games import VARIANTS, new_match
from arena.sdk import Turn
from arena_bots import easy
from arena_bots.tute import foresight, hard, normal
from tests.games.tables import tute

TUTE = [name for name in VARIANTS if name.startswith("tute")]
RULE_SETS = ["tute-2p-3", "tute-3p-3", "tute-4p-3", "tute-4p-3-relaxed"]


def turn_of(state, luck=0, time_left_ms=60_000):
    return Turn(
        turn_id="t",
        match_id="m",
        view=state.view(state.to_act),
        players=("",) * state.variant.players,
        time_left_ms=time_left_ms,
        luck=luck,
    )


def hard_plays(turn):
    return hard.advise(turn).action


def dealt(variant, rng):
    state = new_match(variant)
    state.deal(state.shuffled_deal(rng))
    return state


@pytest.mark.parametrize("variant", TUTE)
def test_both_play_legally_whatever_the_others_do(variant):
    rng = Random(variant)
    state = dealt(variant, rng)
    while state.to_act is not None:
        turn = turn_of(state, rng.getrandbits(32))
        assert normal.decide(turn) in turn.legal_actions
        if rng.random() < 0.3:
            advice = hard.advise(turn)
            assert advice.action in turn.legal_actions
            assert tuple(option.action for option in advice.options) == turn.legal_actions
            assert len(advice.options) == 1 or all(0 <= o.value <= 1 for o in advice.options)
        state.apply(rng.choice(turn.legal_actions))


@pytest.mark.parametrize("variant", RULE_SETS)
def test_advice_repeats_with_the_luck(variant):
    state = dealt(variant, Random(1))
    first, again, other = (hard.advise(turn_of(state, luck)) for luck in (5, 5, 6))
    assert first == again != other


@pytest.mark.parametrize("player", [normal.decide, hard_plays])
@pytest.mark.parametrize(
    ("hands", "shown", "actions", "expected"),
    [
        ("1c 12o 12c 12e 12b 11b | 2c", "4b", "1c 2c", "tute"),
        ("1c 12o 11o 12b 11b | 2c", "4b", "1c 2c", "cante-b"),
        ("1c 7b 11b | 2c", "12b", "1c 2c", "cambio"),
        ("1c 7b 11b | 2c", "12b", "1c 2c cambio", "cante-b"),
        ("3c | 1c 2c 4c", "4b", "3c", "1c"),
    ],
)
def test_the_plain_best_action_is_found(player, hands, shown, actions, expected):
    assert player(turn_of(tute(hands, shown, actions))) == expected


@pytest.mark.parametrize("player", [normal.decide, hard_plays])
def test_a_partner_that_has_the_trick_is_fed_and_a_rival_is_not(player):
    last = "3c 2c 4c 7c 10c 10e 11e 4b 5b"
    fed = tute(f"5c 6o | 1c 4e | 6c | {last}", "2b", "5c 1c 6c")
    starved = tute(f"1c 6o | 5c 4e | 6c | {last}", "2b", "1c 5c 6c")
    assert player(turn_of(fed)) == "3c"
    assert player(turn_of(starved)) in ("2c", "4c", "7c")


def test_the_coach_values_a_tute_as_a_win_and_a_forty_above_silence():
    state = tute("1c 12o 12c 12e 12b | 2c", "4b", "1c 2c")
    assert hard.advise(turn_of(state)).options[-1].value == pytest.approx(1)
    state = tute("1c 12b 11b | 2c", "4b", "1c 2c")
    values = {option.action: option.value for option in hard.advise(turn_of(state)).options}
    assert values["cante-b"] > values["12b"] + 0.1


def test_a_low_clock_cuts_the_work(monkeypatch):
    simulate, work = foresight.simulate, []

    def counted(view, actions, tables, *rest):
        work[-1] += len(actions) * tables.size
        return simulate(view, actions, tables, *rest)

    monkeypatch.setattr(foresight, "simulate", counted)
    monkeypatch.setattr(hard, "monotonic", lambda: 0)
    turn = turn_of(dealt("tute-4p-3", Random(3)))
    for time_left_ms in (2000, 100, 10, 0):
        work.append(0)
        assert hard_plays(replace(turn, time_left_ms=time_left_ms)) in turn.legal_actions
    assert work[0] > 4 * work[1] > work[2] == work[3] == 0

    moments = iter(range(0, 1000, 10))
    monkeypatch.setattr(hard, "monotonic", lambda: next(moments))
    work.append(0)
    assert hard_plays(replace(turn, time_left_ms=2000)) in turn.legal_actions
    assert work[-1] < work[0]


def test_normal_wins_most_hands_against_easy():
    rng, won = Random(3), 0
    for number in range(150):
        state = dealt("tute-2p-3", rng)
        while state.to_act is not None:
            player = normal.decide if state.to_act == number % 2 else easy.bot.decide
            state.apply(player(turn_of(state)))
        won += state.hand_winner == number % 2
    assert won > 82
