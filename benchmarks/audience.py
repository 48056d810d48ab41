"""A thousand who watch the same thing: one match, or a league's projector page. See tables.py."""

import asyncio
import contextlib
import gzip
import random
import re
from collections.abc import AsyncIterator, Callable, Coroutine
from time import monotonic

from visitors import Visitor

ARRIVING_AT_ONCE = 16
REFRESH_SECONDS = 3
_VERSION = re.compile(rb'data-version="(\w+)"')


class Audience:
    def __init__(self, port: int, size: int) -> None:
        self.people = [
            Visitor(port, f"10.2.{n // 256}.{n % 256}", language=("en", "es")[n % 2])
            for n in range(size)
        ]
        self.waits: list[tuple[float, float]] = []
        """When each thing was due to somebody, and how many milliseconds it took."""
        self._arriving = asyncio.Semaphore(ARRIVING_AT_ONCE)
        self._all_there = asyncio.Barrier(size + 1)

    def watching(self, match_id: str) -> contextlib.AbstractAsyncContextManager[None]:
        async def watch(visitor: Visitor) -> None:
            async with visitor.on_page(f"/matches/{match_id}"):
                await self._arrived()
                await asyncio.Future()

        return self._gathered(watch)

    async def see(self, index: int, due: float) -> None:
        """Waits until everybody has that moment of the match."""
        for visitor in self.people:
            while visitor.frame.index < index:
                await visitor.next_frame()
            self.waits.append((due, (visitor.frame_at - due) * 1000))

    def at_screens(self, slug: str) -> contextlib.AbstractAsyncContextManager[None]:
        """Each asks as `projector.js` does, but on time even if its last answer was late."""
        path = f"/leagues/{slug}/projector"

        async def poll(visitor: Visitor) -> None:
            seen = _version_in(await visitor.load(path))
            await self._arrived()
            due = monotonic() + random.uniform(0, REFRESH_SECONDS)
            while True:
                await asyncio.sleep(due - monotonic())
                answer = await visitor.load(f"{path}/live?seen={seen}", by_script=True)
                self.waits.append((due, (monotonic() - due) * 1000))
                seen = _version_in(answer) or seen
                due += REFRESH_SECONDS

        return self._gathered(poll)

    async def _arrived(self) -> None:
        self._arriving.release()
        await self._all_there.wait()

    @contextlib.asynccontextmanager
    async def _gathered(
        self, attend: Callable[[Visitor], Coroutine[None, None, None]]
    ) -> AsyncIterator[None]:
        async with asyncio.TaskGroup() as everybody:
            tasks = []
            for visitor in self.people:
                await self._arriving.acquire()
                tasks.append(everybody.create_task(attend(visitor)))
            await self._all_there.wait()
            yield
            for task in tasks:
                task.cancel()


def _version_in(answer: bytes) -> str:
    found = _VERSION.search(gzip.decompress(answer))
    return found[1].decode() if found else ""
