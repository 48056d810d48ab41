"""House bots that think, in worker processes, so that no page or table waits for their sums."""

import asyncio
import contextlib
import heapq
import itertools
import os
import pickle
import sys
from asyncio.subprocess import PIPE, Process
from enum import IntEnum

from msgspec.structs import replace

from arena.protocol.messages import Description, Move, Notice, Turn
from arena.referee.ports import Answer, answer_of
from arena.sdk import Advice, Bot
from arena.sdk.thinking import is_async
from arena.seats.thinker import SIZE_BYTES, Job, framed

# It is our machine that makes a house bot slow, so only one that is stuck is called late.
_STUCK_SECONDS = 30.0
_SHORTEST_THOUGHT_MS = 100
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


class Priority(IntEnum):
    TABLE = 0
    COACH = 1
    BOTS = 2


def runs_in_pool(bot: Bot) -> bool:
    """One that hears notices keeps a memory, and so needs a process to itself."""
    return bot.notify is None and not is_async(bot.decide)


class ThinkingPool:
    """Workers start when they are first needed. Of two or more, one is kept for people's tables."""

    def __init__(self, size: int, stuck_seconds: float = _STUCK_SECONDS) -> None:
        self._size = size
        self._stuck_seconds = stuck_seconds
        self._idle: list[Process] = []
        self._workers: set[Process] = set()
        self._busy = 0
        self._waiting: list[tuple[Priority, int, asyncio.Future[None]]] = []
        self._arrivals = itertools.count()

    def waiting(self, priority: Priority) -> int:
        return sum(waiter[0] == priority for waiter in self._waiting)

    async def think(self, priority: Priority, job: Job, name: str, turn: Turn) -> Answer | Advice:
        """Waiting for a worker is off the bot's clock. A failure is an `Answer` with a fault."""
        await self._take_place(priority)
        try:
            if priority == Priority.TABLE and (queue := self.waiting(priority)):
                # With people waiting, the bot is told to hurry.
                hurried = max(turn.time_left_ms // (1 + queue), _SHORTEST_THOUGHT_MS)
                turn = replace(turn, time_left_ms=min(hurried, turn.time_left_ms))
            return await self._run(job, name, turn)
        finally:
            self._busy -= 1
            self._admit()

    async def close(self) -> None:
        self._idle.clear()
        await asyncio.gather(*map(self._stop, list(self._workers)))

    async def _take_place(self, priority: Priority) -> None:
        admitted: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        heapq.heappush(self._waiting, (priority, next(self._arrivals), admitted))
        self._admit()
        try:
            await admitted
        except asyncio.CancelledError:
            if not admitted.cancelled():
                self._busy -= 1
                self._admit()
            raise

    def _admit(self) -> None:
        while self._waiting:
            priority, _, admitted = self._waiting[0]
            places = self._size if priority == Priority.TABLE else max(self._size - 1, 1)
            if self._busy >= places and not admitted.cancelled():
                return
            heapq.heappop(self._waiting)
            if not admitted.cancelled():
                self._busy += 1
                admitted.set_result(None)

    async def _run(self, job: Job, name: str, turn: Turn) -> Answer | Advice:
        self._idle = [worker for worker in self._idle if worker.returncode is None]
        worker = self._idle.pop() if self._idle else await self._start()
        assert worker.stdin is not None and worker.stdout is not None
        loop = asyncio.get_running_loop()
        began, limit = loop.time(), turn.time_left_ms / 1000 + self._stuck_seconds
        result: Move | Advice | None = None
        try:
            async with asyncio.timeout(limit):
                worker.stdin.write(framed((job, name, turn)))
                size = int.from_bytes(await worker.stdout.readexactly(SIZE_BYTES))
                result = pickle.loads(await worker.stdout.readexactly(size))
        except TimeoutError:
            return Answer("", f"no answer within {limit:g} s", round(limit * 1000), "late")
        except asyncio.IncompleteReadError:
            return Answer("", "its process ended", fault="error")
        finally:
            if result is None:
                await self._stop(worker)
            else:
                self._idle.append(worker)
        if isinstance(result, Advice):
            return result
        assert result is not None
        took_ms = round((loop.time() - began) * 1000)
        return answer_of(result, took_ms)

    async def _start(self) -> Process:
        worker = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "arena.seats.thinker"),
            stdin=PIPE,
            stdout=PIPE,
            env={**os.environ, **_ONE_THREAD},
            # Ctrl-C is for the server, which would otherwise blame the bots for its workers' end.
            start_new_session=True,
        )
        self._workers.add(worker)
        return worker

    async def _stop(self, worker: Process) -> None:
        self._workers.discard(worker)
        with contextlib.suppress(ProcessLookupError):
            worker.kill()
        await worker.communicate()


class PooledBot:
    listens = False

    def __init__(self, pool: ThinkingPool, description: Description) -> None:
        self._pool = pool
        self._description = description

    async def wake(self) -> Description:
        return self._description

    async def decide(self, turn: Turn, *, urgent: bool = False) -> Answer:
        priority = Priority.TABLE if urgent else Priority.BOTS
        answer = await self._pool.think(priority, "decide", self._description.name, turn)
        assert isinstance(answer, Answer)
        return answer

    def notify(self, notice: Notice) -> None:
        pass
