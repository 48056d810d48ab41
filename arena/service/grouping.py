"""Group commit: what is asked for while one write is under way shares the next."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Generic, TypeVar

# A group of this size has nothing to gain by waiting for more.
_ENOUGH = 32

Item = TypeVar("Item")
Result = TypeVar("Result")


class Grouped(Generic[Item, Result]):
    """`store` gives a result for each item. If it raises, that is the whole group's answer.

    When items come faster than they are stored, a small group waits `pause_seconds` to grow, since
    a commit costs much the same at any size. An item that comes alone does not wait.
    """

    def __init__(
        self,
        store: Callable[[Sequence[Item]], Awaitable[Sequence[Result]]],
        *,
        most: int,
        pause_seconds: float,
    ) -> None:
        self._store = store
        self._most = most
        self._pause_seconds = pause_seconds
        self._waiting: list[tuple[Item, asyncio.Future[Result]]] = []
        self._flushing: asyncio.Task[None] | None = None

    def submit(self, item: Item) -> asyncio.Future[Result]:
        """An item that is cancelled while it waits for its group is not stored."""
        result: asyncio.Future[Result] = asyncio.Future()
        self._waiting.append((item, result))
        if self._flushing is None:
            self._flushing = asyncio.create_task(self._flush())
        return result

    async def drain(self) -> None:
        if self._flushing is not None:
            await self._flushing

    async def _flush(self) -> None:
        try:
            while self._waiting:
                taken, self._waiting = self._waiting[: self._most], self._waiting[self._most :]
                if group := [(item, result) for item, result in taken if not result.cancelled()]:
                    await self._commit(group)
                if 0 < len(self._waiting) < _ENOUGH:
                    await asyncio.sleep(self._pause_seconds)
        finally:
            self._flushing = None

    async def _commit(self, group: Sequence[tuple[Item, asyncio.Future[Result]]]) -> None:
        try:
            values = await self._store([item for item, _ in group])
        except Exception as error:
            for _, result in group:
                if not result.done():
                    result.set_exception(error)
            return
        for (_, result), value in zip(group, values, strict=True):
            if not result.done():
                result.set_result(value)
