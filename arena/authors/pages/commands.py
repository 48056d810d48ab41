"""The commands that bot authors copy from the site, filled in for this arena.

Each is one program and its words, which sh and PowerShell read alike.
"""

import shlex
from urllib.parse import urlsplit

from msgspec import Struct
from msgspec.structs import replace

from arena.authors.figures import BotFault
from arena.authors.pages import kit
from arena.authors.views import OwnBot
from arena.protocol.transport import is_loopback
from arena.seats.addresses import Address, parse_address
from arena.site.addresses import Connection, arena_of, site_url

STARTER_PORT = 50051


class Commands(Struct, frozen=True):
    site: str
    bot_address: str | None
    """What to dial, if bots can dial in."""
    pin: str | None
    """What to trust it by, if no certificate authority vouches for it."""
    owner: str

    def install(self) -> str:
        return shlex.join(["pip", "install", f"{self.site}/bots/kit/{kit.wheel_name()}"])

    def new(self, folder: str, language: str = "python") -> str:
        options = [] if language == "python" else ["--language", language]
        return f"{shlex.join(['arena', 'bot', 'new', folder, *options])}\ncd {shlex.quote(folder)}"

    def connect(self, token: str = "TOKEN") -> str:
        pin = ["--pin", self.pin] if self.pin else []
        options = ["--arena", self.bot_address or "HOST:PORT", *pin, "--token", token]
        return shlex.join(["arena", "bot", "connect", ".", *options])

    def serve(self, address: str, secret: str = "SECRET") -> str:
        host, port = _listener_for(address)
        options = ["--host", host, "--port", port, "--owner", self.owner, "--secret", secret]
        return shlex.join(["arena", "bot", "serve", ".", *options])

    def replay(self, bot: OwnBot, fault: BotFault) -> str:
        place = ["--seat", fault.seat, "--hand", fault.hand, "--action", fault.action]
        seat = "." if bot.address is None else f"127.0.0.1:{_listener_for(bot.address)[1]}"
        match = f"{self.site}/matches/{fault.match_id}"
        return shlex.join(["arena", "bot", "replay", match, seat, *map(str, place)])


def commands_for(connection: Connection, owner: str) -> Commands:
    arena, site = arena_of(connection), site_url(connection)
    settings, pin = arena.settings, arena.bot_lines.pin
    if settings.bot_port is None:
        return Commands(site, None, None, owner)
    ours = Address(site_host(connection), settings.bot_port)
    told = parse_address(settings.public_bot_address) if settings.public_bot_address else ours
    if told.tls or settings.bot_tls_cert is not None:
        return Commands(site, str(replace(told, tls=True)), None, owner)
    if pin is None and not is_loopback(told.host):
        # A port without TLS is on loopback, whatever name the site was reached by.
        told = replace(told, host="localhost")
    return Commands(site, str(replace(told, tls=pin is not None)), pin, owner)


def site_host(connection: Connection) -> str:
    try:
        return urlsplit(site_url(connection)).hostname or "HOST"
    except ValueError:
        return "HOST"


def _listener_for(text: str) -> tuple[str, str]:
    """The host and port on which a starter listens, to be reached at an address."""
    address = parse_address(text)
    everywhere = "::" if ":" in address.host else "0.0.0.0"
    # The starters serve no TLS, so the address is then that of a proxy in front of them.
    port = STARTER_PORT if address.tls else address.port
    return address.host if is_loopback(address.host) else everywhere, str(port)
