"""Work in the background lets pages pass."""

import asyncio

from arena.core.capacity import Capacity


async def test_it_pauses_only_while_a_page_is_being_drawn():
    capacity = Capacity(lambda: 0, lambda: None)

    async def pauses():
        step = asyncio.create_task(capacity.let_pages_pass())
        await asyncio.sleep(0)
        has_paused = not step.done()
        await step
        return has_paused

    assert not await pauses()
    async with capacity.turn_for_page() as has_turn:
        assert has_turn and await pauses()
    assert not await pauses()
