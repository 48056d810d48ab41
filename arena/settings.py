"""A server's settings. `cli.server.settings` explains each, with its flag and its variable."""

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

    def __init__(self, text: str, pooler: "DatabaseUrl | None" = None) -> None:
        self.text = text
        self.pooler = pooler
        """Where transactions go instead. One connection a process is still made to `text`."""

    def __repr__(self) -> str:
        parts = urlsplit(self.text)
        return f"postgresql://{parts.netloc.rpartition('@')[2]}{parts.path}"


Store = Path | DatabaseUrl
"""The embedded store's folder, or a PostgreSQL database that processes share."""


class Settings(Struct, frozen=True, kw_only=True):
    public_url: str | None = None
    trusted_proxies: tuple[str, ...] = ("127.0.0.1", "::1")
    metrics_token: str | None = None
    """With none, `/metrics` is for this machine alone."""
    drain_seconds: int = 0
    house_pace_seconds: float = 0.45
    thinkers: int | None = None
    matches_at_once: int = 128
    stun_urls: tuple[str, ...] = ()
    turn_urls: tuple[str, ...] = ()
    turn_secret: str | None = None
    turn_username: str | None = None
    turn_password: str | None = None
    bot_port: int | None = None
    """Where bots dial in. With none, they cannot; the commands always choose one."""
    bot_host: str | None = None
    public_bot_address: str | None = None
    relay_host: str | None = None
    bot_tls_cert: Path | None = None
    bot_tls_key: Path | None = None
    allowed_bot_ranges: tuple[str, ...] = ()
    bot_turn_seconds: float = 2.0
    wake_seconds: float = 60.0
    ladder_matches_per_minute: float = 0.0
    """Between bots, on each ladder. The commands' default is `DEFAULT_LADDER_PACE`."""
    ladder_daily_limit: int = 50
