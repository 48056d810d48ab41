"""What a gRPC bot can do wrong, and what must not be held against it."""

import asyncio
import time

import pytest

from arena.errors import ArenaError
from arena.seats import remote
from arena.seats.opening import bot_opener, parse_seat
from tests.bots import a_turn, calls_to
from tests.seats.playing import faults, play


@pytest.mark.parametrize(
    ("deed", "reason", "cause"),
    [
        ("illegal", "illegal", "13z"),
        ("wrong-turn", "illegal", "turn 'another', which was not asked"),
        ("no-move", "illegal", "holds no move"),
        ("error-move", "error", "out of ideas"),
        ("raise", "error", "no cards to divide"),
        ("garbage", "error", "not a DecideResponse"),
        ("huge", "error", "over the limit of 256 KiB"),
    ],
)
async def test_a_bad_reply_costs_one_turn_and_the_record_says_why(
    seat, puppet, deed, reason, cause
):
    record = await play(await seat(puppet(deed).address()))
    assert (record.ended, faults(record)) == ("played", [(0, reason)])
    assert cause in record.notes[0].text


async def test_a_bot_that_hangs_leaves_its_match_while_another_plays_on(seat, puppet, monkeypatch):
    monkeypatch.setattr(remote, "_OVERRUN_SECONDS", 0.1)
    hung, sound = [await seat(puppet(then=deed).address()) for deed in ("hold", "answer")]
    lost, played = await asyncio.gather(play(hung, 0.1), play(sound))
    assert (lost.left, lost.winner, faults(lost)) == (0, 1, [(0, "late")] * 3)
    assert (played.ended, played.faults) == ("played", [])


async def test_a_bot_that_is_gone_is_unreachable_in_all_its_matches(seat, puppet):
    server = puppet()
    bot = await seat(server.address())
    server.stop()
    for record in await asyncio.gather(*(play(bot, 0.2) for _ in range(50))):
        assert (record.left, faults(record)) == (0, [(0, "unreachable")] * 3)


async def test_a_bot_that_restarts_in_its_turn_is_asked_the_same_turn_again(seat, puppet):
    server = puppet("answer", "hold")
    playing = asyncio.create_task(play(await seat(server.address())))
    await calls_to(server, 2)
    await asyncio.to_thread(server.stop)
    await asyncio.sleep(0.2)
    server.start()
    record = await playing
    assert (record.ended, record.faults) == ("played", [])
    _, [cut_off], [again], *_ = await calls_to(server)
    assert again.turn_id == cut_off.turn_id and again.time_left_ms < cut_off.time_left_ms


async def test_unavailable_is_retried_with_the_same_turn_id(seat, puppet):
    server, turn = puppet("unavailable", "unavailable"), a_turn()
    answer = await (await seat(server.address())).decide(turn)
    assert (answer.action, answer.fault) == (turn.legal_actions[0], None)
    assert [asked.turn_id for [asked] in await calls_to(server)] == [turn.turn_id] * 3


async def test_a_bot_that_starts_slowly_is_waited_for(seat, puppet):
    server = puppet(name="sleepy")
    server.stop()
    bot = await seat(server.address(), wake=False)
    waking = asyncio.create_task(bot.wake())
    assert not (await asyncio.wait([waking], timeout=0.2))[0]
    server.start()
    assert (await waking).name == "sleepy"


async def test_a_bot_that_never_starts_is_an_error_that_says_so(puppet):
    server = puppet()
    server.stop()
    async with bot_opener(wake_seconds=0.5) as opener:
        bot = await opener.open(parse_seat(server.address()))
        with pytest.raises(ArenaError, match="no answer to Describe"):
            await bot.wake()


async def test_a_single_thread_that_is_late_once_loses_that_turn_alone(seat, puppet, monkeypatch):
    monkeypatch.setattr(remote, "_OVERRUN_SECONDS", 90)
    server = puppet("hold", threads=1)
    bot = await seat(server.address())
    slow = asyncio.create_task(bot.decide(a_turn(0.1)))
    queued = asyncio.gather(*(bot.decide(a_turn()) for _ in range(5)))
    assert (await slow).fault == "late"
    await asyncio.sleep(0.3)
    released = time.monotonic()
    server.release()
    answers = await queued
    since_ms = (time.monotonic() - released) * 1000
    # No clock ran while the thread was busy.
    assert [(a.fault, a.took_ms <= since_ms + 1) for a in answers] == [(None, True)] * 5


@pytest.mark.slow
async def test_a_stall_of_the_arena_is_not_charged_to_the_bot(seat, puppet):
    server = puppet("hold")
    asking = asyncio.create_task((await seat(server.address())).decide(a_turn(2)))
    await calls_to(server, 1)
    time.sleep(4)
    await asyncio.sleep(0.01)
    server.release()
    assert (await asking).fault is None
