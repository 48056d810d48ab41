"""`serve`, for a bot's own `__main__`."""

import asyncio
import contextlib
import signal
from collections.abc import Awaitable, Callable
from contextvars import ContextVar

from arena.errors import ArenaError
from arena.protocol.messages import Turn
from arena.sdk.bot import Bot, Choice

LOADING_A_FILE = ContextVar("loading_a_file", default=False)


def serve(
    bot: Bot | Callable[[Turn], Choice | Awaitable[Choice]],
    port: int = 50051,
    host: str = "127.0.0.1",
    *,
    secret: str | None = None,
    on_ready: Callable[[int], None] | None = None,
) -> None:
    """Serve a bot, or a bare function, until Ctrl-C or SIGTERM.

    With a `secret`, calls that do not carry it are refused. `on_ready` is told the port.
    """
    if LOADING_A_FILE.get():
        raise ArenaError(
            'the arena serves this file itself: put serve() under `if __name__ == "__main__":`'
        )
    with contextlib.suppress(KeyboardInterrupt):
        served = bot if isinstance(bot, Bot) else Bot(bot)
        asyncio.run(serve_until_stopped(served, port, host, secret, on_ready))


async def serve_until_stopped(
    bot: Bot, port: int, host: str, secret: str | None, on_ready: Callable[[int], None] | None
) -> None:
    # Only now, since gRPC would add half again to the memory of a bot that the arena runs.
    from arena.sdk.server import serving

    stop = asyncio.Event()
    # Signals can be handled only on the main thread, and not on Windows.
    with contextlib.suppress(NotImplementedError, RuntimeError):
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stop.set)
    async with serving(bot, host, port, secret) as bound:
        if on_ready is not None:
            on_ready(bound)
        await stop.wait()
