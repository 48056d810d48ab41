"""What commands print. Results go to standard output, and all else to standard error."""

import contextlib
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence

import click
import msgspec
from rich import box, progress
from rich.console import Console
from rich.table import Table
from rich.text import Text

from arena.competition.intervals import wilson_interval

_UNLIMITED_WIDTH = 400


def print_json(value: object) -> None:
    click.echo(msgspec.json.encode(value))


def warn(message: str) -> None:
    click.echo(f"arena: {message}", err=True)


def bots_print_aside() -> contextlib.AbstractContextManager[object]:
    """Plugins are imported, and some are called, in this process: what they print is no result."""
    return contextlib.redirect_stdout(sys.stderr)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A heading that starts with `>` has its column set to the right."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in headings:
        right = heading.startswith(">")
        table.add_column(heading.lstrip(">"), justify="right" if right else "left", overflow="fold")
    for row in rows:
        # As `Text`, a name with brackets in it is not read as markup.
        table.add_row(*(Text(str(cell)) for cell in row))
    console = Console()
    if not console.is_terminal:
        console.width = _UNLIMITED_WIDTH
    console.print(table)


def counted(count: int, one: str, many: str) -> str:
    return f"{count:,} {one if count == 1 else many}"


def win_rate(won: int, played: int) -> str:
    if not played:
        return "-"
    return rate(won / played, *wilson_interval(won, played))


def rate(mean: float, low: float, high: float) -> str:
    """An adjusted one can be below 0, where a hyphen would read as another minus."""
    return f"{mean:.1%} ({low:.0%}{' to ' if low < 0 else '-'}{high:.0%})"


@contextlib.contextmanager
def progress_bar(title: str, total: int, done: int = 0) -> Iterator[Callable[[], None]]:
    """Yields the function that counts one more match. The bar shows only on a terminal."""
    console = Console(stderr=True)
    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    ) as bar:
        task = bar.add_task(title, total=total, completed=done)
        yield lambda: bar.advance(task)
