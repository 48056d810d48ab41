"""The one place where a bot's code is started: its build, its program, or Python on its file."""

import asyncio
import contextlib
import os
import re
import secrets
import signal
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from subprocess import DEVNULL, PIPE, STDOUT
from typing import cast

import psutil

from arena.errors import ArenaError, Phrase, quoted
from arena.protocol.messages import MAX_REPLY_BYTES

if sys.platform == "linux":
    import fcntl
    import termios

_TAIL_BYTES = 8192
# A process that has left the family may hold the pipes open for ever.
_LAST_OUTPUT_SECONDS = 0.25
# A shell or a sandbox passes on the signal that ended its program as this much more.
_SIGNALLED = 128
_CRASHES = (signal.SIGSEGV, signal.SIGABRT, signal.SIGFPE, signal.SIGILL)
_COMPLAINT = re.compile(r"^(?!\s).*(error|exception|panic)|what\(\)", re.IGNORECASE)


class Launcher:
    """How one bot's processes start, and where their log goes. A subclass may confine them."""

    def command(self, words: Sequence[str], folder: Path, *, building: bool) -> Sequence[str]:
        return words

    def environment(self) -> Mapping[str, str]:
        return os.environ

    def started(self, process: "BotProcess") -> None:
        """Told of each process that a `command` has become."""

    def log(self, data: bytes) -> None:
        """Gets all that the bot prints, but for its answers."""
        with contextlib.suppress(OSError), open(2, "wb", closefd=False) as stream:
            stream.write(data)


class BotProcess(asyncio.SubprocessProtocol):
    """A running process. Whatever it starts ends when it does."""

    _transport: asyncio.SubprocessTransport
    _sweeping: "asyncio.Future[None]"

    def __init__(self, launcher: Launcher, building: bool) -> None:
        self.output = bytearray()
        """Standard output that nobody has taken yet. It grows little past `MAX_REPLY_BYTES`."""
        self.ended = False
        """It has exited, and all that it printed is here."""
        self._launcher = launcher
        self._building = building
        self._mark = f"ARENA_PROCESS_{secrets.token_hex(8).upper()}"
        """An environment variable, which all that it starts inherits."""
        self._tail = b""
        self._stopped_for = ""
        self._open_pipes = {1} if building else {1, 2}
        self._exited = False
        self._changed = asyncio.Event()
        self._lifeline: int | None = None

    @classmethod
    async def start(
        cls, launcher: Launcher, words: Sequence[str], folder: Path, *, building: bool = False
    ) -> "BotProcess":
        """Run a command in `folder`, with no shell. All of a build's output is log."""
        process = cls(launcher, building)
        words = launcher.command(words, folder, building=building)
        theirs: tuple[int, ...] = ()
        if sys.platform == "linux":
            reading, process._lifeline = os.pipe()
            theirs = (reading,)
        try:
            await asyncio.get_running_loop().subprocess_exec(
                lambda: process,
                *words,
                stdin=DEVNULL if building else PIPE,
                stdout=PIPE,
                stderr=STDOUT if building else PIPE,
                cwd=folder,
                env={**launcher.environment(), process._mark: "1"},
                pass_fds=theirs,
                # Ctrl-C is for the arena, which would otherwise see its bots die and blame them.
                start_new_session=True,
            )
            launcher.started(process)
            for pipe in theirs:
                _kill_when_closed(pipe, process.pid)
        except OSError as error:
            process._cut_lifeline()
            raise ArenaError(f"{quoted(words[0], 200)} does not start: {error.strerror}") from None
        finally:
            for pipe in theirs:
                os.close(pipe)
        return process

    def write(self, data: bytes) -> None:
        if not self._input.is_closing():
            self._input.write(data)

    def close_input(self) -> None:
        self._input.close()

    def has_read_all(self) -> bool | None:
        """Whether it has taken what was written to it. None where the system does not tell."""
        if sys.platform == "linux" and not self._input.is_closing():
            pipe = self._input.get_extra_info("pipe")
            return not any(fcntl.ioctl(pipe, termios.FIONREAD, bytes(4)))
        return None

    async def changed(self) -> None:
        """Waits for more output, or the end."""
        self._changed.clear()
        await self._changed.wait()

    async def finished(self) -> None:
        while not self.ended:
            await self.changed()

    @property
    def pid(self) -> int:
        return self._transport.get_pid()

    @property
    def status(self) -> int | None:
        return self._transport.get_returncode()

    def how_it_ended(self) -> str:
        """With the line of its log that is likeliest to say why."""
        if self._stopped_for:
            return self._stopped_for
        status = self.status or 0
        how: str = Phrase("exit status %(status)s", status=status)
        if status < 0:
            how = signal.strsignal(-status) or how
        elif status - _SIGNALLED in _CRASHES:
            how = f"{how} ({signal.strsignal(status - _SIGNALLED)})"
        lines = list(filter(str.strip, self._tail.decode(errors="replace").splitlines()))
        complaints = [line for line in lines if _COMPLAINT.search(line)]
        # A compiler's first complaint is the cause, and a crash's last.
        said = (complaints[:1] if self._building else complaints[-1:]) or lines[-1:]
        return ", ".join([how, *(quoted(line.strip(), 130) for line in said)])

    async def stop(self, why: str = "") -> None:
        if not self._exited:
            self._stopped_for = self._stopped_for or why
            self._kill_group()
        await self.finished()
        await asyncio.shield(self._sweeping)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.SubprocessTransport, transport)
        self._input = cast(asyncio.WriteTransport, self._transport.get_pipe_transport(0))

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if fd == 2 or self._building:
            self._tail = (self._tail + data)[-_TAIL_BYTES:]
            self._launcher.log(data)
        elif len(self.output) <= 2 * MAX_REPLY_BYTES:
            self.output += data
            self._changed.set()
        elif not self._exited:
            self._kill_group()

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        self._open_pipes.discard(fd)
        if self._exited and not self._open_pipes:
            self._end()

    def process_exited(self) -> None:
        self._exited = True
        self._kill_group()
        self._sweeping = asyncio.get_running_loop().run_in_executor(None, _kill_marked, self._mark)
        if self._open_pipes:
            asyncio.get_running_loop().call_later(_LAST_OUTPUT_SECONDS, self._end)
        else:
            self._end()

    def _end(self) -> None:
        self._transport.close()
        self._cut_lifeline()
        self.ended = True
        self._changed.set()

    def _cut_lifeline(self) -> None:
        lifeline, self._lifeline = self._lifeline, None
        if lifeline is not None:
            os.close(lifeline)

    def _kill_group(self) -> None:
        # macOS answers with a permission error when only the dead are left in the group.
        with contextlib.suppress(ProcessLookupError, PermissionError):
            if sys.platform == "win32":
                self._transport.kill()
            else:
                os.killpg(self.pid, signal.SIGKILL)


def _kill_marked(mark: str) -> None:
    """What a bot started may have left its process group, and Windows has none."""
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError):
            if mark in process.environ():
                process.kill()


def _kill_when_closed(pipe: int, group: int) -> None:
    """The kernel closes our end however we die, and then kills the group that holds the other."""
    if sys.platform == "linux":
        with contextlib.suppress(ProcessLookupError):
            fcntl.fcntl(pipe, fcntl.F_SETOWN, -group)
            fcntl.fcntl(pipe, fcntl.F_SETSIG, signal.SIGKILL)
            fcntl.fcntl(pipe, fcntl.F_SETFL, os.O_ASYNC)
