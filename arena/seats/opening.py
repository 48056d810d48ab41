"""From the operator's SEAT (a house bot, a file, a folder, a command or an address) to a bot."""

import asyncio
import contextlib
import os
from collections import defaultdict
from collections.abc import AsyncIterator
from functools import partial
from pathlib import Path
from typing import Any

from arena.errors import ArenaError, quoted
from arena.referee.ports import Bot
from arena.sdk.loading import house_bots, load_house_bot
from arena.seats.addresses import Address, parse_address, resolve
from arena.seats.house import InstantBot, runs_inline
from arena.seats.line import Line
from arena.seats.process import Launcher
from arena.seats.programs.building import build, description_of
from arena.seats.programs.recipes import (
    PYTHON_FILE,
    RECIPE_FILE,
    Recipe,
    command_recipe,
    read_recipe,
)
from arena.seats.programs.running import Program
from arena.seats.python_line import PythonLine
from arena.seats.remote import DEFAULT_WAKE_SECONDS, RemoteBot

LocalSource = str | Path | Recipe
"""A house bot's name, a Python file, or how to build and run a bot."""
Source = LocalSource | Address

_COMMAND_PREFIX = "exec:"
_OTHER_LANGUAGES = (".js", ".mjs", ".ts", ".java", ".jar", ".cpp", ".cc", ".c", ".go", ".exe")
_UNCONFINED = Launcher()


def parse_seat(text: str, folder: Path = Path()) -> Source:
    """A relative path is looked for in `folder`, and then in the current one.

    A command runs in `folder`. Only the command line may call this: a site runs nobody's code.
    """
    text = text.strip()
    if (name := _house_bot_named(text)) is not None:
        return name
    if is_command(text):
        return command_recipe(text[len(_COMMAND_PREFIX) :], folder)
    if text and text.isprintable():
        path = Path(text).expanduser() if text.startswith("~/") else Path(text)
        found = [each for each in (folder / path, path) if os.path.exists(each)]  # noqa: PTH110
        if found:
            return bot_in(found[0])
    if text.endswith(".py"):
        raise ArenaError(f"there is no file {quoted(str(folder / text), 200)}")
    if ":" in text:
        return parse_address(text)
    raise ArenaError(
        f"{quoted(text)} is not a house bot ({', '.join(sorted(house_bots()))}), "
        "a Python file, a bot's folder, an exec:COMMAND or a host:port"
    )


def is_command(seat: str) -> bool:
    return seat.strip().lower().startswith(_COMMAND_PREFIX)


def bot_in(path: Path) -> Path | Recipe:
    """The bot that a folder or a file is."""
    if path.is_dir():
        if (path / RECIPE_FILE).is_file():
            return read_recipe(path / RECIPE_FILE)
        if (path / PYTHON_FILE).is_file():
            return path / PYTHON_FILE
        raise ArenaError(
            f"{path}: this folder has no {PYTHON_FILE} and no {RECIPE_FILE}{_inside(path)}"
        )
    if path.name == RECIPE_FILE:
        return read_recipe(path)
    if path.suffix in _OTHER_LANGUAGES or _is_binary(path):
        raise ArenaError(
            f"{path} is not a Python bot: give a folder that has a {RECIPE_FILE}, or exec:COMMAND. "
            "If it serves gRPC, start it yourself and give its address, as in 127.0.0.1:50051"
        )
    return path


def _inside(folder: Path) -> str:
    """An archive often unpacks to a folder within the folder."""
    files = sorted([*folder.glob(f"*/{RECIPE_FILE}"), *folder.glob(f"*/{PYTHON_FILE}")])
    return f"; did you mean {files[0].parent}?" if files else ""


def _is_binary(path: Path) -> bool:
    if path.suffix == ".py" or not path.is_file():
        return False
    with path.open("rb") as file:
        return b"\0" in file.read(64)


def house_bot_or_address(text: str) -> str | Address:
    """For a SEAT that is known to be no file."""
    return _house_bot_named(text.strip()) or parse_address(text.strip())


def _house_bot_named(text: str) -> str | None:
    return next((name for name in (text, text.lower()) if name in house_bots()), None)


def server_at(address: Address) -> Address:
    """Seats that share a server share its queue, or together they would pass its `max_calls`."""
    host = "127.0.0.1" if address.host == "localhost" and not address.tls else address.host
    return Address(host, address.port, address.tls)


class BotOpener:
    def __init__(
        self, closing: contextlib.AsyncExitStack, wake_seconds: float, resolves: bool
    ) -> None:
        self._closing = closing
        self._resolves = resolves
        self._wake_seconds = wake_seconds
        self._dialled: dict[Address, RemoteBot] = {}
        self._building: dict[Path, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._compilers = asyncio.Semaphore(os.cpu_count() or 1)

    async def open(self, source: Source, launcher: Launcher = _UNCONFINED, **claims: Any) -> Bot:
        """Raises `ArenaError` for a bot that does not build or load, or a host that is unknown."""
        if isinstance(source, Address):
            return await self._dial(source)
        if isinstance(source, str) and runs_inline(house_bot := load_house_bot(source)):
            return InstantBot(house_bot)
        started = await self.start(source, launcher, **claims)
        if isinstance(started, Program):
            return started
        bot = RemoteBot(started, self._wake_seconds, on_hang=started.hang_up)
        self._closing.push_async_callback(bot.close)
        return bot

    async def start(
        self, source: LocalSource, launcher: Launcher = _UNCONFINED, **claims: Any
    ) -> PythonLine | Program:
        """The bot in a process of its own, built first if it needs to be.

        `claims` stand in for fields of a Python bot's description.
        """
        if isinstance(source, Recipe):
            async with self._building[source.folder.resolve()], self._compilers:
                await build(source, launcher)
            if source.run:
                description = await asyncio.to_thread(description_of, source)
                program = Program(source, description, launcher, self._wake_seconds)
                self._closing.push_async_callback(program.close)
                await program.wake()
                return program
            claims, source = source.claims | claims, source.folder / PYTHON_FILE
        line = PythonLine(source, launcher, self._wake_seconds, claims)
        self._closing.push_async_callback(line.hang_up)
        await line.start()
        return line

    async def _dial(self, address: Address) -> RemoteBot:
        if self._resolves:
            await resolve(address)
        server = server_at(address)
        if server not in self._dialled:
            bot = RemoteBot(Line(partial(resolve, address)), self._wake_seconds)
            self._closing.push_async_callback(bot.close)
            self._dialled[server] = bot
        return self._dialled[server]


@contextlib.asynccontextmanager
async def bot_opener(
    wake_seconds: float = DEFAULT_WAKE_SECONDS, *, resolves: bool = True
) -> AsyncIterator[BotOpener]:
    """When the block ends, every connection is closed and every process stopped.

    Unless it `resolves` host names at once, one that does not exist is only a bot that is down.
    """
    async with contextlib.AsyncExitStack() as closing:
        yield BotOpener(closing, wake_seconds, resolves)
