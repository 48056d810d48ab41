"""Group commit: what is asked for while one write is under way shares the next."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Iterator, Sequence
from typing import Generic, TypeVar

_CROWD = 128
_WORTH_A_COMMIT = 96
_FEW = 4

Item = TypeVar("Item")
Result = TypeVar("Result")


class Grouped(Generic[Item, Result]):
    """`store` gives a result for each item. If it raises, that is the whole group's answer.

    A commit costs much the same at any size, so a crowd of members has its commits spaced out by
    `gap_seconds`, or until half of them are waiting; of a large crowd, a quarter is enough. Fewer
    members get a shorter gap.
    """

    def __init__(
        self,
        store: Callable[[Sequence[Item]], Awaitable[Sequence[Result]]],
        *,
        most: int,
        gap_seconds: float,
    ) -> None:
        self._store = store
        self._most = most
        self.gap_seconds = gap_seconds
        self.trickles = False
        """Whether a small group's members go on a few at a time, with other work in between."""
        self._members = 0
        self._quorum = 0.0
        self._stored_at = float("-inf")
        self._waiting: list[tuple[Item, asyncio.Future[Result]]] = []
        self._has_quorum = asyncio.Event()
        self._flushing: asyncio.Task[None] | None = None

    @contextlib.contextmanager
    def member(self) -> Iterator[None]:
        """Counts one more that is likely to submit, for the length of the block."""
        self._count(1)
        try:
            yield
        finally:
            self._count(-1)

    def submit(self, item: Item) -> asyncio.Future[Result]:
        """An item that is cancelled while it waits for its group is not stored."""
        result: asyncio.Future[Result] = asyncio.Future()
        self._waiting.append((item, result))
        if len(self._waiting) >= self._quorum:
            self._has_quorum.set()
        if self._flushing is None:
            self._flushing = asyncio.create_task(self._flush())
        return result

    async def drain(self) -> None:
        if self._flushing is not None:
            await self._flushing

    def _count(self, more: int) -> None:
        self._members = members = self._members + more
        self._quorum = min(members / 2, max(members / 4, _WORTH_A_COMMIT), self._most)

    async def _flush(self) -> None:
        try:
            while self._waiting:
                await self._gather()
                taken, self._waiting = self._waiting[: self._most], self._waiting[self._most :]
                if len(self._waiting) < self._most:
                    self._has_quorum.clear()
                if group := [(item, result) for item, result in taken if not result.cancelled()]:
                    await self._commit(group)
                    self._stored_at = asyncio.get_running_loop().time()
        finally:
            self._flushing = None

    async def _gather(self) -> None:
        due = self._stored_at + self.gap_seconds * min(self._members / _CROWD, 1)
        if due > asyncio.get_running_loop().time():
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout_at(due):
                    await self._has_quorum.wait()

    async def _commit(self, group: Sequence[tuple[Item, asyncio.Future[Result]]]) -> None:
        try:
            values = await self._store([item for item, _ in group])
        except Exception as error:
            for _, result in group:
                if not result.done():
                    result.set_exception(error)
            return
        trickles = self.trickles and len(group) <= _CROWD
        for count, ((_, result), value) in enumerate(zip(group, values, strict=True), 1):
            if not result.done():
                result.set_result(value)
            if trickles and count % _FEW == 0:
                await asyncio.sleep(0)
