import asyncio

import pytest
from msgspec.structs import replace

from arena.games import get_variant
from arena.seats.opening import bot_opener
from arena.workshop.checking import situations
from arena.workshop.hand_ins.bench import open_bench
from arena.workshop.hand_ins.finding import found_at, without_roster
from tests.contests.classes import write

POISONED = """
import os, time
def decide(turn):
    print("asked", turn.turn_id)
    if turn.turn_id.startswith("poison"):
        os._exit(1)
    if turn.turn_id.startswith("hang") or turn.time_left_ms < 500 and turn.turn_id == "slow":
        time.sleep(999)
    return turn.legal_actions[0], turn.turn_id
"""


@pytest.fixture
async def bot(tmp_path):
    write({"ana.py": POISONED}, tmp_path)
    [ana] = without_roster([found_at(tmp_path / "ana.py")])
    async with open_bench([], 90, tmp_path) as bench, bot_opener() as opener:
        bench.unpack(ana)
        yield await bench.open(opener, ana, [get_variant("truco-2p-15")], 90)


async def answers(bot, *ids):
    turn = replace(situations.match_opening("truco-2p-15", 0)[0].turn, time_left_ms=90_000)
    asked = await asyncio.gather(*(bot.decide(replace(turn, turn_id=str(id))) for id in ids))
    return [answer.fault or answer.note for answer in asked]


@pytest.mark.slow
async def test_a_turn_that_kills_a_quick_bot_spoils_none_that_went_with_it(bot, tmp_path):
    assert await answers(bot, *range(40)) == list(map(str, range(40)))
    assert await answers(bot, "a", "b", "c", "poison", "d") == ["a", "b", "c", "error", "d"]
    assert (tmp_path / "ana.log").read_text().count("asked c\n") > 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("good", "reasons"), [(10, ["it hung or crashed on 2 of 12 turns"]), (300, [])]
)
async def test_stalls_set_a_bot_aside_unless_they_are_rare(bot, monkeypatch, good, reasons):
    monkeypatch.setattr("arena.workshop.hand_ins.timing.STALLS_IN_ALL", 2)
    told = asyncio.Queue()
    bot.on_hanging = told.put
    for ids in (["poison"], range(good), ["poison again"]):
        await answers(bot, *ids)
    assert [told.get_nowait() for _ in range(told.qsize())] == reasons


@pytest.mark.slow
@pytest.mark.parametrize(("first", "asked_again"), [("hang", 3), ("slow", 4)])
async def test_a_busy_machine_stops_excusing_a_bot_that_more_time_never_helps(
    bot, monkeypatch, tmp_path, first, asked_again
):
    monkeypatch.setattr(bot, "_share_lost", lambda: 0.9)
    turn = situations.match_opening("truco-2p-15", 0)[0].turn
    for id in (first, "hang 1", "hang 2", "hang 3"):
        await bot.decide(replace(turn, turn_id=id, time_left_ms=400 if id == "slow" else 20))
    assert (tmp_path / "ana.log").read_text().count("asked again") == asked_again
