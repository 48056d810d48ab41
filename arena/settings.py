"""A server's settings. Each has a flag and an `ARENA_*` variable (docs/operating.md)."""

from pathlib import Path
from urllib.parse import urlsplit

from msgspec import Struct

DEFAULT_DATA_DIR = Path("arena-data")
DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 8000
DEFAULT_BOT_PORT = 50050
DEFAULT_LADDER_PACE = 6.0


class DatabaseUrl:
    """A `postgresql://` URL. However it is printed, its password is left out."""

    def __init__(self, text: str) -> None:
        self.text = text

    def __repr__(self) -> str:
        parts = urlsplit(self.text)
        return f"postgresql://{parts.netloc.rpartition('@')[2]}{parts.path}"


Store = Path | DatabaseUrl
"""The embedded store's folder, or a PostgreSQL database that processes share."""


class Settings(Struct, frozen=True, kw_only=True):
    public_url: str | None = None
    """Where people reach the site, if that is not the address that requests arrive with."""
    trusted_proxies: tuple[str, ...] = ("127.0.0.1", "::1")
    """Whose `X-Forwarded-For` and `X-Forwarded-Proto` are believed."""
    metrics_token: str | None = None
    """With none, `/metrics` is for this machine alone."""
    drain_seconds: int = 0
    """How long a site goes on serving, though not ready, after it is told to stop."""
    house_pace_seconds: float = 0.45
    """How long a house bot takes over every move at a person's table."""
    thinkers: int | None = None
    """How many processes house bots think in. By default one a core, from 2 to 8."""
    matches_at_once: int = 128
    """With PostgreSQL, how many matches between bots each process runs at a time."""
    stun_urls: tuple[str, ...] = ()
    turn_urls: tuple[str, ...] = ()
    turn_secret: str | None = None
    """Shared with the TURN server, to make passwords that expire."""
    turn_username: str | None = None
    turn_password: str | None = None
    bot_port: int | None = None
    """Where bots dial in. With none, they cannot; the commands always choose one."""
    bot_host: str | None = None
    """Where that port listens, if not where the site's own address suggests."""
    public_bot_address: str | None = None
    """What authors are told to dial, if that is not the site's host and `bot_port`."""
    relay_host: str | None = None
    """Where workers reach this site, if not at the address that it reaches PostgreSQL from."""
    bot_tls_cert: Path | None = None
    bot_tls_key: Path | None = None
    allowed_bot_ranges: tuple[str, ...] = ()
    """Addresses that are not public, but that submitted bots may have."""
    bot_turn_seconds: float = 2.0
    wake_seconds: float = 60.0
    ladder_matches_per_minute: float = 0.0
    """Between bots, on each ladder. The commands' default is `DEFAULT_LADDER_PACE`."""
    ladder_daily_limit: int = 50
    """Rated matches between any two owners in a UTC day."""
