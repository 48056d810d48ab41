"""`arena demo`: the site, with example bots playing leagues one season after another."""

import asyncio
import contextlib
import itertools
import socket
import tempfile
from functools import partial
from pathlib import Path

import click
from msgspec.structs import replace

from arena import shipped
from arena.cli import options
from arena.cli.leagues import league_bots
from arena.cli.server.demo_ladder import LADDER_PACE, play_on_ladders
from arena.cli.server.listening import listen
from arena.cli.server.logs import with_logs
from arena.cli.server.serving import bot_host, serve_site
from arena.cli.server.settings import with_settings
from arena.competition.terms import read_terms
from arena.core.context import Arena
from arena.leagues.demo import host_visitors
from arena.leagues.runs import run_league
from arena.seats.paced import PacedBot
from arena.seats.remote import DEFAULT_WAKE_SECONDS
from arena.server.opening import open_arena
from arena.settings import Settings

# Seconds for each action: a match takes about five, so the tables change while you watch.
_LEAGUE_PACES = {"truco.toml": 0.05, "tute.toml": 0.025}
_AT_ONCE = 3
_BOT_PORT_FILE = "demo-bot-port"
_DEFAULTS = {"ladder_matches_per_minute": LADDER_PACE, "log_level": "warning"}


@click.command(context_settings={"default_map": _DEFAULTS})
@click.option(
    "--data",
    "data_dir",
    metavar="DIR",
    type=click.Path(path_type=Path),
    help="Keep everything in this folder. Without it, nothing outlasts the demo.",
)
@options.host
@options.port
@with_settings
@with_logs
def demo(data_dir: Path | None, host: str, port: int, settings: Settings) -> None:
    """Show the site, with example gRPC bots playing Truco and Tute in leagues and on ladders.

    A visitor can join one more league, and play in it two minutes later at most.

    Bots can be submitted on loopback, and can dial in. Unless --bot-port names their port, it is a
    free one, which --data keeps from one start to the next.
    """
    ranges = (*settings.allowed_bot_ranges, "127.0.0.0/8", "::1/128")
    settings = replace(settings, allowed_bot_ranges=ranges)

    async def run(folder: Path, listener: socket.socket) -> None:
        async with open_arena(folder, settings=settings) as arena:
            kept = folder / _BOT_PORT_FILE
            if settings.bot_port is None:
                arena.settings = replace(settings, bot_port=_port_in(kept))

            async def keep_the_port() -> None:
                kept.write_text(f"{arena.settings.bot_port}\n")

            leagues = [
                partial(_play_seasons, arena, shipped.STARTERS / "demo" / name, pace)
                for name, pace in _LEAGUE_PACES.items()
            ]
            ladders = partial(play_on_ladders, arena, bot_host(settings, listener))
            visitors = partial(host_visitors, arena)
            await serve_site(arena, listener, keep_the_port, ladders, visitors, *leagues)

    with listen(host, port) as listener, contextlib.ExitStack() as cleanup:
        folder = data_dir or cleanup.enter_context(tempfile.TemporaryDirectory(prefix="arena-"))
        asyncio.run(run(Path(folder), listener))


def _port_in(file: Path) -> int:
    """0, for any free port, at the first start."""
    try:
        return int(file.read_text())
    except (FileNotFoundError, ValueError):
        return 0


async def _play_seasons(arena: Arena, file: Path, pace: float) -> None:
    terms = read_terms(file)
    async with league_bots(file, terms, DEFAULT_WAKE_SECONDS) as bots:
        paced = {name: PacedBot(bot, arena.clock, pace) for name, bot in bots.items()}
        for season in itertools.count(1):
            name = terms.name if season == 1 else f"{terms.name} {season}"
            await run_league(arena, replace(terms, name=name), paced, at_once=_AT_ONCE)
