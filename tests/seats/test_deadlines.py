"""Many deadlines on one timer."""

import asyncio
from functools import partial

from arena.seats.deadlines import Deadlines


async def test_each_that_is_not_cleared_is_called_once_in_its_time():
    loop, deadlines = asyncio.get_running_loop(), Deadlines()
    began, called = loop.time(), asyncio.Queue()
    seconds = {"far": 1000, "second": 0.03, "met": 0.005, "first": 0.015}
    calls = {name: partial(called.put_nowait, name) for name in seconds}
    for name, call in calls.items():
        deadlines.set(began + seconds[name], call)
    deadlines.clear(calls["met"])

    heard = {await called.get(): loop.time() - began for _ in range(2)}

    assert heard.keys() == {"first", "second"} and called.empty()
    assert all(heard[name] >= seconds[name] - 1e-6 for name in heard)


async def test_a_call_may_put_its_own_deadline_off():
    loop, deadlines, left = asyncio.get_running_loop(), Deadlines(), [1, 2]
    ended = asyncio.Event()

    def call():
        if left:
            deadlines.set(loop.time() + left.pop() / 1000, call)
        else:
            ended.set()

    deadlines.set(loop.time(), call)
    await ended.wait()
    assert not left
