"""Parsing what somebody sent, away from the event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")

# Each busy thread takes turns at the GIL from the loop, so uploads share one.
_THREAD = ThreadPoolExecutor(1, thread_name_prefix="uploads")


async def parse_aside(parse: Callable[[], T]) -> T:
    """A thread cannot be stopped, so `parse` must bound its own work by limits."""
    return await asyncio.get_running_loop().run_in_executor(_THREAD, parse)
