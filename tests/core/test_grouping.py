import asyncio
import contextlib

import pytest

from arena.core.grouping import Grouped


def doubling(groups, most=3, gap_seconds=0):
    async def store(items):
        groups.append(items)
        await asyncio.sleep(0)
        if 13 in items:
            raise OSError("unlucky")
        return [item * 2 for item in items]

    return Grouped(store, most=most, gap_seconds=gap_seconds)


async def test_items_share_writes_in_order_and_each_gets_its_own_result():
    grouped = doubling(groups := [])
    assert await asyncio.gather(*map(grouped.submit, range(5))) == [0, 2, 4, 6, 8]
    assert groups == [[0, 1, 2], [3, 4]]


async def test_a_failed_write_fails_its_own_group_and_no_other():
    grouped = doubling([], most=2)
    *failed, later = map(grouped.submit, [12, 13, 14])
    for result in failed:
        with pytest.raises(OSError, match="unlucky"):
            await result
    assert await later == 28


async def test_an_item_that_is_cancelled_while_it_waits_is_not_stored():
    grouped = doubling(groups := [])
    given_up, kept = grouped.submit(1), grouped.submit(2)
    given_up.cancel()
    assert (await kept, groups) == (4, [[2]])


@pytest.mark.parametrize(("members", "enough"), [(6, 3), (300, 96), (400, 100)])
async def test_a_crowd_waits_between_commits_until_enough_of_it_is_there(members, enough):
    grouped = doubling(groups := [], most=512, gap_seconds=10**6)
    with contextlib.ExitStack() as crowd:
        for _ in range(members):
            crowd.enter_context(grouped.member())
        await grouped.submit(0)
        for item in [1] * enough:
            last = grouped.submit(item)
            for _ in range(10):
                await asyncio.sleep(0)
        await last
    await grouped.submit(4)
    assert groups == [[0], [1] * enough, [4]]


async def test_a_full_group_waits_for_nobody():
    grouped = doubling(groups := [], most=2, gap_seconds=10**6)
    with contextlib.ExitStack() as crowd:
        for _ in range(100):
            crowd.enter_context(grouped.member())
        await grouped.submit(0)
        await asyncio.gather(*map(grouped.submit, range(1, 5)))
    assert groups == [[0], [1, 2], [3, 4]]


async def test_a_group_that_trickles_lets_other_work_in_between():
    grouped = doubling([], most=12)
    grouped.trickles = True
    results, seen = [grouped.submit(1) for _ in range(12)], set()
    while not results[-1].done():
        await asyncio.sleep(0)
        seen.add(sum(result.done() for result in results))
    assert seen == {0, 4, 8, 12}
    await grouped.drain()
