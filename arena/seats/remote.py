"""A bot reached by calls: the queue in front of it, and the limits that it set for itself."""

import asyncio
import contextlib
import heapq
import itertools
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Protocol

from arena.errors import ArenaError, Phrase
from arena.protocol import convert
from arena.protocol.messages import Description, Notice, Turn
from arena.protocol.v1.bot_pb2 import DescribeRequest
from arena.referee.ports import Answer
from arena.seats.deadlines import Deadlines
from arena.seats.exchange import RETRY_SECONDS, Ask, Exchange
from arena.seats.line import CallFailed, Link

DEFAULT_WAKE_SECONDS = 60.0

# A bot that slept through one wake-up is not waited for in full before every match.
_WAKE_AGAIN_SECONDS = 1.0
_DESCRIPTION_KEEPS_SECONDS = 1.0
# A late bot is still thinking. Sending it the next turn at once would make that one late too.
_OVERRUN_SECONDS = 5.0
_HUNG_OVERRUN_SECONDS = 0.1
_OLD_CONNECTION_SECONDS = 5.0
_NOTIFY_SECONDS = 2.0
_NOTIFY_REST_SECONDS = 30.0
_NOTICES_PER_CALL = 256
_NOTICES_KEPT = 4096
# A place in the queue is one number, since a heap compares those far quicker than tuples.
_FIRST, _RANK_SIZE = -(2**32), 2**64


class Gate(Protocol):
    """Shares a bot's calls with other processes."""

    def admitted(
        self, max_calls: int, *, whole: bool = False
    ) -> contextlib.AbstractAsyncContextManager[None]:
        """Waits for room for one call, or for the `whole` bot."""


class _NoGate:
    def admitted(self, max_calls: int, *, whole: bool = False) -> contextlib.nullcontext[None]:
        return contextlib.nullcontext()


_NO_GATE = _NoGate()


class RemoteBot:
    """Calls of every kind share the bot's `max_calls`, so one thread is enough to serve them."""

    def __init__(
        self,
        line: Link,
        wake_seconds: float = DEFAULT_WAKE_SECONDS,
        on_hang: Callable[[], Awaitable[None]] | None = None,
        gate: Gate | None = None,
    ) -> None:
        self._gate = gate or _NO_GATE
        self._line = line
        self._wake_seconds = wake_seconds
        self._on_hang = on_hang
        self._loop = asyncio.get_running_loop()
        self._description = Description()
        self._described_at = -_DESCRIPTION_KEEPS_SECONDS
        self._waking: asyncio.Future[Description | Exception] | None = None
        self._wake_due = False
        self._absent = False
        self._hung = False
        self._asks: list[tuple[int, Ask]] = []
        self._arrivals = itertools.count()
        self._notices: deque[Notice] = deque(maxlen=_NOTICES_KEPT)
        self._notifying = False
        self._deaf_until = 0.0
        self._lanes: set[asyncio.Task[None]] = set()
        self._holds = 0
        self._deadlines = Deadlines()

    @property
    def listens(self) -> bool:
        return self._loop.time() >= self._deaf_until

    @property
    def recalls(self) -> bool:
        return self._description.recalls

    async def wake(self) -> Description:
        if self._loop.time() - self._described_at < _DESCRIPTION_KEEPS_SECONDS:
            return self._description
        if self._waking is None:
            self._waking, self._wake_due = self._loop.create_future(), True
            self._open_lane()
        result = await asyncio.shield(self._waking)
        if isinstance(result, ArenaError):
            raise ArenaError(str(result))
        if isinstance(result, Exception):
            raise result
        return result

    async def decide(self, turn: Turn, *, urgent: bool = False) -> Answer:
        ask = Ask(turn, self._loop.create_future(), self._loop.time())
        if self._description.max_batch == 1:
            # Turns come many at a time. Between calls, with the processor's caches cold, writing
            # one costs over twice as much.
            ask.alone = convert.decide_request((turn,))
        # People first, in order of arrival. Then the matches furthest along, so that results come
        # steadily and not all at the end.
        rank = _FIRST if urgent else -turn.view.hand
        heapq.heappush(self._asks, (rank * _RANK_SIZE + next(self._arrivals), ask))
        self._open_lane()
        return await ask.answer

    def notify(self, notice: Notice) -> None:
        self._notices.append(notice)
        self._open_lane()

    @contextlib.asynccontextmanager
    async def held(self) -> AsyncIterator[None]:
        """Within the block no call is in flight, and turns wait off the clock."""
        self._holds += 1
        try:
            if self._lanes:
                await asyncio.wait(self._lanes)
            async with self._gate.admitted(1, whole=True):
                yield
        finally:
            self._holds -= 1
            for _ in range(min(len(self._asks) + 1, self._description.max_calls)):
                self._open_lane()

    async def close(self) -> None:
        if self._lanes and not self._asks and (self._notices or self._notifying):
            await asyncio.wait(self._lanes, timeout=_NOTIFY_SECONDS)
        lanes = list(self._lanes)
        for lane in lanes:
            lane.cancel()
        await asyncio.gather(*lanes, return_exceptions=True)
        await self._line.hang_up()

    def _open_lane(self) -> None:
        # The task starts after all that is ready to run now, so turns asked together go together.
        if len(self._lanes) < self._description.max_calls:
            self._lanes.add(self._loop.create_task(self._lane()))

    async def _lane(self) -> None:
        try:
            while (call := self._next_call()) is not None:
                if self._gate is _NO_GATE:
                    await call()
                    continue
                async with self._gate.admitted(self._description.max_calls):
                    if (call := self._next_call()) is not None:
                        await call()
        except Exception as error:
            self._give_up(error)
        finally:
            self._lanes.discard(asyncio.current_task())

    def _next_call(self) -> Callable[[], Awaitable[None]] | None:
        if len(self._lanes) > self._description.max_calls or self._holds:
            return None
        if self._wake_due:
            return self._describe
        if self._notices and not self._notifying:
            return self._send_notices
        return self._exchange if self._asks else None

    def _give_up(self, error: Exception) -> None:
        """Our own failure must stop those who wait, not hang them or be charged to the bot."""
        asks, self._asks = self._asks, []
        _fail([ask for _, ask in asks], error)
        if self._wake_due:
            self._wake_due = False
            self._end_waking(error)

    def _end_waking(self, result: Description | Exception) -> None:
        assert self._waking is not None
        self._waking.set_result(result)
        self._waking = None

    async def _describe(self) -> None:
        self._wake_due = False
        seconds = (
            min(self._wake_seconds, _WAKE_AGAIN_SECONDS) if self._absent else self._wake_seconds
        )
        try:
            result = await describe(self._line, seconds)
        except Exception as error:
            self._end_waking(error)
            return
        self._absent = isinstance(result, ArenaError)
        if isinstance(result, Description):
            if result.version != self._description.version:
                self._deaf_until = 0.0
            self._description, self._described_at = result, self._loop.time()
            for _ in range(min(len(self._asks), result.max_calls)):
                self._open_lane()
        self._end_waking(result)

    async def _send_notices(self) -> None:
        count = min(len(self._notices), _NOTICES_PER_CALL)
        request = convert.notify_request(self._notices.popleft() for _ in range(count))
        self._notifying = True
        try:
            await self._line.call("Notify", request, _NOTIFY_SECONDS)
        except CallFailed as error:
            if error.failure in ("unimplemented", "silent"):
                rest = _NOTIFY_REST_SECONDS if error.failure == "silent" else float("inf")
                self._deaf_until = self._loop.time() + rest
                self._notices.clear()
            if error.failure == "silent":
                # A server with one thread answers this when it is free to take a turn again.
                with contextlib.suppress(CallFailed):
                    await self._line.call("Describe", DescribeRequest(), _OVERRUN_SECONDS)
        finally:
            self._notifying = False

    def _take_batch(self) -> list[Ask]:
        asks, batch = self._asks, []
        allowed_ms = asks[0][1].turn.time_left_ms
        for _ in range(min(len(asks), self._description.max_batch)):
            # A batch shares one deadline, so only turns with the same time travel together.
            if asks[0][1].turn.time_left_ms != allowed_ms:
                break
            batch.append(heapq.heappop(asks)[1])
        return batch

    async def _exchange(self) -> None:
        batch = self._take_batch()
        try:
            await self._line.prepare()
            # A late turn may have gone down a dead connection, and no other must follow it.
            exchange = Exchange(self._line, batch, self._line.dial_afresh, self._deadlines)
            await exchange.run(_HUNG_OVERRUN_SECONDS if self._hung else _OVERRUN_SECONDS)
        except Exception as error:
            _fail(batch, error)
            return
        missed = exchange.missed
        if exchange.version not in ("", self._description.version):
            # It has changed or fallen silent, so the next waking must really ask.
            self._described_at = -_DESCRIPTION_KEEPS_SECONDS
        if exchange.version is not None:
            self._absent = self._hung = False
        elif missed is not None and missed.fault == "unreachable":
            self._fail_those_waiting(exchange, missed)
        else:
            self._hung = True
            if self._on_hang is not None:
                await self._on_hang()

    def _fail_those_waiting(self, exchange: Exchange, missed: Answer) -> None:
        """The bot was down for the whole time of these turns too: they need not each find out."""
        still_waiting = []
        for place, ask in self._asks:
            if ask.queued_at <= exchange.sent_at and ask.turn.time_left_ms <= exchange.allowed_ms:
                ask.settle(missed)
            else:
                still_waiting.append((place, ask))
        heapq.heapify(still_waiting)
        self._asks = still_waiting


def _fail(asks: list[Ask], error: Exception) -> None:
    for ask in asks:
        if not ask.answer.done():
            ask.answer.set_exception(error)


async def describe(
    line: Link, seconds: float, retry_seconds: float | None = None
) -> Description | CallFailed:
    """Call `Describe` until the bot is there to answer or the time is up.

    With `retry_seconds`, a bot that cannot be reached at all is given up on that much sooner.
    """
    loop = asyncio.get_running_loop()
    deadline, pause = loop.time() + seconds, RETRY_SECONDS
    last_try = deadline if retry_seconds is None else min(deadline, loop.time() + retry_seconds)
    while True:
        left = deadline - loop.time()
        # A connection from before may have died unnoticed, so a new one gets most of the time.
        wait = min(left, _OLD_CONNECTION_SECONDS) if line.connected else left
        try:
            return convert.read_description(await line.call("Describe", DescribeRequest(), wait))
        except CallFailed as error:
            if error.failure == "silent" and wait < left - RETRY_SECONDS:
                continue
            if error.failure != "unreachable" or last_try - loop.time() <= pause + RETRY_SECONDS:
                cause = Phrase("no answer to Describe: %(cause)s", cause=error)
                return CallFailed(error.failure, cause)
        await asyncio.sleep(pause)
        pause = min(pause * 2, 0.5)
