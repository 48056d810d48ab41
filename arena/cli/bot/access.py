"""Reaching the one bot that an author is working on, which may want its secret."""

import asyncio
import contextlib
import os
import sys
from collections.abc import AsyncIterator
from functools import partial
from pathlib import Path

import click

from arena.cli import output
from arena.errors import ArenaError, quoted
from arena.referee.ports import Bot
from arena.sdk.loading import house_bots
from arena.seats.addresses import Address, resolve
from arena.seats.line import Line
from arena.seats.opening import Source, bot_opener, parse_seat
from arena.seats.process import BotProcess
from arena.seats.remote import RemoteBot

_QUIET_WAIT_SECONDS = 2.0

secret_option = click.option(
    "--secret", envvar="ARENA_BOT_SECRET", help="For a bot at an address; or ARENA_BOT_SECRET."
)


def parse_bot(text: str) -> Source:
    """A SEAT, with a word for whoever names the Node starter as they would the Python one."""
    is_node_folder = os.path.lexists(f"{text}/bot.js") and not os.path.lexists(f"{text}/bot.py")
    if text.endswith((".js", ".mjs", ".ts")) or (is_node_folder and text not in house_bots()):
        raise ArenaError(
            f"{quoted(text, 200)} is not a Python bot: start it yourself, and give its address, "
            "as in 127.0.0.1:50051"
        )
    return parse_seat(text)


@contextlib.asynccontextmanager
async def line_to(source: Source, secret: str | None, wake_seconds: float) -> AsyncIterator[Line]:
    """Even a house bot gets a process, so that every call is made over gRPC."""
    async with contextlib.AsyncExitStack() as closing:
        if isinstance(source, Address):
            secret = (secret or "").strip()
            if not (secret.isascii() and secret.isprintable()):
                raise ArenaError("the secret holds a character that is not printable ASCII")
            await resolve(source)
            line = Line(partial(resolve, source), secret)
        else:
            # A bare file name could be taken for a house bot's.
            is_bare = isinstance(source, Path) and not source.suffix
            process = BotProcess(str(Path.cwd() / source if is_bare else source), wake_seconds)
            closing.push_async_callback(process.stop)
            await process.locate()
            line = Line(process.locate, process.secret)
        closing.push_async_callback(line.hang_up)
        yield line


@contextlib.asynccontextmanager
async def bot_at(source: Source, secret: str | None, wake_seconds: float) -> AsyncIterator[Bot]:
    if isinstance(source, Address):
        async with line_to(source, secret, wake_seconds) as line:
            remote = RemoteBot(line, wake_seconds)
            try:
                yield remote
            finally:
                await remote.close()
    else:
        async with bot_opener(wake_seconds) as opener:
            yield await opener.open(source)


def explain_wait(seat: str, wake_seconds: float) -> asyncio.TimerHandle:
    """Unless cancelled soon, tells somebody at a terminal what the wait is for."""

    def explain() -> None:
        if sys.stderr.isatty():
            output.warn(f"{seat}: waiting up to {wake_seconds:g} s for it to answer")

    return asyncio.get_running_loop().call_later(_QUIET_WAIT_SECONDS, explain)
