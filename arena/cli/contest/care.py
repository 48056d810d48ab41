"""How hand-ins are run, for both the commands that run them."""

import contextlib
from collections.abc import AsyncIterator
from pathlib import Path

import click
from msgspec import Struct

from arena.cli.options import Command
from arena.errors import ArenaError
from arena.seats.confinement.sandbox import DEFAULT_MEMORY_MIB
from arena.workshop.hand_ins.bench import Bench, open_bench


class Care(Struct, frozen=True):
    confined: bool
    memory_mib: int
    wake_seconds: float
    logs: Path | None
    own: list[Path]
    """The organiser's files, such as the store, wherever they lie."""


def confinement_options(command: Command) -> Command:
    confined = click.option(
        "--confined/--unconfined",
        default=None,
        help="Hand-ins run confined by default. Unconfined, they have your files and network.",
    )
    memory = click.option(
        "--memory-mib",
        type=click.IntRange(64, 1 << 20),
        default=DEFAULT_MEMORY_MIB,
        show_default=True,
        help="The memory that a confined hand-in may use.",
    )
    return confined(memory(command))


logs_option = click.option(
    "--logs",
    metavar="DIR",
    type=click.Path(path_type=Path, file_okay=False),
    help="Keep each hand-in's log here. A league's default is NAME-logs, beside its file.",
)


@contextlib.asynccontextmanager
async def bench_for(care: Care, *sources: Path | None) -> AsyncIterator[Bench]:
    """`sources` are where the hand-ins and their roster come from."""
    own = [*care.own, *filter(None, [care.logs])]
    if care.logs is not None:
        try:
            care.logs.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise ArenaError(f"{care.logs}: cannot keep logs here: {error.strerror}") from None
    async with open_bench(own, care.wake_seconds, care.logs) as bench:
        if care.confined:
            bench.confine(care.memory_mib, list(filter(None, sources)))
        yield bench
