"""The commands that bot authors copy from the site, filled in for this arena."""

import shlex
from ipaddress import ip_address
from urllib.parse import urlsplit

from msgspec import Struct

from arena.seats.addresses import Address, parse_address
from arena.service.bot_figures import BotFault
from arena.service.bot_views import OwnBot
from arena.site import kit
from arena.site.addresses import Connection, arena_of, site_url

STARTER_PORT = 50051


class Commands(Struct, frozen=True):
    site: str
    bot_address: str | None
    """What to dial, if bots can dial in."""
    owner: str

    def install(self) -> str:
        return shlex.join(["pip", "install", f"{self.site}/bots/kit/{kit.wheel_name()}"])

    def new(self, folder: str, language: str = "python") -> str:
        options = [] if language == "python" else ["--language", language]
        return f"{shlex.join(['arena', 'bot', 'new', folder, *options])}\ncd {shlex.quote(folder)}"

    def connect(self, token: str = "TOKEN") -> str:
        options = ["--arena", self.bot_address or "HOST:PORT", "--token", token]
        return shlex.join(["arena", "bot", "connect", "bot.py", *options])

    def serve_python(self, address: str, secret: str = "SECRET") -> str:
        host, port = _listener_for(address)
        options = ["--host", host, "--port", port, "--owner", self.owner, "--secret", secret]
        return shlex.join(["arena", "bot", "serve", "bot.py", *options])

    def serve_node(self, address: str, secret: str = "SECRET") -> str:
        host, port = _listener_for(address)
        values = {"HOST": host, "PORT": port, "ARENA_BOT_OWNER": self.owner}
        values["ARENA_BOT_SECRET"] = secret
        return "".join(f"{name}={shlex.quote(v)} " for name, v in values.items()) + "node bot.js"

    def replay(self, bot: OwnBot, fault: BotFault) -> str:
        place = ["--seat", fault.seat, "--hand", fault.hand, "--action", fault.action]
        seat = "bot.py" if bot.address is None else f"127.0.0.1:{_listener_for(bot.address)[1]}"
        match = f"{self.site}/matches/{fault.match_id}"
        return shlex.join(["arena", "bot", "replay", match, seat, *map(str, place)])


def commands_for(connection: Connection, owner: str) -> Commands:
    settings, site = arena_of(connection).settings, site_url(connection)
    if settings.bot_port is None:
        return Commands(site, None, owner)
    ours = Address(site_host(connection), settings.bot_port, settings.bot_tls_cert is not None)
    return Commands(site, settings.public_bot_address or str(ours), owner)


def site_host(connection: Connection) -> str:
    try:
        return urlsplit(site_url(connection)).hostname or "HOST"
    except ValueError:
        return "HOST"


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def _listener_for(text: str) -> tuple[str, str]:
    """The host and port on which a starter listens, to be reached at an address."""
    address = parse_address(text)
    everywhere = "::" if ":" in address.host else "0.0.0.0"
    # The starters serve no TLS, so the address is then that of a proxy in front of them.
    port = STARTER_PORT if address.tls else address.port
    return address.host if is_loopback(address.host) else everywhere, str(port)
