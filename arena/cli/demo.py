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
from arena.cli.demo_ladder import LADDER_PACE, play_on_ladders
from arena.cli.leagues import league_bots
from arena.cli.listening import listen
from arena.cli.logs import with_logs
from arena.cli.server_settings import with_settings
from arena.cli.serving import serve_site
from arena.competition.terms import read_terms
from arena.seats.paced import PacedBot
from arena.seats.remote import DEFAULT_WAKE_SECONDS
from arena.service.context import Arena, open_arena
from arena.service.demo_league import host_visitors
from arena.service.league_runs import run_league
from arena.settings import Settings

# Seconds for each action: a match takes about five, so the tables change while you watch.
_LEAGUE_PACES = {"truco.toml": 0.05, "tute.toml": 0.025}
_AT_ONCE = 3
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

    Bots can dial in, on a free port unless --bot-port names one, and can be submitted on loopback.
    """
    ranges = (*settings.allowed_bot_ranges, "127.0.0.0/8", "::1/128")
    settings = replace(settings, bot_port=settings.bot_port or 0, allowed_bot_ranges=ranges)

    async def run(folder: Path, listener: socket.socket) -> None:
        async with open_arena(folder, settings=settings) as arena:
            leagues = [
                partial(_play_seasons, arena, shipped.STARTERS / "demo" / name, pace)
                for name, pace in _LEAGUE_PACES.items()
            ]
            ladders = partial(play_on_ladders, arena, listener.getsockname()[0])
            await serve_site(arena, listener, ladders, partial(host_visitors, arena), *leagues)

    with listen(host, port) as listener, contextlib.ExitStack() as cleanup:
        folder = data_dir or cleanup.enter_context(tempfile.TemporaryDirectory(prefix="arena-"))
        asyncio.run(run(Path(folder), listener))


async def _play_seasons(arena: Arena, file: Path, pace: float) -> None:
    terms = read_terms(file)
    async with league_bots(file, terms, DEFAULT_WAKE_SECONDS) as bots:
        paced = {name: PacedBot(bot, arena.clock, pace) for name, bot in bots.items()}
        for season in itertools.count(1):
            name = terms.name if season == 1 else f"{terms.name} {season}"
            await run_league(arena, replace(terms, name=name), paced, at_once=_AT_ONCE)
