"""A match's luck: in its record, hand by hand, and against bots that try to gain by it."""

import json
from hashlib import sha256
from pathlib import Path
from statistics import fmean, stdev

import pytest

from arena.games import VARIANTS
from arena.games.chances import PlayedHand
from arena.referee.luck import (
    LUCK_EDITION,
    luck_by_hand,
    luck_of_matches,
    match_luck,
    match_luck_by_hand,
    record_luck,
    total_luck,
)
from arena.referee.match import Entry, Match, Player
from arena.referee.records import record_of

PINNED = Path(__file__).with_name(f"luck-edition-{LUCK_EDITION}.json")


def new_match(name, seed):
    players = [Player(id=str(seat), name=str(seat)) for seat in range(VARIANTS[name].players)]
    return Match("m", VARIANTS[name], sha256(f"{name} {seed}".encode()).digest(), players)


def write(match, kind, seat=0, action=None, fault=None):
    match.apply(Entry(match.next_number, kind, seat, 0, action, fault=fault))


def move(match):
    """It says any word but a fold, a refusal or a falta, and otherwise plays its first card."""
    legal = match.state.legal_actions()
    wanted = [a for a in legal if a.startswith(("cante", "cambio", "truco", "envido", "quiero"))]
    write(match, "action", match.state.to_act, (wanted or legal)[0])


def finished(name, seed=0):
    match = new_match(name, seed)
    while match.outcome is None:
        move(match)
    return match


@pytest.mark.parametrize("name", VARIANTS)
def test_an_edition_always_gives_the_same_digits(name):
    assert match_luck(finished(name)) == json.loads(PINNED.read_text())[name]


def test_matches_judged_together_get_the_digits_that_each_gets_alone():
    matches = [finished("truco-2p-15", seed) for seed in range(10)]
    matches += [finished(name, seed) for name in VARIANTS for seed in range(2)]
    assert luck_of_matches(matches) == [*map(match_luck, matches)]


@pytest.mark.parametrize("name", VARIANTS)
def test_a_record_holds_the_luck_that_its_cards_give_and_its_hands_add_up_to_it(name):
    record = record_of(finished(name, 1))
    assert (record.deal_luck, record.luck_edition) == (record_luck(record), LUCK_EDITION)
    assert any(record.deal_luck) and sum(record.deal_luck) == pytest.approx(0, abs=1e-12)
    hands = luck_by_hand(record, record.places)
    assert hands == match_luck_by_hand(finished(name, 1))
    for side, luck in enumerate(record.deal_luck):
        assert sum(hand.deal[side] + hand.draws[side] for hand in hands) == pytest.approx(luck)
        assert hands[-1].after[side] == (side == record.winner)


def test_the_luck_of_a_match_in_play_is_secret():
    with pytest.raises(ValueError, match="secret"):
        match_luck(new_match("truco-2p-15", 0))


def resign(match):
    write(match, "resigned")


def time_out(match):
    """Seat 0 answers no more, until it is absent."""
    state = match.state
    while match.outcome is None and len(match.defaults.get(0, ())) < 3:
        if state.to_act == 0:
            write(match, "action", 0, state.default_action(), "late")
        else:
            move(match)
    if match.outcome is None:
        write(match, "absent")


def stall(match):
    """Until time is called, which ends the match with the first hand that leaves a leader."""
    write(match, "time")
    while match.outcome is None:
        move(match)


def luck_of_hand(match):
    hand = PlayedHand(match.scores[-1], match.deals[-1][0], match.state.actions)
    return total_luck(match.variant, [hand])[0]


def schemed(name, seed, scheme, sign):
    """Seat 0 is told its luck after each deal and after five tricks, and acts on it."""
    match = new_match(name, seed)
    while match.outcome is None:
        is_look = len(match.state.actions) in ((0, 10) if match.deals[-1][0].stock else (0,))
        if is_look and sign * luck_of_hand(match) > 0.02:
            scheme(match)
        else:
            move(match)
    return match


def standard_errors(sample):
    return abs(fmean(sample)) / stdev(sample) * len(sample) ** 0.5


@pytest.mark.parametrize("sign", [1, -1], ids=["on good cards", "on bad cards"])
@pytest.mark.parametrize("scheme", [resign, time_out, stall])
@pytest.mark.parametrize("name", ["truco-2p-15", "tute-2p-3", "tute-3p-3"])
def test_a_bot_that_knows_its_luck_gains_nothing_by_leaving_or_stalling(name, scheme, sign):
    matches = [schemed(name, seed, scheme, sign) for seed in range(200)]
    assert standard_errors([match_luck(match)[0] for match in matches]) < 3
    if scheme is resign:
        # The same test catches a measure that forgets the hand that was abandoned.
        forgetful = [match_luck(match)[0] - luck_of_hand(match) for match in matches]
        assert standard_errors(forgetful) > 5
