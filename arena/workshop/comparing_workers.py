"""Worker processes that load the Python bots and call them directly, with no gRPC in between."""

import ast
import asyncio
import contextlib
import multiprocessing
import os
import pkgutil
import signal
import sys
import threading
import time
from collections.abc import AsyncIterator
from ctypes import c_double
from importlib.util import find_spec
from itertools import combinations
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from arena import sdk
from arena.errors import ArenaError
from arena.games import get_variant
from arena.protocol.messages import Description, Notice, Turn
from arena.referee.ports import Answer, answer_of
from arena.sdk.loading import load_file, load_house_bot
from arena.sdk.source_reading import imports_in
from arena.sdk.thinking import Thinker
from arena.seats.addresses import Address
from arena.seats.programs.recipes import Recipe
from arena.workshop.comparing_sets import Contest, play_set
from arena.workshop.lineup import placed, wake_for

# A forked child would hang in gRPC.
_SPAWN = multiprocessing.get_context("spawn")
_LOOK_SECONDS = 0.1
# How long past its time a bot may keep a worker, before it is taken to be hung.
OVERRUN_SECONDS = 5.0


class WorkerLost(Exception):
    """A bot hung, or ended the process that it was in."""


def can_share_a_process(contest: Contest) -> bool:
    """Not if one bot could be handed the other's module, or see what the other has set in one."""
    if any(isinstance(source, Address | Recipe) for source in contest.sources):
        return False
    files = [source.resolve() for source in contest.sources if isinstance(source, Path)]
    return all(_can_share(*pair) for pair in combinations(files, 2))


def _can_share(one: Path, other: Path) -> bool:
    if _imports_its_own(one) and _imports_its_own(other):
        return False
    if one.parent == other.parent:
        return True
    return not (_importable_beside(one) & _importable_beside(other)) - ({one.stem} & {other.stem})


def _imports_its_own(file: Path) -> bool:
    try:
        names = {name for _, name in imports_in(ast.parse(file.read_bytes())) if "." not in name}
    except (OSError, SyntaxError, ValueError):
        return False  # Loading it will say what is wrong.
    # What is not installed is its own too, by way of a folder that it adds to `sys.path`.
    missing = (name not in sys.modules and find_spec(name) is None for name in names)
    return bool(names & _importable_beside(file)) or any(missing)


def _importable_beside(file: Path) -> set[str]:
    modules = {module.name for module in pkgutil.iter_modules([str(file.parent)])}
    # A folder of Python files is a package even with no __init__.py.
    return modules | {path.parent.name for path in file.parent.glob("*/*.py")}


class Worker:
    """Sends the bots' descriptions, and then the result of every `stride`th set from `first`."""

    def __init__(self, contest: Contest, first: int, stride: int) -> None:
        self._results, sending = _SPAWN.Pipe(duplex=False)
        self._due_at = _SPAWN.RawValue(c_double, 0)
        self._process = _SPAWN.Process(
            target=_work, args=(contest, first, stride, sending, self._due_at)
        )
        self._process.start()
        sending.close()

    async def receive(self) -> Any:
        # Even with results waiting, Ctrl-C must get its turn.
        await asyncio.sleep(0)
        try:
            while not (
                self._results.poll() or await asyncio.to_thread(self._results.poll, _LOOK_SECONDS)
            ):
                hung = 0 < self._due_at.value < time.monotonic() - OVERRUN_SECONDS
                if hung or not self._process.is_alive():
                    if self._results.poll():
                        break
                    raise WorkerLost
            message = self._results.recv()
        except (EOFError, OSError):
            raise WorkerLost from None
        if isinstance(message, ArenaError):
            raise message
        return message

    def stop(self) -> None:
        if sys.platform != "win32" and self._process.pid is not None:
            # With any processes that a bot started. The group is missing if it is still starting.
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()
        self._process.join()


@contextlib.asynccontextmanager
async def workers_for(contest: Contest, count: int) -> AsyncIterator[list[Worker]]:
    workers: list[Worker] = []
    try:
        for first in range(count):
            workers.append(Worker(contest, first, count))
        yield workers
    finally:
        for worker in workers:
            worker.stop()


class _Stopwatch:
    """Tells the parent when the bot's code that is now running should have returned."""

    def __init__(self, due_at: c_double) -> None:
        self._due_at = due_at

    def start(self, seconds: float) -> float:
        now = time.monotonic()
        self._due_at.value = now + seconds
        return now

    def stop(self) -> float:
        self._due_at.value = 0
        return time.monotonic()


class _LoadedBot:
    """It cannot be interrupted, so a late answer is waited for and then counted as late."""

    def __init__(self, bot: sdk.Bot, stopwatch: _Stopwatch, folder: Path) -> None:
        self._folder = folder
        self._thinker = Thinker(replace(bot, instant=True))
        self._stopwatch = stopwatch
        self._notices: list[Notice] = []
        self._timed = not bot.instant
        self.listens = bot.notify is not None
        self.recalls = bot.recalls

    async def wake(self) -> Description:
        return self._thinker.bot.description

    async def decide(self, turn: Turn, *, urgent: bool = False) -> Answer:
        if self._notices:
            await self.deliver_notices()
        os.chdir(self._folder)
        began = self._stopwatch.start(turn.time_left_ms / 1000)
        [move] = await self._thinker.decide([turn])
        took_ms = round((self._stopwatch.stop() - began) * 1000)
        if self._timed and took_ms > turn.time_left_ms:
            return Answer("", f"no answer within {turn.time_left_ms} ms", took_ms, "late")
        return answer_of(move, took_ms)

    def notify(self, notice: Notice) -> None:
        self._notices.append(notice)

    async def deliver_notices(self) -> None:
        notices, self._notices = self._notices, []
        if notices:
            os.chdir(self._folder)
            self._stopwatch.start(0)
            await self._thinker.notify(notices)
            self._stopwatch.stop()


def _work(contest: Contest, first: int, stride: int, results: Connection, due_at: c_double) -> None:
    if sys.platform != "win32":
        # Ctrl-C is for the parent, which then reports what it has.
        os.setsid()
    threading.Thread(target=_die_with_parent, daemon=True).start()
    # What a bot prints is no result.
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    stopwatch = _Stopwatch(due_at)
    try:
        # Before the event loop starts, as a file may run one of its own while it loads.
        bots = [_load(contest, which, stopwatch) for which in range(len(contest.sources))]
        asyncio.run(_play(contest, range(first, contest.sets, stride), bots, results))
    except ArenaError as error:
        results.send(ArenaError(str(error)))
    except BrokenPipeError:
        pass


def _load(contest: Contest, which: int, stopwatch: _Stopwatch) -> _LoadedBot:
    source = contest.sources[which]
    file = source.resolve() if isinstance(source, Path) else None
    folder = Path.cwd() if file is None else file.parent
    stopwatch.start(contest.wake_seconds)
    with placed(contest.places[which]), contextlib.chdir(folder):
        if file is not None:
            # As in any other match, only a plugin may be exempt from the clock.
            bot = replace(load_file(file, str(source)), instant=False)
        else:
            bot = load_house_bot(str(source))
    stopwatch.stop()
    return _LoadedBot(bot, stopwatch, folder)


async def _play(
    contest: Contest, numbers: range, bots: list[_LoadedBot], results: Connection
) -> None:
    variant = get_variant(contest.variant)
    descriptions = [
        await wake_for(variant, bot, place) for bot, place in zip(bots, contest.places, strict=True)
    ]
    results.send(descriptions)
    for number in numbers:
        result = await play_set(contest, number, bots, descriptions)
        for bot in bots:
            await bot.deliver_notices()
        results.send(result)


def _die_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    if sys.platform != "win32":
        os.killpg(0, signal.SIGKILL)
    os._exit(0)
