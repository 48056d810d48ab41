"""`arena examples`."""

import asyncio
import contextlib

import click

from arena.cli import options
from arena.cli.server.demo_ladder import play_examples
from arena.cli.server.logs import with_logs
from arena.errors import ArenaError
from arena.seats.addresses import parse_address
from arena.server.opening import open_arena
from arena.settings import Settings, Store
from arena.store.database import require_store


@click.command()
@click.option(
    "--arena",
    "arena_address",
    metavar="HOST:PORT",
    required=True,
    envvar="ARENA_BOT_ARENA",
    help="The server's own port for bots, as it prints it. Its pin is taken from the store.",
)
@options.store
@with_logs
def examples(arena_address: str, store: Store) -> None:
    """Put the four example bots on a running server's ladders, and play them until Ctrl-C.

    It makes their accounts and tokens in the server's store, and then they dial in as any bot does.
    """
    address = parse_address(arena_address)

    async def run() -> None:
        async with open_arena(
            require_store(store), settings=Settings(bot_port=address.port)
        ) as arena:
            await play_examples(arena, address)
        raise ArenaError("no example bot can play: the lines above say why")

    with contextlib.suppress(KeyboardInterrupt):
        asyncio.run(run())
