"""Reaching the one bot that an author is working on, which may want its secret."""

import asyncio
import contextlib
import sys
from collections.abc import AsyncIterator
from functools import partial

import click

from arena.cli import output
from arena.errors import ArenaError
from arena.referee.ports import Bot
from arena.seats.addresses import Address, resolve
from arena.seats.line import Line, Link
from arena.seats.opening import Source, bot_opener
from arena.seats.programs.running import Program
from arena.seats.remote import RemoteBot

_QUIET_WAIT_SECONDS = 2.0

secret_option = click.option(
    "--secret", envvar="ARENA_BOT_SECRET", help="For a bot at an address; or ARENA_BOT_SECRET."
)


@contextlib.asynccontextmanager
async def line_to(
    source: Source, secret: str | None, wake_seconds: float
) -> AsyncIterator[Link | Program]:
    """Even a house bot gets a process, so that it is held to the clock."""
    if isinstance(source, Address):
        async with _dialled(source, secret) as line:
            yield line
    else:
        async with bot_opener(wake_seconds) as opener:
            yield await opener.start(source)


@contextlib.asynccontextmanager
async def _dialled(address: Address, secret: str | None) -> AsyncIterator[Line]:
    secret = (secret or "").strip()
    if not (secret.isascii() and secret.isprintable()):
        raise ArenaError("the secret holds a character that is not printable ASCII")
    await resolve(address)
    line = Line(partial(resolve, address), secret)
    try:
        yield line
    finally:
        await line.hang_up()


@contextlib.asynccontextmanager
async def bot_at(source: Source, secret: str | None, wake_seconds: float) -> AsyncIterator[Bot]:
    if isinstance(source, Address):
        async with _dialled(source, secret) as line:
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
