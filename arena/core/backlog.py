"""Slow results that pages ask for, worked out in the background and then remembered."""

import asyncio
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Hashable, Sequence
from typing import Generic, TypeVar

from arena.core.tasks import stop_all, surviving

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


class Backlog(Generic[K, V]):
    """One result is worked out at a time, and askers take turns, so the load has a ceiling."""

    def __init__(self, kept: int) -> None:
        self._kept = kept
        self._known: OrderedDict[K, V] = OrderedDict()
        self._wanted: dict[int, list[tuple[K, Callable[[K], Awaitable[V]]]]] = {}
        self._worker: asyncio.Task[None] | None = None

    def ask(self, asker: int, keys: Sequence[K], work: Callable[[K], Awaitable[V]]) -> dict[K, V]:
        """Those that are known. The rest are queued, in place of what this asker wanted before."""
        known = {key: self._known[key] for key in keys if key in self._known}
        for key in known:
            self._known.move_to_end(key)
        if len(known) < len(keys):
            self._wanted[asker] = [(key, work) for key in reversed(keys) if key not in known]
            if self._worker is None or self._worker.done():
                self._worker = asyncio.create_task(self._work())
        return known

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
            if len(self._known) > self._kept:
                self._known.popitem(last=False)
