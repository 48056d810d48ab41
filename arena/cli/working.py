"""`arena worker`."""

import asyncio
import signal
from pathlib import Path

import click

from arena.cli import options
from arena.cli.server_settings import with_settings
from arena.jobs.hosting import working
from arena.service.context import open_arena
from arena.settings import Settings, Store


@click.command()
@options.store
@with_settings
def worker(store: Store, settings: Settings) -> None:
    """Run matches for the servers that share a PostgreSQL database.

    Give it the same settings as they have.
    """
    if isinstance(store, Path):
        raise click.UsageError("a worker needs --database: with --data, the server runs matches.")

    async def run() -> None:
        stopping = asyncio.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stopping.set)
        async with open_arena(store, settings=settings) as arena, working(arena):
            click.echo(f"Running matches for {store}")
            await stopping.wait()

    asyncio.run(run())
