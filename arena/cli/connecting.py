"""`arena bot connect`."""

import asyncio
import contextlib
import os
import re
import sys
from pathlib import Path

import click
import grpc

from arena.cli import output
from arena.errors import ArenaError
from arena.sdk.dialling import stay_connected
from arena.sdk.loading import load_bot
from arena.seats.addresses import parse_address
from arena.textfiles import read_text


@click.command(short_help="Dial in to an arena with a bot, and play there.")
@click.argument("file")
@click.option(
    "--arena",
    "arena_address",
    metavar="HOST:PORT",
    required=True,
    envvar="ARENA_BOT_ARENA",
    help="The arena's port for bots; tls://HOST:PORT for TLS.",
)
@click.option("--token", envvar="ARENA_BOT_TOKEN", help="The bot's token, or ARENA_BOT_TOKEN.")
@click.option(
    "--ca-file",
    type=click.Path(path_type=Path),
    help="Trust this certificate authority, for an arena that has its own.",
)
def connect(file: str, arena_address: str, token: str | None, ca_file: Path | None) -> None:
    """Dial in to an arena with a Python FILE, or a house bot, and play there until Ctrl-C.

    The bot needs no public address, and reconnects by itself.
    """
    address = parse_address(arena_address)
    token = (token or "").strip()
    if not re.fullmatch(r"[!-~]+", token):
        raise ArenaError("give the token from your bot's page, as --token or ARENA_BOT_TOKEN")
    if ca_file is not None and not address.tls:
        raise ArenaError(f"--ca-file is for TLS: write the arena as tls://{address}")
    roots = None if ca_file is None else read_text(ca_file).encode()
    credentials = grpc.ssl_channel_credentials(roots) if address.tls else None
    bot, status = load_bot(file), 0
    try:
        with contextlib.suppress(KeyboardInterrupt):
            asyncio.run(stay_connected(bot, address.authority, token, credentials, click.echo))
    except ArenaError as error:
        output.warn(str(error))
        status = 1
    sys.stdout.flush()
    # A thread that is stuck in the bot's code would hold up an ordinary exit.
    os._exit(status)
