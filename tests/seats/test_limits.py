"""A bot's own limits on batches and on calls at once."""

import asyncio

import pytest

from tests.bots import a_turn, calls_to


async def test_by_default_a_bot_gets_one_turn_at_a_time_with_its_whole_time(seat, puppet):
    server = puppet()
    bot = await seat(server.address())
    await asyncio.gather(*(bot.decide(a_turn(60)) for _ in range(20)))
    assert [[turn.time_left_ms for turn in call] for call in await calls_to(server)] == [
        [60_000]
    ] * 20
    assert server.most_in_flight() == 1


async def test_waiting_turns_travel_together_and_a_lone_one_is_not_held_back(seat, puppet):
    server = puppet("hold", max_batch=4)
    bot = await seat(server.address())
    lone = asyncio.create_task(bot.decide(a_turn()))
    await calls_to(server, 1)
    turns = [a_turn() for _ in range(10)]
    waiting = asyncio.gather(*map(bot.decide, turns))
    server.release()
    await lone
    assert [answer.action for answer in await waiting] == [t.legal_actions[0] for t in turns]
    assert [len(call) for call in await calls_to(server)] == [1, 4, 4, 2]


async def test_turns_with_different_times_do_not_share_a_deadline(seat, puppet):
    server = puppet(max_batch=8)
    bot = await seat(server.address())
    await asyncio.gather(*(bot.decide(a_turn(seconds)) for seconds in (60, 60, 70)))
    assert [len(call) for call in await calls_to(server)] == [2, 1]


@pytest.mark.parametrize("hosts", [["127.0.0.1"], ["127.0.0.1", "127.0.0.1", "LocalHost"]])
async def test_max_calls_is_used_in_full_and_shared_by_seats_at_one_address(seat, puppet, hosts):
    server = puppet(then="hold", max_calls=3)
    bots = [await seat(f"{host}:{server.port()}") for host in hosts]
    answers = asyncio.gather(*(bot.decide(a_turn()) for bot in bots for _ in range(8)))
    await calls_to(server, 3)
    await asyncio.sleep(0.1)
    server.release()
    assert {answer.fault for answer in await answers} == {None}
    assert server.most_in_flight() == 3


async def test_a_turn_that_a_person_waits_on_goes_first(seat, puppet):
    server = puppet()
    bot = await seat(server.address())
    turns = [a_turn() for _ in range(3)]
    await asyncio.gather(*(bot.decide(turn, urgent=turn is turns[2]) for turn in turns))
    asked = [turn.turn_id for [turn] in await calls_to(server)]
    assert asked == [turns[n].turn_id for n in (2, 0, 1)]
