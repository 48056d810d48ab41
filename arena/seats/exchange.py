"""One `Decide` call: its clock, its retries, and what each of its turns gets out of it."""

import asyncio
from collections.abc import Callable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from arena.errors import Phrase, quoted
from arena.protocol import convert
from arena.protocol.messages import FaultReason, Turn
from arena.protocol.v1.bot_pb2 import DecideRequest, DecideResponse
from arena.referee.ports import Answer
from arena.seats.deadlines import Deadlines
from arena.seats.line import CallFailed, Link

RETRY_SECONDS = 0.05
# A timer this far behind means that it was we who stalled, perhaps with the answer unread.
_STALL_SECONDS = 0.02
_MAX_EXTENSIONS = 3


class Ask(Struct):
    turn: Turn
    answer: "asyncio.Future[Answer]"
    queued_at: float
    alone: DecideRequest | None = None
    """A request of just this turn, if it was written beforehand."""

    def settle(self, answer: Answer) -> None:
        if not self.answer.done():
            self.answer.set_result(answer)


class Exchange:
    """The asks are settled by the deadline. `run` may go on after it, while the bot is busy."""

    def __init__(
        self,
        line: Link,
        asks: Sequence[Ask],
        on_late: Callable[[], None] = lambda: None,
        deadlines: Deadlines | None = None,
    ) -> None:
        self._line = line
        self._on_late = on_late
        self._asks = asks
        self._loop = asyncio.get_running_loop()
        self.allowed_ms = asks[0].turn.time_left_ms
        self.sent_at = self._loop.time()
        self._deadline = self.sent_at + self.allowed_ms / 1000
        self._deadlines = deadlines or Deadlines()
        self._deadlines.set(self._deadline, self._call_time)
        self._extensions = 0
        self._calling = False
        self._unreachable: str | None = None
        self.missed: Answer | None = None
        """What the turns got if time ran out."""
        self.version: str | None = None
        """The bot's version, if it answered at all."""

    async def run(self, overrun_seconds: float) -> None:
        asks, left_ms = self._asks, self.allowed_ms
        request = asks[0].alone if len(asks) == 1 else None
        try:
            if request is None:
                request = convert.decide_request([ask.turn for ask in asks])
            while self.missed is None and not await self._try(
                request, left_ms / 1000 + overrun_seconds
            ):
                await asyncio.sleep(RETRY_SECONDS)
                left_ms = max(round((self._deadline - self._loop.time()) * 1000), 1)
                request = convert.decide_request(
                    [replace(ask.turn, time_left_ms=left_ms) for ask in asks]
                )
        finally:
            self._deadlines.clear(self._call_time)

    async def _try(self, request: DecideRequest, seconds: float) -> bool:
        self._calling = True
        try:
            response = await self._line.call("Decide", request, seconds)
        except CallFailed as error:
            self._unreachable = str(error) if error.failure == "unreachable" else None
            if error.failure in ("unreachable", "silent"):
                return False
            self.version = ""
            self._fail_all("error", str(error))
        else:
            self.version = response.version
            self._settle(response)
        finally:
            self._calling = False
        return True

    def _settle(self, response: DecideResponse) -> None:
        took_ms = self._elapsed_ms()
        moves = {message.turn_id: message for message in response.moves}
        for ask in self._asks:
            move = moves.get(ask.turn.turn_id)
            if move is None:
                ask.settle(Answer("", str(self._why_unanswered(list(moves))), took_ms, "illegal"))
            elif move.error:
                ask.settle(Answer("", move.error, took_ms, "error"))
            else:
                ask.settle(Answer(move.action, move.note, took_ms))

    def _why_unanswered(self, answered: Sequence[str]) -> str:
        asked = {ask.turn.turn_id for ask in self._asks}
        for turn_id in answered:
            if turn_id not in asked:
                return Phrase(
                    "the move is for turn %(id)s, which was not asked", id=quoted(turn_id)
                )
        return Phrase("the reply holds no move for this turn")

    def _call_time(self) -> None:
        now = self._loop.time()
        stalled = now - self._deadline
        if stalled > _STALL_SECONDS and self._extensions < _MAX_EXTENSIONS:
            self._extensions += 1
            # After a long stall the call may have expired, and the bot must be asked afresh.
            self._deadline = now + min(stalled + RETRY_SECONDS, self.allowed_ms / 1000)
            self._deadlines.set(self._deadline, self._call_time)
        elif self._line.connected and (self._calling or self._unreachable is None):
            cause = Phrase("no answer within %(ms)s ms", ms=self.allowed_ms)
            self.missed = self._fail_all("late", cause)
            self._on_late()
        else:
            cause = Phrase("no connection within %(ms)s ms", ms=self.allowed_ms)
            self.missed = self._fail_all("unreachable", self._unreachable or cause)

    def _fail_all(self, reason: FaultReason, cause: str) -> Answer:
        answer = Answer("", str(cause), self._elapsed_ms(), reason)
        for ask in self._asks:
            ask.settle(answer)
        return answer

    def _elapsed_ms(self) -> int:
        return round((self._loop.time() - self.sent_at) * 1000)
