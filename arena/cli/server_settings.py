"""The flags and variables that make up a server's `Settings`."""

import functools
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

import click

from arena.cli.options import Seconds
from arena.settings import Settings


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


def _option(flag: str, field: str | None = None, **details: Any) -> Any:
    name = flag.removeprefix("--").replace("-", "_")
    default = getattr(Settings(), field or name)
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
    _option(
        "--house-pace-seconds",
        type=Seconds(0, 10),
        help="How long the computer takes over a move at a person's table.",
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
        command(settings=settings, **given)

    for option in reversed(_OPTIONS):
        gathered = option(gathered)
    return gathered
