"""A server seldom looks for garbage, so what comes and goes must leave little."""

import asyncio
import gc
import weakref

import pytest

from arena.core.capacity import Capacity
from arena.core.tasks import in_background
from arena.site.rendering import environment
from arena.tables.pages.live.following import TableFollower
from tests.tables.at_table import hosting_arena, listening, two_friends  # noqa: F401


@pytest.fixture(autouse=True)
def no_collections():
    thresholds = gc.get_threshold()
    gc.disable()
    yield
    gc.set_threshold(*thresholds)
    gc.enable()


async def until(holds):
    async with asyncio.timeout(20):
        while not holds():
            await asyncio.sleep(0.01)


async def test_a_closed_connection_is_freed_without_a_collection(arena, site, monkeypatch):
    followers, begin = weakref.WeakSet(), TableFollower.__init__
    monkeypatch.setattr(
        TableFollower, "__init__", lambda own, *given: followers.add(own) or begin(own, *given)
    )
    ana, _, table = await two_friends(arena, "truco-2p-15")
    async with listening(site, f"/tables/{table.id}/live", ana) as listener:
        await listener.message()
        assert len(followers) == 1
    await until(lambda: not followers)


@pytest.mark.parametrize("included", [False, True])
def test_what_a_page_was_given_is_freed_without_a_collection(included):
    class Value:
        text = "Ana"

    page = environment().from_string("{% macro name() %}{{ value.text }}{% endmacro %}{{ name() }}")
    outer = environment().from_string("{% include page %}") if included else page
    given = weakref.ref(value := Value())
    assert outer.render(value=value, page=page) == "Ana"
    del value
    assert given() is None


async def test_the_heap_may_grow_with_the_people_present_and_no_longer(arena):
    capacity = Capacity(arena.database.wait_seconds, lambda: None)
    gc.set_threshold(1)
    async with in_background(capacity.watch()):
        await until(lambda: gc.get_threshold()[0] > 1)
        empty = gc.get_threshold()
        with capacity.attending():
            await until(lambda: gc.get_threshold() > empty)
        await until(lambda: gc.get_threshold() == empty)
