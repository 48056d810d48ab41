"""A Python bot in a process of its own, where a crash or an endless loop harms nobody else."""

import asyncio
import contextlib
import itertools
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from google.protobuf.message import DecodeError
from msgspec.structs import replace

from arena.errors import ArenaError, Phrase
from arena.protocol import convert
from arena.protocol.messages import MAX_REPLY_BYTES, printable
from arena.protocol.v1.arena_pb2 import ConnectRequest, ConnectResponse
from arena.seats.child import SIZE_BYTES, framed
from arena.seats.line import CallFailed
from arena.seats.process import BotProcess, Launcher

_MAX_ERROR_CHARS = 1000

_Waiting = dict[int, "asyncio.Future[ConnectRequest | None]"]


class PythonLine:
    """A `Link` over the process's pipes, so the bot needs no network. It starts when called."""

    def __init__(
        self,
        source: str | Path,
        launcher: Launcher,
        start_seconds: float,
        claims: Mapping[str, Any] | None = None,
    ) -> None:
        """`source` is a plugin or a file. `claims` stand in for fields of its own description."""
        self._source = source
        self._launcher = launcher
        self._start_seconds = start_seconds
        self._claims = claims or {}
        self._process: BotProcess | None = None
        self._reading: asyncio.Task[None] | None = None
        self._waiting: _Waiting = {}
        self._call_ids = itertools.count(1)
        self._changing = asyncio.Lock()
        self._crashed: BotProcess | None = None

    @property
    def connected(self) -> bool:
        return self._process is not None and not self._process.ended

    async def start(self) -> BotProcess:
        """Unless it is running. Raises `ArenaError` if it does not load."""
        async with self._changing:
            if self._process is None or self._process.ended:
                self._process, self._waiting = await self._load(), {}
                self._reading = asyncio.create_task(_read_replies(self._process, self._waiting))
            return self._process

    async def call(self, method: str, request: Any, seconds: float) -> Any:
        try:
            process = await self.start()
        except ArenaError as error:
            raise CallFailed("unreachable", str(error)) from None
        kind, call_id, waiting = method.lower(), next(self._call_ids), self._waiting
        waiting[call_id] = replied = asyncio.get_running_loop().create_future()
        call = ConnectResponse(call_id=call_id, **{kind: request})
        process.write(framed(call.SerializeToString()))
        try:
            async with asyncio.timeout(seconds):
                reply = await replied
        except TimeoutError:
            raise CallFailed("silent", Phrase("it is connected, but did not answer")) from None
        finally:
            del waiting[call_id]
        if reply is None:
            # The turn is put to a new process, but not if that has been tried already.
            again = self._crashed not in (None, process)
            self._crashed = self._crashed or process
            cause = Phrase("it crashed: %(cause)s", cause=process.how_it_ended())
            raise CallFailed("error" if again else "unreachable", cause)
        if reply.WhichOneof("answer") != kind:
            raise CallFailed("unimplemented", f"{method} is not implemented")
        if kind == "decide":
            self._crashed = None
        elif kind == "describe":
            own = convert.read_description(reply.describe)
            return convert.describe_response(replace(own, **self._claims))
        return getattr(reply, kind)

    async def prepare(self) -> None:
        with contextlib.suppress(ArenaError):
            await self.start()

    def dial_afresh(self) -> None:
        """A pipe does not die unnoticed."""

    async def hang_up(self) -> None:
        async with self._changing:
            if self._process is not None and self._reading is not None:
                await self._process.stop()
                await self._reading

    async def _load(self) -> BotProcess:
        source, folder = self._source, Path()
        arguments = [str(source)]
        if isinstance(source, Path):
            folder, arguments = source.resolve().parent, [str(source.resolve()), str(source)]
        # -P keeps the bot's files from shadowing what we import.
        words = [sys.executable, "-P", "-u", "-m", "arena.seats.child", *arguments]
        process = await BotProcess.start(self._launcher, words, folder)
        try:
            async with asyncio.timeout(self._start_seconds):
                said = await _next_frame(process)
            if said is None:
                raise ArenaError(
                    f"{source}: its process ended while loading: {process.how_it_ended()}"
                )
            if said:
                raise ArenaError(printable(said.decode(errors="replace"), _MAX_ERROR_CHARS))
        except BaseException as error:
            await process.stop()
            if isinstance(error, TimeoutError):
                late = f"{source}: still loading after {self._start_seconds:g} s"
                raise ArenaError(late) from None
            raise
        return process


async def _next_frame(process: BotProcess) -> bytes | None:
    """None once the process has ended, which it is made to if its frame is too long."""
    output = process.output
    while len(output) < (end := SIZE_BYTES + int.from_bytes(output[:SIZE_BYTES])):
        if process.ended or end > MAX_REPLY_BYTES:
            await process.stop()
            return None
        await process.changed()
    frame = bytes(output[SIZE_BYTES:end])
    del output[:end]
    return frame


async def _read_replies(process: BotProcess, waiting: _Waiting) -> None:
    with contextlib.suppress(DecodeError):
        while (frame := await _next_frame(process)) is not None:
            reply = ConnectRequest.FromString(frame)
            if (replied := waiting.get(reply.call_id)) is not None and not replied.done():
                replied.set_result(reply)
    await process.stop()
    for replied in waiting.values():
        if not replied.done():
            replied.set_result(None)
