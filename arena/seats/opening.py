"""From the operator's SEAT (a house bot, a Python file or an address) to a bot that plays."""

import contextlib
from collections.abc import AsyncIterator
from functools import partial
from pathlib import Path

from arena.errors import ArenaError, quoted
from arena.referee.ports import Bot
from arena.sdk.loading import house_bots, load_house_bot
from arena.seats.addresses import Address, parse_address, resolve
from arena.seats.house import InstantBot, runs_inline
from arena.seats.line import Line
from arena.seats.process import BotProcess
from arena.seats.remote import DEFAULT_WAKE_SECONDS, RemoteBot

Source = str | Path | Address
"""A house bot's name, a Python file, or an address."""


def parse_seat(text: str, folder: Path = Path()) -> Source:
    """A relative file is looked for in `folder`, and then in the current one."""
    text = text.strip()
    if (name := _house_bot_named(text)) is not None:
        return name
    if text.isprintable():
        path = Path(text).expanduser() if text.startswith("~/") else Path(text)
        for candidate in (folder / path, path):
            with contextlib.suppress(OSError):
                if candidate.is_file():
                    return candidate
                if (candidate / "bot.py").is_file():
                    return candidate / "bot.py"
    if text.endswith(".py"):
        raise ArenaError(f"there is no file {quoted(str(folder / text), 200)}")
    if ":" in text:
        return parse_address(text)
    raise ArenaError(
        f"{quoted(text)} is not a house bot ({', '.join(sorted(house_bots()))}), "
        "a Python file or a host:port"
    )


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

    async def open(self, source: Source) -> Bot:
        """Raises `ArenaError` for a file that does not load or a host that does not exist."""
        if isinstance(source, Address):
            return await self._dial(source)
        if isinstance(source, str) and runs_inline(bot := load_house_bot(source)):
            return InstantBot(bot)
        # A bare file name could be taken for a plugin's.
        is_bare = isinstance(source, Path) and str(source) in house_bots()
        return await self._spawn(f"./{source}" if is_bare else str(source))

    async def _dial(self, address: Address) -> RemoteBot:
        if self._resolves:
            await resolve(address)
        server = server_at(address)
        if server not in self._dialled:
            bot = RemoteBot(Line(partial(resolve, address)), self._wake_seconds)
            self._closing.push_async_callback(bot.close)
            self._dialled[server] = bot
        return self._dialled[server]

    async def _spawn(self, name_or_path: str) -> RemoteBot:
        process = BotProcess(name_or_path, self._wake_seconds)
        self._closing.push_async_callback(process.stop)
        await process.locate()
        line = Line(process.locate, process.secret)

        async def restart() -> None:
            await process.stop()
            await line.hang_up()
            with contextlib.suppress(ArenaError):
                await process.locate()

        bot = RemoteBot(line, self._wake_seconds, on_hang=restart)
        self._closing.push_async_callback(bot.close)
        return bot


@contextlib.asynccontextmanager
async def bot_opener(
    wake_seconds: float = DEFAULT_WAKE_SECONDS, *, resolves: bool = True
) -> AsyncIterator[BotOpener]:
    """When the block ends, every connection is closed and every process stopped.

    Unless it `resolves` host names at once, one that does not exist is only a bot that is down.
    """
    async with contextlib.AsyncExitStack() as closing:
        yield BotOpener(closing, wake_seconds, resolves)
