"""`arena bot`: the bot author's tools."""

import os
import sys

import click
from msgspec.structs import replace

from arena import sdk
from arena.cli.bot.check import check
from arena.cli.bot.connect import connect
from arena.cli.bot.new import new
from arena.cli.bot.replay import replay
from arena.sdk.loading import load_bot
from arena.seats.addresses import Address


@click.group()
def bot() -> None:
    """The bot author's tools."""


@bot.command()
@click.argument("file")
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 for every address.")
@click.option("--port", type=click.IntRange(0, 65535), default=50051, show_default=True)
@click.option("--secret", envvar="ARENA_BOT_SECRET", help="Refuse calls that do not carry this.")
@click.option("--owner", envvar="ARENA_BOT_OWNER", help="Your account on the site it is for.")
def serve(file: str, host: str, port: int, secret: str | None, owner: str | None) -> None:
    """Serve a Python FILE, or a house bot, over gRPC."""
    loaded = load_bot(file)
    loaded = replace(loaded, owner=owner or loaded.owner)

    def announce(bound: int) -> None:
        click.echo(f"Serving {loaded.name} {loaded.version} on {Address(host, bound)}")

    sdk.serve(loaded, port, host, secret=secret, on_ready=announce)
    sys.stdout.flush()
    # A thread that is stuck in the bot's code would hold up an ordinary exit.
    os._exit(0)


bot.add_command(check)
bot.add_command(connect)
bot.add_command(new)
bot.add_command(replay)
