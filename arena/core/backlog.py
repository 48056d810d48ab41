"""Slow results that pages ask for, worked out in the background and then remembered."""

import asyncio
import contextlib
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Collection, Hashable, Mapping, Sequence
from typing import Generic, TypeVar

from arena.core.tasks import stop_all, surviving

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


class Backlog(Generic[K, V]):
    """One result is worked out at a time, and askers take turns, so the load has a ceiling."""

    def __init__(self, kept: int) -> None:
        self._kept = kept
        self._known: OrderedDict[K, V] = OrderedDict()
        self._wanted: dict[Hashable, list[tuple[K, Callable[[K], Awaitable[V]]]]] = {}
        self._worker: asyncio.Task[None] | None = None
        self._progress = asyncio.Event()

    @property
    def askers(self) -> Collection[Hashable]:
        """Those whose turn is yet to come."""
        return self._wanted.keys()

    @property
    def known(self) -> Mapping[K, V]:
        return self._known

    def ask(
        self, asker: Hashable, keys: Sequence[K], work: Callable[[K], Awaitable[V]]
    ) -> dict[K, V]:
        """Those that are known. The rest are queued, in place of what this asker wanted before."""
        known = {key: self._known[key] for key in keys if key in self._known}
        for key in known:
            self._known.move_to_end(key)
        if len(known) < len(keys):
            self._wanted[asker] = [(key, work) for key in reversed(keys) if key not in known]
            if self._worker is None or self._worker.done():
                self._worker = asyncio.create_task(self._work())
        return known

    async def wait_for(self, key: K, seconds: float) -> None:
        """Until it is known, or for so long. The work goes on whether or not anybody waits."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while key not in self._known:
                    await self._progress.wait()

    def forget(self, key: K) -> None:
        self._known.pop(key, None)

    async def close(self) -> None:
        await stop_all([self._worker] if self._worker else [])

    async def _work(self) -> None:
        while self._wanted:
            asker = next(iter(self._wanted))
            wanted = self._wanted.pop(asker)
            key, work = wanted.pop()
            if wanted:
                self._wanted[asker] = wanted
            if key not in self._known:
                with surviving("could not work out %s", key):
                    self._known[key] = await work(key)
                self._progress.set()
                self._progress.clear()
            if len(self._known) > self._kept:
                self._known.popitem(last=False)
