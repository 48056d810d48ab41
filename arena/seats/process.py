"""A Python bot in a process of its own, where a crash or an endless loop harms nobody else."""

import asyncio
import contextlib
import os
import secrets
import signal
import sys
from asyncio.subprocess import PIPE, Process
from ipaddress import IPv4Address

from arena.errors import ArenaError
from arena.seats.addresses import Address, Target

_LOOPBACK = "127.0.0.1"


class BotProcess:
    def __init__(self, name_or_path: str, start_seconds: float) -> None:
        self.secret = secrets.token_urlsafe()
        self._source = name_or_path
        self._start_seconds = start_seconds
        self._process: Process | None = None
        self._target: Target | None = None
        self._changing = asyncio.Lock()

    async def locate(self) -> Target:
        """Where it listens, starting it first if it is not running."""
        async with self._changing:
            if (
                self._target is None
                or self._process is None
                or self._process.returncode is not None
            ):
                await self._kill()
                self._target = await self._start()
            return self._target

    async def stop(self) -> None:
        async with self._changing:
            await self._kill()

    async def _start(self) -> Target:
        self._process = process = await asyncio.create_subprocess_exec(
            # -P keeps files of the current folder from shadowing what we import.
            *(sys.executable, "-P", "-u", "-m", "arena.seats.child", self._source),
            stdin=PIPE,
            stdout=PIPE,
            # Ctrl-C is for the arena, which would otherwise see its bots die and blame them.
            start_new_session=True,
        )
        assert process.stdin is not None and process.stdout is not None
        process.stdin.write(f"{self.secret}\n".encode())
        try:
            async with asyncio.timeout(self._start_seconds):
                said = (await process.stdout.readline()).decode(errors="replace").strip()
        except TimeoutError:
            said = f"{self._source}: still loading after {self._start_seconds:g} s"
        if not said.isdigit():
            await self._kill()
            raise ArenaError(said or f"{self._source}: its process ended while loading")
        return Target(Address(_LOOPBACK, int(said)), (IPv4Address(_LOOPBACK),))

    async def _kill(self) -> None:
        process, self._process, self._target = self._process, None, None
        if process is not None:
            with contextlib.suppress(ProcessLookupError):
                _kill_family(process)
            assert process.stdin is not None
            process.stdin.close()
            await process.wait()


def _kill_family(process: Process) -> None:
    """The bot's own workers too: they would outlive us, and hold its pipes open."""
    if sys.platform == "win32":
        process.kill()
    else:
        # macOS answers with a permission error when only the dead are left in the group.
        with contextlib.suppress(PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
