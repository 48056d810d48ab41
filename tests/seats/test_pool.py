# ruff: noqa: F811
import asyncio
import os
import sys
from itertools import count
from random import Random

import psutil
import pytest
from msgspec.structs import replace

from arena import metrics
from arena.games import new_match
from arena.seats.pool import Priority, ThinkingPool
from tests.bots import a_turn, plugin  # noqa: F401
from tests.submitted import until

# A turn's id is its order: it waits for a file of that name, and then says where it ran.
THINKER = """
import os, time
from pathlib import Path

def bot(turn):
    print("this must not reach the results")
    order, _, gate = turn.turn_id.partition(" ")
    if order == "die":
        os._exit(1)
    if order == "wait":
        Path(gate + ".begun").touch()
    while order == "hang" or (order == "wait" and not os.path.exists(gate)):
        time.sleep(0.01)
    return turn.legal_actions[0], f"{os.getpid()} {turn.time_left_ms}"
"""


@pytest.fixture
async def pools(plugin):
    plugin("thinker", THINKER)
    made = []

    def make(*arguments):
        made.append(ThinkingPool(*arguments))
        return made[-1]

    yield make
    for pool in made:
        await pool.close()


def ask(pool, priority, order="answer", seconds=60):
    turn = replace(a_turn(seconds), turn_id=order)
    return asyncio.ensure_future(pool.think(priority, "decide", "thinker", turn))


async def test_a_table_never_waits_behind_bots_and_workers_end_with_the_pool(pools, tmp_path):
    pool, gate = pools(2), tmp_path / "gate"
    league = [ask(pool, Priority.BOTS, f"wait {gate}") for _ in range(5)]
    at_the_table = await ask(pool, Priority.TABLE)
    assert not any(turn.done() for turn in league)
    gate.touch()
    answers = [at_the_table, *await asyncio.gather(*league)]
    workers = {int(answer.note.split()[0]) for answer in answers}
    assert len(workers) == 2 and os.getpid() not in workers
    await pool.close()
    assert not any(map(psutil.pid_exists, workers))


async def test_people_go_first(pools, tmp_path):
    pool, gate, order = pools(1), tmp_path / "gate", []
    running = ask(pool, Priority.BOTS, f"wait {gate}")
    await until(gate.with_suffix(".begun").exists)
    priorities = [Priority.BOTS, Priority.COACH, Priority.TABLE, Priority.TABLE]
    waiting = [ask(pool, priority) for priority in priorities]
    for number, turn in enumerate(waiting):
        turn.add_done_callback(lambda _, number=number: order.append(number))
    ask(pool, Priority.TABLE).cancel()
    await asyncio.sleep(0)
    gate.touch()
    await asyncio.gather(running, *waiting)
    assert order == [2, 3, 1, 0]


@pytest.mark.parametrize(
    ("waited", "seconds", "told", "rushed"),
    [(0, 60, 700, 0), (0.4, 60, 300, 0), (0.4, 0.2, 200, 0), (0.65, 60, 50, 1), (9, 60, 50, 1)],
)
async def test_a_table_with_others_behind_it_thinks_for_what_is_left_of_its_pause(
    pools, tmp_path, monkeypatch, waited, seconds, told, rushed
):
    pool, gate = pools(1), tmp_path / "gate"
    before = metrics.REGISTRY.get_sample_value("arena_rushed_turns_total")
    monkeypatch.setattr("arena.seats.pool.monotonic", lambda: 0)
    running = ask(pool, Priority.TABLE, f"wait {gate}")
    await until(gate.with_suffix(".begun").exists)
    first = ask(pool, Priority.TABLE, seconds=seconds)
    others = [ask(pool, each) for each in (Priority.TABLE, Priority.COACH, Priority.BOTS)]
    await until(lambda: pool.waiting(Priority.BOTS))
    monkeypatch.setattr("arena.seats.pool.monotonic", lambda: waited)
    gate.touch()
    answers = await asyncio.gather(first, running, *others)
    assert [int(answer.note.split()[1]) for answer in answers] == [told] + [60_000] * 4
    assert metrics.REGISTRY.get_sample_value("arena_rushed_turns_total") == before + rushed


@pytest.mark.parametrize("variant", ["tute-2p-3", "tute-4p-3", "brisca-2p-1"])
async def test_a_rushed_hard_does_not_search(pools, monkeypatch, variant):
    pool, state = pools(1), new_match(variant)
    state.deal(state.shuffled_deal(Random(1)))
    turn = replace(a_turn(60), view=state.view(state.to_act))
    # Every look at this clock finds a second gone.
    monkeypatch.setattr("arena.seats.pool.monotonic", count().__next__)
    asked = [pool.think(Priority.TABLE, "advise", "hard", turn) for _ in range(3)]
    _, rushed, last = await asyncio.gather(*asked)
    assert rushed.action in turn.legal_actions
    assert all(option.value is None for option in rushed.options)
    assert all(option.value is not None for option in last.options)


async def test_a_worker_that_dies_or_is_stuck_costs_one_turn(pools):
    assert (await ask(pool := pools(1), Priority.BOTS, "die")).fault == "error"
    assert (await ask(pool, Priority.BOTS)).fault is None
    assert (await ask(pool := pools(1, 0), Priority.BOTS, "hang", seconds=0.2)).fault == "late"
    assert (await ask(pool, Priority.BOTS)).fault is None


async def test_the_coach_and_bots_take_turns(pools, tmp_path):
    pool, gate, order = pools(1), tmp_path / "gate", []
    running = ask(pool, Priority.TABLE, f"wait {gate}")
    await until(gate.with_suffix(".begun").exists)
    priorities = [Priority.COACH] * 3 + [Priority.BOTS] * 3
    waiting = [ask(pool, priority) for priority in priorities]
    for priority, turn in zip(priorities, waiting, strict=True):
        turn.add_done_callback(lambda _, priority=priority: order.append(priority))
    gate.touch()
    await asyncio.gather(running, *waiting)
    assert order == [Priority.COACH, Priority.BOTS] * 3


async def test_a_worker_outlives_an_asker_who_leaves(pools, tmp_path):
    pool, gate = pools(1), tmp_path / "gate"
    first = await ask(pool, Priority.TABLE)
    leaving = ask(pool, Priority.TABLE, f"wait {gate}")
    await until(gate.with_suffix(".begun").exists)
    leaving.cancel()
    following = ask(pool, Priority.TABLE)
    gate.touch()
    assert (await following).note == first.note


@pytest.mark.skipif(sys.platform != "linux", reason="sessions share the cores only on Linux")
async def test_a_worker_gives_way_to_the_server_and_misses_its_ctrl_c(pools):
    worker = int((await ask(pools(1), Priority.BOTS)).note.split()[0])
    assert os.getsid(worker) == os.getsid(0) and os.getpgid(worker) != os.getpgid(0)
    assert psutil.Process(worker).nice() == min(psutil.Process().nice() + 5, 19)
    assert os.sched_getscheduler(worker) == os.SCHED_BATCH
