"""Work that goes on in the background, whatever fails."""

import asyncio
import contextlib
import logging
from collections.abc import AsyncIterator, Coroutine, Iterable, Iterator
from typing import Any

from arena.errors import StorageError

_log = logging.getLogger(__name__)


@contextlib.asynccontextmanager
async def in_background(work: Coroutine[Any, Any, None]) -> AsyncIterator[None]:
    task = asyncio.create_task(work)
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])


async def stop_all(tasks: Iterable[asyncio.Task[Any]]) -> None:
    """Cancel them, and wait until they have ended, whatever they raise."""
    for task in (stopping := list(tasks)):
        task.cancel()
    await asyncio.gather(*stopping, return_exceptions=True)


@contextlib.contextmanager
def surviving(what_failed: str, *values: object) -> Iterator[None]:
    """For work that will be tried again. An outage of the store is logged once, elsewhere."""
    try:
        yield
    except StorageError:
        pass
    except Exception:
        _log.exception(what_failed, *values)
