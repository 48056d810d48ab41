"""The end of a match whose round's clock has run out."""

from random import Random

import pytest
from msgspec import UNSET
from msgspec.structs import replace

from arena.errors import ArenaError
from arena.games import get_variant
from arena.referee.match import Entry, Match, Player, TimeCall, leader_of
from arena.referee.records import record_of
from arena.referee.timekeeping import call_of_time, deadline_ms
from arena.referee.verify import verify

TURN_MS = 60_000


def dealt(name="truco-2p-30", seed=1):
    variant = get_variant(name)
    players = [Player(id=f"p{n}", name=f"p{n}", kind="person") for n in range(variant.players)]
    return Match("m", variant, bytes([seed]) * 32, players)


def play(match, moves=10_000, seconds=(1, 1, 1), seed=0):
    """Returns the score at the end of each hand that another followed."""
    rng, scores = Random(seed), []
    while match.outcome is None and (moves := moves - 1) >= 0:
        seat = match.state.to_act
        calm = [a for a in match.state.legal_actions() if "falta" not in a]
        at = match.last_action_ms + seconds[match.variant.side_of(seat)] * 1000
        if ended := match.apply(Entry(match.next_number, "action", seat, at, rng.choice(calm))):
            scores.append(ended.score)
    return scores


def enter(match, kind, seat=0):
    match.apply(Entry(match.next_number, kind, seat, match.last_action_ms))


@pytest.mark.parametrize("name", ["truco-2p-30", "truco-4p-30-flor", "tute-2p-3", "tute-3p-3"])
def test_the_first_hand_to_leave_one_side_ahead_is_the_last(name):
    for seed in range(25):
        match = dealt(name, seed)
        play(match, moves=seed * 2 if "tute" in name else seed, seed=seed)
        if match.outcome is None:
            enter(match, "time")
            assert all(leader_of(score) is None for score in play(match, seed=seed))
            assert match.outcome.winner == leader_of(match.outcome.score) is not None
            assert match.state.to_act is None
            verify(record_of(match))


def test_a_slow_side_that_is_ahead_must_play_to_the_target_and_so_must_its_rival():
    def after(kind, seat):
        match = dealt()
        enter(match, kind, seat)
        play(match)
        verify(record_of(match))
        return match.outcome

    on_time = after("time", 0)
    assert on_time.ended == "time" and max(on_time.score) < 30
    assert after("slow", 1 - on_time.winner) == on_time
    assert after("slow", on_time.winner).ended == "played"


def test_more_time_takes_the_call_back():
    match = dealt()
    enter(match, "time")
    enter(match, "more-time")
    play(match)
    assert (match.outcome.ended, record_of(match).time_called) == ("played", UNSET)


@pytest.mark.parametrize(
    ("seconds", "kind", "seat"), [((9, 10), "time", 0), ((4, 30), "slow", 1), ((30, 4), "slow", 0)]
)
def test_the_side_that_used_up_the_clock_is_named(seconds, kind, seat):
    match = dealt("tute-2p-3")
    play(match, moves=30, seconds=seconds)
    call = call_of_time(match, 0, 0, TURN_MS, match.last_action_ms)
    assert (call.kind, call.seat) == (kind, seat)


def test_our_outage_makes_nobody_slow():
    match = dealt("tute-2p-3")
    play(match, moves=10, seconds=(3, 3))
    back = match.last_action_ms + 600_000
    assert call_of_time(match, 0, back, TURN_MS, back + 1000).kind == "time"
    assert call_of_time(match, 0, 0, TURN_MS, back + 1000).kind == "slow"


def test_turns_are_short_after_time_and_the_one_that_is_running_is_not_cut_off():
    match = dealt("tute-2p-3")
    play(match, moves=2, seconds=(10, 10))
    match.apply(Entry(match.next_number, "time", 0, 45_000))
    assert deadline_ms(match, 60, 0) == 65_000
    assert deadline_ms(match, 30, 0) == 50_000
    play(match, moves=1, seconds=(30, 30))
    assert deadline_ms(match, 60, 0) == 70_000


def test_a_record_cannot_claim_or_ignore_a_call_of_time():
    short, whole = dealt(), dealt()
    enter(short, "time")
    play(short)
    play(whole)
    for record, call, cause in [
        (record_of(short), UNSET, "no call of time"),
        (record_of(short), TimeCall(0, 0, short.outcome.winner), "no call of time"),
        (record_of(short), TimeCall(40, 0, None), "never played"),
        (record_of(short), TimeCall(0, 0, 2), "not a side"),
        (record_of(whole), TimeCall(0, 0, None), "ended on time with hand"),
    ]:
        with pytest.raises(ArenaError, match=cause):
            verify(replace(record, time_called=call))
