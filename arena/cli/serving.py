"""`arena serve`, and running the site beside other work."""

import asyncio
import contextlib
import signal
import socket
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from pathlib import Path

import click
import uvicorn
from msgspec.structs import replace

from arena.cli import options
from arena.cli.server_settings import with_settings
from arena.errors import ArenaError
from arena.gateway.server import gateway
from arena.jobs.hosting import hosting
from arena.seats.addresses import Address
from arena.service.account_links import first_admin_key
from arena.service.context import Arena, open_arena
from arena.settings import Settings, Store
from arena.site.app import create_app
from arena.workshop.lineup import all_or_first_error

_SHUTDOWN_SECONDS = 2
_MAX_SOCKET_MESSAGE_BYTES = 32 * 1024
_STOP_SIGNALS = [getattr(signal, n) for n in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, n)]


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
def serve(store: Store, host: str, port: int, site_only: bool, settings: Settings) -> None:
    """Run the server."""
    if site_only and isinstance(store, Path):
        raise click.UsageError("--site-only needs --database, since only that has workers.")

    async def run(listener: socket.socket) -> None:
        async with open_arena(store, settings=settings) as arena:
            await serve_site(arena, listener, runs_matches=not site_only)

    with listen(host, port) as listener:
        asyncio.run(run(listener))


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (while")[0]
        raise ArenaError(
            f"cannot listen on {host}:{port}: {cause}; see --host and --port"
        ) from None
    # Accepted sockets inherit this. Without it, small replies wait 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class _Server(uvicorn.Server):
    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        # Uvicorn would raise the signal again once it has stopped, cutting our own clean-up short.
        for number in _STOP_SIGNALS:
            signal.signal(number, self.handle_exit)
        yield


async def serve_site(
    arena: Arena,
    listener: socket.socket,
    *beside: Callable[[], Awaitable[None]],
    runs_matches: bool = True,
) -> None:
    """Serve until told to stop. Work `beside` the site stops with it, and stops it by failing."""
    server = _Server(
        uvicorn.Config(
            create_app(arena),
            log_level="warning",
            server_header=False,
            forwarded_allow_ips=list(arena.settings.trusted_proxies),
            ws_max_size=_MAX_SOCKET_MESSAGE_BYTES,
            # A compressor for each connection costs far more memory than a table's frames save.
            ws_per_message_deflate=False,
            timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
        )
    )

    def stop_on_failure(task: asyncio.Task[list[None]]) -> None:
        if not task.cancelled() and task.exception() is not None:
            server.should_exit = True

    async with (
        hosting(arena, runs_matches=runs_matches),
        _bot_port(arena, listener.getsockname()[0]),
    ):
        click.echo(f"Naipes Arena is at {_site_url(arena.settings, listener)}/")
        if arena.settings.bot_port is not None:
            host, tls = listener.getsockname()[0], arena.settings.bot_tls_cert is not None
            click.echo(f"Bots can dial in at {Address(host, arena.settings.bot_port, tls)}")
        if key := await first_admin_key(arena):
            link = f"{_site_url(arena.settings, listener)}/first-admin?key={key}"
            click.echo(f"It has no admin yet. To become one, open this within a day: {link}")
        work = asyncio.create_task(all_or_first_error(job() for job in beside))
        work.add_done_callback(stop_on_failure)
        try:
            await server.serve([listener])
        finally:
            work.cancel()
            with contextlib.suppress(asyncio.CancelledError):
                await work


@contextlib.asynccontextmanager
async def _bot_port(arena: Arena, host: str) -> AsyncIterator[None]:
    if arena.settings.bot_port is None:
        yield
        return
    async with gateway(arena, host, arena.settings.bot_port) as port:
        # Pages tell authors the port, so 0 must become the one that was chosen.
        arena.settings = replace(arena.settings, bot_port=port)
        yield


def _site_url(settings: Settings, listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return settings.public_url or f"http://{f'[{host}]' if ':' in host else host}:{port}"
