"""The flags and variables that make up a server's `Settings`."""

import functools
from collections.abc import Callable
from ipaddress import ip_network
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import click

from arena.cli.options import Seconds
from arena.seats.addresses import parse_address
from arena.settings import DEFAULT_BOT_PORT, DEFAULT_LADDER_PACE, Settings

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def _site_root(_: click.Context, __: click.Parameter, url: str | None) -> str | None:
    if url is None:
        return None
    try:
        parts = urlsplit(url.strip())
    except ValueError:
        parts = urlsplit("")
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.path.strip("/"):
        raise click.BadParameter("write it as https://host or https://host:port, with no path.")
    return f"{parts.scheme}://{parts.netloc.lower()}"


def _starting_with(*schemes: str) -> Callable[[click.Context, click.Parameter, Any], Any]:
    def check(_: click.Context, __: click.Parameter, urls: tuple[str, ...]) -> tuple[str, ...]:
        for url in urls:
            if not url.startswith(schemes):
                raise click.BadParameter(f"{url!r} must begin with {' or '.join(schemes)}")
        return urls

    return check


def _address(_: click.Context, __: click.Parameter, text: str | None) -> str | None:
    return None if text is None else str(parse_address(text))


def _ranges(_: click.Context, __: click.Parameter, texts: tuple[str, ...]) -> tuple[str, ...]:
    try:
        return tuple(str(ip_network(text, strict=False)) for text in texts)
    except ValueError as error:
        raise click.BadParameter(f"{error}; write it as 192.168.0.0/16") from None


def _pace(_: click.Context, __: click.Parameter, pace: float) -> float:
    if not (pace == 0 or pace >= 0.001):
        raise click.BadParameter("give 0, or a number from 0.001 to 6000.")
    return pace


def _option(flag: str, field: str | None = None, **details: Any) -> Any:
    name = flag.removeprefix("--").replace("-", "_")
    default = details.pop("default", getattr(Settings(), field or name))
    return click.option(
        flag,
        field or name,
        default=default,
        show_default=bool(default),
        multiple=isinstance(default, tuple),
        envvar=f"ARENA_{name.upper()}",
        **details,
    )


_OPTIONS = [
    _option(
        "--public-url", metavar="URL", callback=_site_root, help="Where people reach the site."
    ),
    _option(
        "--trusted-proxy",
        "trusted_proxies",
        metavar="IP",
        help="A proxy, or a range, whose X-Forwarded headers are believed. Repeatable.",
    ),
    _option("--metrics-token", help="The bearer token that opens /metrics to other machines."),
    _option(
        "--drain-seconds",
        type=click.IntRange(0, 3600),
        help="How long a site serves on, with /readyz at 503, after it is told to stop.",
    ),
    _option(
        "--house-pace-seconds",
        type=Seconds(0, 10),
        help="How long the computer takes over a move at a person's table.",
    ),
    _option(
        "--thinkers",
        type=click.IntRange(1, 256),
        help="How many processes house bots think in. By default one a core, from 2 to 8.",
    ),
    _option(
        "--matches-at-once",
        type=click.IntRange(1, 4096),
        help="With --database: how many matches between bots this process runs at a time.",
    ),
    _option(
        "--stun-url",
        "stun_urls",
        metavar="URL",
        callback=_starting_with("stun:", "stuns:"),
        help="A STUN server for voice chat. Repeatable.",
    ),
    _option(
        "--turn-url",
        "turn_urls",
        metavar="URL",
        callback=_starting_with("turn:", "turns:"),
        help="A TURN server for voice chat. Repeatable.",
    ),
    _option("--turn-secret", help="The TURN server's shared secret, for passwords that expire."),
    _option("--turn-username", help="Without a secret: the TURN server's fixed user name."),
    _option("--turn-password", help="Without a secret: the TURN server's fixed password."),
    _option(
        "--bot-port",
        type=click.IntRange(0, 65535),
        help=f"Where bots dial in; 0 picks a free one. By default {DEFAULT_BOT_PORT}.",
    ),
    _option(
        "--bot-host",
        metavar="HOST",
        help="The address that the bot port listens on. By default --host, "
        "or every address if a proxy serves --public-url from loopback.",
    ),
    _option(
        "--public-bot-address",
        metavar="ADDRESS",
        callback=_address,
        help="What authors are told to dial: HOST:PORT, or tls://HOST:PORT if a proxy ends TLS.",
    ),
    _option(
        "--relay-host",
        metavar="HOST",
        help="Where workers reach the bots that dial in here. "
        "By default, the address that this process reaches PostgreSQL from.",
    ),
    _option(
        "--bot-tls-cert",
        type=_FILE,
        help="A PEM certificate chain for the bot port, so that authors need no pin.",
    ),
    _option("--bot-tls-key", type=_FILE, help="Its private key."),
    _option(
        "--allow-bot-range",
        "allowed_bot_ranges",
        metavar="CIDR",
        callback=_ranges,
        help="Dial submitted bots in this range, though it is not public. Repeatable.",
    ),
    _option(
        "--bot-turn-seconds",
        type=Seconds(0.05, 60),
        help="A bot's time for a turn in checks, in practice and at people's tables.",
    ),
    _option("--wake-seconds", type=Seconds(0.1, 300), help="How long a bot may take to start."),
    _option(
        "--ladder-matches-per-minute",
        default=DEFAULT_LADDER_PACE,
        type=click.FloatRange(0, 6000),
        callback=_pace,
        help="How often each ladder pairs bots with each other; 0 for never.",
    ),
    _option(
        "--ladder-daily-limit",
        type=click.IntRange(1, 1_000_000),
        help="Rated matches a day between any two owners.",
    ),
]


def with_settings(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command every setting's option, gathered into its `settings` argument."""

    @functools.wraps(command)
    def gathered(**given: Any) -> None:
        settings = Settings(**{field: given.pop(field) for field in Settings.__struct_fields__})
        has_login = settings.turn_username and settings.turn_password
        if settings.turn_urls and not (settings.turn_secret or has_login):
            raise click.UsageError(
                "--turn-url needs --turn-secret, or --turn-username and --turn-password."
            )
        if (settings.bot_tls_cert is None) != (settings.bot_tls_key is None):
            raise click.UsageError("--bot-tls-cert and --bot-tls-key go together.")
        command(settings=settings, **given)

    for option in reversed(_OPTIONS):
        gathered = option(gathered)
    return gathered
