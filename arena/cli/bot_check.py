"""`arena bot check`."""

import asyncio
import contextlib
import sys
from collections.abc import AsyncIterator
from functools import partial
from pathlib import Path

import click

from arena.cli import options, output
from arena.competition.terms import DEFAULT_TURN_SECONDS, MAX_TURN_SECONDS, MIN_TURN_SECONDS
from arena.errors import ArenaError
from arena.seats.addresses import Address, resolve
from arena.seats.line import Line
from arena.seats.opening import Source, parse_seat
from arena.seats.process import BotProcess
from arena.workshop.checking import Check, Report, run_checklist

_QUIET_WAIT_SECONDS = 2.0
_MARKS = {"passed": ("ok", "green"), "failed": ("FAIL", "red"), "skipped": ("skip", "yellow")}
_INDENT = " " * 6


@click.command()
@click.argument("seat")
@click.option("--secret", envvar="ARENA_BOT_SECRET", help="Send this to a bot at an address.")
@click.option(
    "--turn-seconds",
    type=options.Seconds(MIN_TURN_SECONDS, MAX_TURN_SECONDS),
    default=DEFAULT_TURN_SECONDS,
    show_default=True,
    help="The bot's time for a turn.",
)
@options.wake_seconds
@options.as_json
def check(
    seat: str, secret: str | None, turn_seconds: float, wake_seconds: float, as_json: bool
) -> int:
    """Run the checklist that a site runs on a submitted bot.

    SEAT is a Python file, a house bot, or a gRPC host:port or tls://host:port. The exit status is
    1 if a check fails.
    """
    source = parse_seat(seat)

    async def run() -> Report:
        async with _line_to(source, secret, wake_seconds) as line:
            waiting = asyncio.get_running_loop().call_later(
                _QUIET_WAIT_SECONDS,
                output.warn,
                f"{seat}: waiting up to {wake_seconds:g} s for it to answer",
            )

            def show(settled: Check) -> None:
                waiting.cancel()
                if not as_json:
                    _print(settled)

            if as_json and not sys.stderr.isatty():
                waiting.cancel()
            return await run_checklist(
                line, turn_seconds=turn_seconds, wake_seconds=wake_seconds, on_check=show
            )

    report = asyncio.run(run())
    if as_json:
        output.print_json(report)
    else:
        click.echo(f"\n{seat} {'passes' if report.passed else 'does not pass'} the checklist.")
    return 0 if report.passed else 1


@contextlib.asynccontextmanager
async def _line_to(source: Source, secret: str | None, wake_seconds: float) -> AsyncIterator[Line]:
    """Even a house bot gets a process, so that every check is made over gRPC."""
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


def _print(settled: Check) -> None:
    mark, colour = _MARKS[settled.status]
    click.echo(click.style(mark.ljust(len(_INDENT)), fg=colour) + settled.title)
    if settled.status == "failed":
        click.echo(_INDENT + settled.problem)
        parts = {"Sent": settled.sent, "Received": settled.received, "To mend": settled.mend}
        for label, text in parts.items():
            for number, row in enumerate(text.splitlines()):
                click.echo(f"{_INDENT}{'' if number else label + ':':<10}{row}")
    elif details := settled.problem or ": ".join(filter(None, [settled.sent, settled.received])):
        click.echo(_INDENT + click.style(details, dim=True))
