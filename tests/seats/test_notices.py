import asyncio
import time

from arena.protocol.messages import Fault
from arena.protocol.v1 import bot_pb2
from arena.seats import remote
from tests.bots import a_turn
from tests.seats.playing import play

NOTICE = Fault("match", 0, "turn", "late", "no answer", "4c")


async def test_notices_come_in_order_and_are_all_sent_before_closing(seat, puppet):
    server = puppet("illegal", notify="answer")
    bot = await seat(server.address())
    record = await play(bot)
    await bot.close()
    requests = map(bot_pb2.NotifyRequest.FromString, server.requests("Notify"))
    fault, *hands, end = [notice for request in requests for notice in request.notices]
    assert fault.fault.reason == "illegal"
    assert [notice.hand_end.hand.number for notice in hands] == list(range(len(record.hands)))
    assert (end.match_id, list(end.match_end.score)) == (record.id, record.score)
    assert server.most_in_flight() == 1


async def test_a_bot_without_notify_has_no_fault_and_is_told_no_more(seat, puppet):
    bot = await seat(puppet().address())
    assert bot.listens
    assert (await play(bot)).faults == []
    assert not bot.listens


async def test_a_notify_that_hangs_costs_no_fault(seat, puppet, monkeypatch):
    monkeypatch.setattr(remote, "_NOTIFY_SECONDS", 0.2)
    bot = await seat(puppet(notify="hold").address())
    record = await play(bot)
    assert (record.ended, record.faults, bot.listens) == ("played", [], False)


async def test_no_clock_runs_while_a_single_thread_is_busy_with_a_notice(seat, puppet, monkeypatch):
    monkeypatch.setattr(remote, "_NOTIFY_SECONDS", 0.2)
    monkeypatch.setattr(remote, "_OVERRUN_SECONDS", 90)
    server = puppet(notify="hold", threads=1)
    bot = await seat(server.address())
    bot.notify(NOTICE)
    asking = asyncio.create_task(bot.decide(a_turn()))
    await asyncio.sleep(0.6)
    released = time.monotonic()
    server.release()
    assert (await asking).took_ms <= (time.monotonic() - released) * 1000 + 1
