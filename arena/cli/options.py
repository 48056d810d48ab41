"""Options that several commands share."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from arena import settings

Command = TypeVar("Command", bound=Callable[..., Any])


class Seconds(click.FloatRange):
    name = "seconds"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        seconds = super().convert(value, param, ctx)
        if math.isnan(seconds):
            self.fail("it must be a number.", param, ctx)
        return seconds


data = click.option(
    "--data",
    "data_dir",
    metavar="DIR",
    type=click.Path(path_type=Path),
    default=settings.DEFAULT_DATA_DIR,
    show_default=True,
    envvar="ARENA_DATA",
    help="The folder of the embedded store.",
)
host = click.option(
    "--host",
    default=settings.DEFAULT_HOST,
    show_default=True,
    envvar="ARENA_HOST",
    help="The address to listen on.",
)
port = click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=settings.DEFAULT_PORT,
    show_default=True,
    envvar="ARENA_PORT",
    help="The site's port; 0 picks a free one.",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")
out = click.option(
    "--out",
    metavar="FILE",
    type=click.Path(path_type=Path, dir_okay=False),
    help="Write the matches' records here, as JSON Lines.",
)
wake_seconds = click.option(
    "--wake-seconds",
    type=Seconds(0.1, 3600),
    default=60,
    show_default=True,
    envvar="ARENA_WAKE_SECONDS",
    help="How long a bot may take to start, off the clock.",
)


def at_once(default: int) -> Callable[[Command], Command]:
    return click.option(
        "--at-once",
        type=click.IntRange(1, 4096),
        default=default,
        show_default=True,
        help="How many matches to play at the same time.",
    )
