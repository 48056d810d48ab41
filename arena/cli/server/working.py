"""`arena worker`."""

import asyncio
import logging
import signal
import socket
from pathlib import Path

import click
from msgspec.structs import replace

from arena.cli import options
from arena.cli.server.listening import Server, listen, url_of
from arena.cli.server.logs import with_logs
from arena.cli.server.settings import with_settings
from arena.cli.tuning import tune_process
from arena.core.context import Arena
from arena.core.tasks import in_background
from arena.operations.pages.monitoring import create_monitor
from arena.server.hosting import working
from arena.server.opening import open_arena
from arena.settings import Settings, Store

_log = logging.getLogger(__name__)


@click.command()
@options.store
@options.host
@click.option(
    "--monitor-port",
    type=click.IntRange(0, 65535),
    envvar="ARENA_MONITOR_PORT",
    help="Answer /healthz, /readyz and /metrics on this port; 0 picks a free one.",
)
@with_settings
@with_logs
def worker(store: Store, host: str, monitor_port: int | None, settings: Settings) -> None:
    """Run matches for the servers that share a PostgreSQL database.

    Give it the same settings as they have.
    """
    if isinstance(store, Path):
        raise click.UsageError("a worker needs --database: with --data, the server runs matches.")

    async def run(listener: socket.socket | None) -> None:
        stopping, loop = asyncio.Event(), asyncio.get_running_loop()
        for number in (signal.SIGINT, signal.SIGTERM):
            loop.add_signal_handler(number, stopping.set)
        async with (
            open_arena(store, settings=settings) as arena,
            working(arena),
            in_background(arena.capacity.watch()),
        ):
            tune_process()
            _log.info("running matches", extra={"store": store})
            click.echo(f"Running matches for {store}")
            if listener is None:
                await stopping.wait()
                _log.info("stopping")
            else:
                await _be_monitored(arena, listener, stopping)

    if monitor_port is None:
        asyncio.run(run(None))
    else:
        with listen(host, monitor_port, "--monitor-port") as listener:
            asyncio.run(run(listener))


async def _be_monitored(arena: Arena, listener: socket.socket, until: asyncio.Event) -> None:
    click.echo(f"It answers /healthz, /readyz and /metrics at {url_of(listener)}")
    # No load balancer sends a worker anything, so it has nothing to drain.
    server = Server(create_monitor(arena), replace(arena.settings, drain_seconds=0))
    serving = asyncio.create_task(server.serve([listener]))
    await until.wait()
    server.should_exit = True
    await serving
