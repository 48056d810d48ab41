"""Options that several commands share."""

import functools
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

import click
from click.core import ParameterSource

from arena import settings
from arena.competition.stages.stage import MAX_TURN_SECONDS, MIN_TURN_SECONDS
from arena.competition.terms import DEFAULT_TURN_SECONDS
from arena.settings import DatabaseUrl

Command = TypeVar("Command", bound=Callable[..., Any])


class Seconds(click.FloatRange):
    name = "seconds"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        seconds = super().convert(value, param, ctx)
        if math.isnan(seconds):
            self.fail("it must be a number.", param, ctx)
        return seconds


def _database_url(_: click.Context, __: click.Parameter, text: str | None) -> DatabaseUrl | None:
    if text is None:
        return None
    url = DatabaseUrl(text.strip())
    try:
        parts = urlsplit(url.text)
        # A password's stray "/" or "?" would put the rest of it where it is printed.
        is_sound = "@" not in parts.path + parts.query and "#" not in text
    except ValueError:
        is_sound = False
    if not is_sound or not url.text.startswith(("postgresql://", "postgres://")):
        raise click.BadParameter(
            "write it as postgresql://USER:PASSWORD@HOST:PORT/NAME, "
            "with any punctuation in the password percent-encoded."
        )
    return url


def store(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command `--data` and `--database`, gathered into its `store` argument."""

    @click.option(
        "--data",
        metavar="DIR",
        type=click.Path(path_type=Path),
        default=settings.DEFAULT_DATA_DIR,
        show_default=True,
        envvar="ARENA_DATA",
        help="The folder of the embedded store.",
    )
    @click.option(
        "--database",
        metavar="URL",
        callback=_database_url,
        envvar="ARENA_DATABASE",
        help="Use this PostgreSQL database instead: postgresql://USER:PASSWORD@HOST/NAME.",
    )
    @click.option(
        "--database-pooler",
        metavar="URL",
        callback=_database_url,
        envvar="ARENA_DATABASE_POOLER",
        help="With --database: a PgBouncer in front of it, for all connections but one.",
    )
    @functools.wraps(command)
    def gathered(
        data: Path, database: DatabaseUrl | None, database_pooler: DatabaseUrl | None, **others: Any
    ) -> None:
        source = click.get_current_context().get_parameter_source
        if source("data") == ParameterSource.COMMANDLINE:
            if source("database") == ParameterSource.COMMANDLINE:
                raise click.UsageError("give --data or --database, not both.")
            if source("database_pooler") == ParameterSource.COMMANDLINE:
                raise click.UsageError("give --data or --database-pooler, not both.")
            database = None
        elif database_pooler is not None:
            if database is None:
                raise click.UsageError("--database-pooler needs --database, for change notices.")
            database = DatabaseUrl(database.text, database_pooler)
        command(store=database or data, **others)

    return gathered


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
notes = click.option(
    "--notes", is_flag=True, help="Put bots' notes and faults' causes in the records."
)
seed = click.option("--seed", metavar="S", help="Repeat the deals, and the bots' luck.")
turn_seconds = click.option(
    "--turn-seconds",
    type=Seconds(MIN_TURN_SECONDS, MAX_TURN_SECONDS),
    default=DEFAULT_TURN_SECONDS,
    show_default=True,
    help="A bot's time for a turn.",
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
