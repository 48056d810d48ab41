"""`arena bot`: the bot author's tools."""

import click
from msgspec.structs import replace

from arena.cli import options
from arena.cli.bot.check import check
from arena.cli.bot.connect import connect
from arena.cli.bot.lending import lend
from arena.cli.bot.new import new
from arena.cli.bot.replay import replay
from arena.cli.bot.report import report
from arena.sdk import Bot
from arena.sdk.standalone import serve_until_stopped
from arena.seats.addresses import Address


@click.group()
def bot() -> None:
    """The bot author's tools."""


@bot.command()
@click.argument("seat")
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 for every address.")
@click.option("--port", type=click.IntRange(0, 65535), default=50051, show_default=True)
@click.option("--secret", envvar="ARENA_BOT_SECRET", help="Refuse calls that do not carry this.")
@click.option("--owner", envvar="ARENA_BOT_OWNER", help="Your account on the site it is for.")
@options.wake_seconds
def serve(
    seat: str, host: str, port: int, secret: str | None, owner: str | None, wake_seconds: float
) -> None:
    """Serve a bot over gRPC. SEAT is a folder, a Python file, exec:COMMAND or a house bot."""

    async def work(lent: Bot) -> None:
        def announce(bound: int) -> None:
            click.echo(f"Serving {lent.name} {lent.version} on {Address(host, bound)}")

        owned = replace(lent, owner=owner or lent.owner)
        await serve_until_stopped(owned, port, host, secret, announce)

    lend(seat, wake_seconds, work)


bot.add_command(check)
bot.add_command(connect)
bot.add_command(new)
bot.add_command(replay)
bot.add_command(report)
