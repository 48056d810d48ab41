"""`arena serve`, and running the site beside other work."""

import asyncio
import contextlib
import logging
import socket
from collections.abc import AsyncIterator, Awaitable, Callable
from pathlib import Path
from urllib.parse import urlsplit

import click
from msgspec.structs import replace

from arena.accounts.links import first_admin_key
from arena.authors.gateway.server import gateway
from arena.cli import options
from arena.cli.server.listening import Server, listen, on_stop_signal, url_of
from arena.cli.server.logs import with_logs
from arena.cli.server.settings import with_settings
from arena.cli.tuning import tune_process
from arena.core.context import Arena
from arena.core.tasks import in_background
from arena.protocol.transport import is_loopback
from arena.seats.addresses import Address
from arena.server.app import create_app
from arena.server.hosting import hosting
from arena.server.opening import open_arena
from arena.settings import DEFAULT_BOT_PORT, Settings, Store
from arena.workshop.lineup import all_or_first_error

_log = logging.getLogger(__name__)


@click.command()
@options.store
@options.host
@options.port
@click.option(
    "--site-only",
    is_flag=True,
    envvar="ARENA_SITE_ONLY",
    help="With --database: leave all matches to `arena worker` processes.",
)
@with_settings
@with_logs
def serve(store: Store, host: str, port: int, site_only: bool, settings: Settings) -> None:
    """Run the server."""
    if site_only and isinstance(store, Path):
        raise click.UsageError("--site-only needs --database, since only that has workers.")
    if settings.bot_port is None:
        # Whoever asks for any free port is not to be stopped by a busy one.
        settings = replace(settings, bot_port=DEFAULT_BOT_PORT if port else 0)

    async def run(listener: socket.socket) -> None:
        async with open_arena(store, settings=settings) as arena:
            tune_process()
            await serve_site(arena, listener, runs_matches=not site_only)

    with listen(host, port) as listener:
        asyncio.run(run(listener))


async def serve_site(
    arena: Arena,
    listener: socket.socket,
    *beside: Callable[[], Awaitable[None]],
    runs_matches: bool = True,
) -> None:
    """Serve until told to stop. Work `beside` the site stops with it, and stops it by failing."""
    server = Server(create_app(arena), arena.settings)
    url = arena.settings.public_url or url_of(listener)

    def stop_on_failure(task: asyncio.Task[list[None]]) -> None:
        if not task.cancelled() and task.exception() is not None:
            server.should_exit = True

    async with (
        hosting(arena, runs_matches=runs_matches),
        _bot_port(arena, listener) as bot_address,
        in_background(arena.capacity.watch()),
    ):
        on_stop_signal(server.handle_exit)
        _log.info("serving", extra={"url": url, "store": arena.database.store})
        click.echo(f"Naipes Arena is at {url}/")
        click.echo(f"Bots can dial in at {bot_address}")
        if key := await first_admin_key(arena):
            link = f"{url}/first-admin?key={key}"
            click.echo(f"It has no admin yet. To become one, open this within a day: {link}")
        work = asyncio.create_task(all_or_first_error(job() for job in beside))
        work.add_done_callback(stop_on_failure)
        try:
            await server.serve([listener])
        finally:
            work.cancel()
            with contextlib.suppress(asyncio.CancelledError):
                await work


def bot_host(settings: Settings, listener: socket.socket) -> str:
    host: str = listener.getsockname()[0]
    public_host = urlsplit(settings.public_url or "").hostname
    # The proxy that brings the site its visitors does not bring it bots.
    is_behind_a_proxy = is_loopback(host) and public_host and not is_loopback(public_host)
    if is_behind_a_proxy and settings.public_bot_address is None:
        host = "0.0.0.0"
    return settings.bot_host or host


@contextlib.asynccontextmanager
async def _bot_port(arena: Arena, listener: socket.socket) -> AsyncIterator[Address]:
    host = bot_host(arena.settings, listener)
    async with gateway(arena, host, arena.settings.bot_port or 0) as port:
        # Pages tell authors the port, so 0 must become the one that was chosen.
        arena.settings = replace(arena.settings, bot_port=port)
        yield Address(host, port, tls=arena.bot_lines.pin is not None)
