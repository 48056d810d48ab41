"""`arena bot connect`."""

import re
from pathlib import Path

import click

from arena.cli import options
from arena.cli.bot.lending import lend
from arena.errors import ArenaError
from arena.protocol.transport import PIN
from arena.sdk.channels import Tls
from arena.sdk.dialling import stay_connected
from arena.seats.addresses import Address, parse_address
from arena.textfiles import read_text


@click.command(short_help="Dial in to an arena with a bot, and play there.")
@click.argument("seat")
@click.option(
    "--arena",
    "arena_address",
    metavar="HOST:PORT",
    required=True,
    envvar="ARENA_BOT_ARENA",
    help="The arena's port for bots; tls://HOST:PORT unless it is for this machine alone.",
)
@click.option("--pin", envvar="ARENA_BOT_PIN", help="Trust the arena by this hash of its key.")
@click.option("--token", envvar="ARENA_BOT_TOKEN", help="The bot's token, or ARENA_BOT_TOKEN.")
@click.option(
    "--ca-file",
    type=click.Path(path_type=Path),
    help="Trust this certificate authority, for an arena that has its own.",
)
@options.wake_seconds
def connect(
    seat: str,
    arena_address: str,
    pin: str | None,
    token: str | None,
    ca_file: Path | None,
    wake_seconds: float,
) -> None:
    """Dial in to an arena with a bot, and play there until Ctrl-C.

    SEAT is a folder, a Python file, exec:COMMAND or a house bot. It runs on this machine, needs no
    public address, and reconnects by itself.
    """
    address = parse_address(arena_address)
    token = (token or "").strip()
    if not re.fullmatch(r"[!-~]+", token):
        raise ArenaError("give the token from your bot's page, as --token or ARENA_BOT_TOKEN")
    tls = _tls_for(address, pin, ca_file)
    lend(
        seat,
        wake_seconds,
        lambda bot: stay_connected(bot, address.authority, token, tls, click.echo),
    )


def _tls_for(address: Address, pin: str | None, ca_file: Path | None) -> Tls | None:
    if not address.tls:
        if pin is not None or ca_file is not None:
            flag = "--ca-file" if pin is None else "--pin"
            raise ArenaError(f"{flag} is for TLS: write the arena as tls://{address}")
        return None
    if pin is None:
        return Tls(authorities=None if ca_file is None else read_text(ca_file).encode())
    if ca_file is not None:
        raise ArenaError("give --pin or --ca-file, not both")
    if not PIN.fullmatch(pin := pin.strip().lower()):
        raise ArenaError("a pin is 64 hexadecimal digits: copy it from your bot's page")
    return Tls(pin)
