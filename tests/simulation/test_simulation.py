"""The real referee and services, on simulated time, under faults that a seed chooses."""

import asyncio
import contextlib
import logging

import async_solipsism
import pytest

from tests.simulation.processes import Process
from tests.simulation.promise import broken_promises
from tests.simulation.season import Season
from tests.simulation.world import World


async def simulate(store, seed, patch):
    world = World(store, seed, patch)
    async with world.opened(Process("onlooker", is_sheltered=True)) as onlooker:
        with contextlib.closing(onlooker.database):
            season = Season(world, onlooker)
            await season.set_up()
            try:
                with contextlib.suppress(TimeoutError):
                    await season.play()
            finally:
                world.faults.note(f"the end, after {world.faults.struck.total()} faults")
                print(*world.faults.diary, sep="\n")
            assert world.faults.struck and any(player.acknowledged for player in season.people)
            return await broken_promises(season)


@pytest.mark.slow
def test_the_promise_holds_whatever_fails(store, seed, monkeypatch, caplog, request):
    print(f"To repeat this: pytest '{request.node.nodeid}' --seeds {seed}")
    with asyncio.Runner(loop_factory=async_solipsism.EventLoop) as runner:
        broken = runner.run(simulate(store, seed, monkeypatch))
    for record in caplog.records:
        if record.levelno >= logging.ERROR and not record.message.startswith("the store failed"):
            broken.append(f"logged: {record.message}")
    if broken:
        pytest.fail("\n".join([f"with --seeds {seed}:", *broken]), pytrace=False)
