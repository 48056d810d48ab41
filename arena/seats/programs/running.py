"""Putting turns to a program, one at a time, so that no answer is taken for another turn's."""

import asyncio
import contextlib
import re

from msgspec.structs import replace

from arena.errors import ArenaError, Phrase, quoted
from arena.protocol.messages import (
    MAX_NOTE_CHARS,
    MAX_REPLY_BYTES,
    Description,
    FaultReason,
    Notice,
    Turn,
    printable,
)
from arena.referee.ports import Answer
from arena.seats.process import BotProcess, Launcher
from arena.seats.programs.commands import located
from arena.seats.programs.lines import NoAnswer, read_answer, stray, turn_line
from arena.seats.programs.recipes import Recipe

# How long a late answer is waited for, off the clock, before the program is started again.
OVERRUN_SECONDS = 5.0
_MOMENT_SECONDS = 0.25
_LOOK_SECONDS = 0.01
_BLANK = re.compile(rb"\s+")

_UNFLUSHED = Phrase(
    "its answer came only when its input was closed: flush standard output after each answer, "
    "and read one line at a time"
)


class _Broken(Exception):
    """The process can give no more answers. The text says why."""


class Program:
    """A `Bot`. Waiting for its turn in the queue, and starting, are off its clock."""

    listens = recalls = False

    def __init__(
        self, recipe: Recipe, description: Description, launcher: Launcher, start_seconds: float
    ) -> None:
        self.description = description
        self._recipe = recipe
        self._launcher = launcher
        self._start_seconds = start_seconds
        self._loop = asyncio.get_running_loop()
        self._queue = asyncio.Lock()
        self._process: BotProcess | None = None
        self._is_fresh = True
        self._has_answered = False
        self._owed: tuple[Turn, float] | None = None
        """A turn whose answer may be still to come, and how long to wait for it."""
        self._silence: str | None = None
        """Why its last late answer never came; empty if that is not known."""

    async def wake(self) -> Description:
        if self._process is None:
            async with self._queue:
                await self._running()
        return self.description

    async def decide(self, turn: Turn, *, urgent: bool = False) -> Answer:
        async with self._queue:
            try:
                await self._collect_owed()
                return await self._ask(await self._running(), turn)
            except (_Broken, ArenaError) as error:
                await self.stop()
                return _fault("error", str(error))

    def notify(self, notice: Notice) -> None:
        pass

    async def stop(self) -> None:
        process, self._process, self._owed = self._process, None, None
        if process is not None:
            await process.stop()

    async def close(self) -> None:
        """It is given a moment to see the end of its input, and to save what it will."""
        try:
            if self._process is not None and self._owed is None:
                self._process.close_input()
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(self._process.finished(), _MOMENT_SECONDS)
        finally:
            await self.stop()

    async def _running(self) -> BotProcess:
        if self._process is None:
            words, folder = self._recipe.run, self._recipe.folder
            self._process = await BotProcess.start(self._launcher, located(words, folder), folder)
            self._is_fresh = True
        return self._process

    async def _ask(self, process: BotProcess, turn: Turn) -> Answer:
        if (unasked := _take_line(process)) is not None:
            # How many more are to come cannot be known, so only a new process is in step.
            await self.stop()
            return _fault("illegal", _why_unasked(unasked, turn))
        process.write(turn_line(turn))
        self._owed = turn, OVERRUN_SECONDS if self._silence is None else _MOMENT_SECONDS
        is_first, self._is_fresh = self._is_fresh, False
        if is_first and not await self._started(process):
            await self.stop()
            cause = Phrase(
                "it is slow to start: it had not read its first turn after %(seconds)s s",
                seconds=f"{self._start_seconds:g}",
            )
            return _fault("late", cause)
        began = self._loop.time()
        line = await self._next_line(process, began + turn.time_left_ms / 1000)
        took_ms = round((self._loop.time() - began) * 1000)
        if line is None:
            return _fault("late", await self._why_late(process, turn, began), took_ms)
        try:
            answer = read_answer(line, turn)
        except NoAnswer as error:
            self._owed = turn, _MOMENT_SECONDS
            return _fault("illegal", str(error), took_ms)
        self._owed, self._silence, self._has_answered = None, None, True
        return replace(answer, took_ms=took_ms)

    async def _started(self, process: BotProcess) -> bool:
        """Waits until it reads its first turn or, where that cannot be seen, answers it."""
        deadline = self._loop.time() + self._start_seconds
        while not (process.output or process.ended or process.has_read_all()):
            if self._loop.time() > deadline:
                return process.has_read_all() is None
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(process.changed(), _LOOK_SECONDS)
        return True

    async def _next_line(self, process: BotProcess, deadline: float) -> str | None:
        while (line := _take_line(process)) is None:
            if process.ended:
                raise _Broken(_why_ended(process))
            if self._loop.time() >= deadline:
                # If it was we who stalled, the answer is waiting in the pipe.
                await asyncio.sleep(0.001)
                return _take_line(process)
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout_at(deadline):
                    await process.changed()
        return line

    async def _why_late(self, process: BotProcess, turn: Turn, began: float) -> str:
        if process.output.strip():
            text = quoted(process.output.decode(errors="replace").strip())
            return Phrase("it printed %(line)s, but did not end the line", line=text)
        if not self._has_answered and self._silence is None:
            # A first fault is the one that its author is shown, so it is worth the wait.
            came = await self._collect_owed()
            if came:
                return Phrase(
                    "it is slow to start: its first answer took %(took)s ms of %(ms)s. Load what "
                    "is slow before reading the first turn, which is off the clock",
                    took=round((self._loop.time() - began) * 1000),
                    ms=turn.time_left_ms,
                )
        return self._silence or Phrase("no answer within %(ms)s ms", ms=turn.time_left_ms)

    async def _collect_owed(self) -> bool:
        """Throw away an answer that no longer counts. If it does not come, stop the process."""
        if self._owed is None or (process := self._process) is None:
            return False
        turn, seconds = self._owed
        if await self._answer_comes(process, turn, seconds):
            self._owed, self._silence, self._has_answered = None, None, True
            return True
        if self._silence is None and not process.ended:
            # Most programs flush their output as they exit.
            process.close_input()
            is_unflushed = await self._answer_comes(process, turn, 4 * _MOMENT_SECONDS)
            self._silence = _UNFLUSHED if is_unflushed else ""
        await self.stop()
        return False

    async def _answer_comes(self, process: BotProcess, turn: Turn, seconds: float) -> bool:
        deadline = self._loop.time() + seconds
        with contextlib.suppress(_Broken):
            while (line := await self._next_line(process, deadline)) is not None:
                with contextlib.suppress(NoAnswer):
                    read_answer(line, turn)
                    return True
                if self._loop.time() > deadline:
                    break
                await asyncio.sleep(0)
        return False


def _take_line(process: BotProcess) -> str | None:
    """The next whole line that is not blank."""
    output = process.output
    if blank := _BLANK.match(output):
        del output[: blank.end()]
    end = output.find(b"\n")
    if (len(output) if end < 0 else end) > MAX_REPLY_BYTES:
        limit = MAX_REPLY_BYTES // 1024
        raise _Broken(Phrase("it printed a line of over %(kib)s KiB", kib=limit))
    if end < 0:
        return None
    line = output[:end].decode("utf-8-sig", errors="replace").strip()
    del output[: end + 1]
    return line


def _why_unasked(line: str, turn: Turn) -> str:
    with contextlib.suppress(NoAnswer):
        read_answer(line, turn)
        return Phrase(
            "it printed %(line)s unasked: print one line a turn, and debugging on standard error",
            line=quoted(line),
        )
    return stray(line)


def _why_ended(process: BotProcess) -> str:
    if process.status:
        return Phrase("it crashed: %(cause)s", cause=process.how_it_ended())
    return Phrase("it exited without answering: it must answer every line until its input ends")


def _fault(reason: FaultReason, cause: str, took_ms: int = 0) -> Answer:
    return Answer("", printable(str(cause), MAX_NOTE_CHARS), took_ms, reason)
