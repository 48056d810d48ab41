"""House bots that think, in worker processes, so that no page or table waits for their sums."""

import asyncio
import contextlib
import os
import pickle
import sys
from asyncio.subprocess import PIPE, Process
from collections import deque
from enum import Enum
from time import monotonic

import psutil
from msgspec.structs import replace

from arena import metrics
from arena.protocol.messages import Description, Move, Notice, Turn
from arena.referee.ports import Answer, answer_of
from arena.sdk import Advice, Bot
from arena.sdk.thinking import is_async
from arena.seats.thinker import SIZE_BYTES, Job, framed

# It is our machine that makes a house bot slow, so only one that is stuck is called late.
_STUCK_SECONDS = 30.0
# A table shows a thinker's move after 0.9 s, which hides a wait and a thought of this long.
_HIDDEN_MS = 700
# Too short for `hard` to search. Even its smallest search costs half as much as its largest.
_RUSHED_MS = 50
_NICENESS = 5
_ENVIRONMENT = {
    **dict.fromkeys(
        ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"),
        "1",
    ),
    # Otherwise glibc hands each large array back to the kernel, and faults it in again.
    **dict.fromkeys(("MALLOC_TRIM_THRESHOLD_", "MALLOC_MMAP_THRESHOLD_"), str(2**25)),
}


class Priority(Enum):
    TABLE = 0
    COACH = 1
    BOTS = 2


def runs_in_pool(bot: Bot) -> bool:
    """One that hears notices keeps a memory, and so needs a process to itself."""
    return bot.notify is None and not is_async(bot.decide)


def usual_size() -> int:
    """One for each core that this process may use, from 2 to 8."""
    process = psutil.Process()
    cores = len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else os.cpu_count()
    return max(min(cores or 1, 8), 2)


def _put_behind(pid: int) -> None:
    """Pages and tables come first on a machine with few cores, even while a worker starts."""
    if sys.platform != "win32":
        os.setpriority(os.PRIO_PROCESS, pid, os.getpriority(os.PRIO_PROCESS, 0) + _NICENESS)
    if sys.platform == "linux":
        # On being handed a turn, a batch process does not push the server off its core.
        os.sched_setscheduler(pid, os.SCHED_BATCH, os.sched_param(0))


def _hurried(turn: Turn, waited_seconds: float) -> Turn:
    """The longer the line of tables, the less is thought, until the line stops growing."""
    left_ms = max(_HIDDEN_MS - round(waited_seconds * 1000), _RUSHED_MS)
    if left_ms == _RUSHED_MS:
        metrics.RUSHED_TURNS.inc()
    return replace(turn, time_left_ms=min(left_ms, turn.time_left_ms))


class ThinkingPool:
    """Workers start when they are first needed. Of two or more, one is kept for people's tables.

    Tables go first. The coach and bots' matches take turns, so that neither can starve the other.
    """

    def __init__(self, size: int, stuck_seconds: float = _STUCK_SECONDS) -> None:
        self._size = size
        self._stuck_seconds = stuck_seconds
        self._idle: list[Process] = []
        self._workers: set[Process] = set()
        self._busy = 0
        self._waiting: dict[Priority, deque[asyncio.Future[None]]] = {p: deque() for p in Priority}
        self._in_turn = deque((Priority.COACH, Priority.BOTS))
        self._thoughts: set[asyncio.Task[Answer | Advice]] = set()

    def waiting(self, priority: Priority) -> int:
        return len(self._waiting[priority])

    async def think(self, priority: Priority, job: Job, name: str, turn: Turn) -> Answer | Advice:
        """Waiting for a worker makes no bot late. A failure is an `Answer` with a fault."""
        asked = monotonic()
        await self._take_place(priority)
        if priority == Priority.TABLE and self.waiting(priority):
            turn = _hurried(turn, monotonic() - asked)
        self._thoughts.add(thought := asyncio.create_task(self._run(job, name, turn)))
        thought.add_done_callback(self._thoughts.discard)
        thought.add_done_callback(lambda _: self._leave_place())
        # If the asker leaves, finishing the thought costs far less than starting a new worker.
        return await asyncio.shield(thought)

    async def close(self) -> None:
        for line in self._waiting.values():
            while line:
                line.pop().cancel()
        for thought in self._thoughts:
            thought.cancel()
        await asyncio.gather(*self._thoughts, return_exceptions=True)
        self._idle.clear()
        await asyncio.gather(*map(self._stop, list(self._workers)))

    async def _take_place(self, priority: Priority) -> None:
        admitted: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._waiting[priority].append(admitted)
        self._admit()
        try:
            await admitted
        except asyncio.CancelledError:
            if not admitted.cancelled():
                self._leave_place()
            elif admitted in self._waiting[priority]:
                self._waiting[priority].remove(admitted)
            raise

    def _leave_place(self) -> None:
        self._busy -= 1
        self._admit()

    def _admit(self) -> None:
        while priority := next(filter(self.waiting, (Priority.TABLE, *self._in_turn)), None):
            if self._busy >= (self._size if priority == Priority.TABLE else max(self._size - 1, 1)):
                return
            if priority == self._in_turn[0]:
                self._in_turn.rotate()
            if not (admitted := self._waiting[priority].popleft()).cancelled():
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
            env={**os.environ, **_ENVIRONMENT},
            # Ctrl-C is for the server, which would otherwise blame the bots for its workers' end.
            # A new session would undo the niceness: Linux shares the cores equally among sessions.
            process_group=0,
        )
        self._workers.add(worker)
        with contextlib.suppress(OSError):
            _put_behind(worker.pid)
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
        self.recalls = description.recalls

    async def wake(self) -> Description:
        return self._description

    async def decide(self, turn: Turn, *, urgent: bool = False) -> Answer:
        priority = Priority.TABLE if urgent else Priority.BOTS
        answer = await self._pool.think(priority, "decide", self._description.name, turn)
        assert isinstance(answer, Answer)
        return answer

    def notify(self, notice: Notice) -> None:
        pass
