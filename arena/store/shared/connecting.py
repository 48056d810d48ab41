"""Connections to PostgreSQL."""

from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from arena.errors import ArenaError
from arena.settings import DatabaseUrl

# Both ends give up on a machine that has vanished within seconds, not the system's hours.
_CLIENT_DEFAULTS: dict[str, Any] = {
    "application_name": "naipes-arena",
    "connect_timeout": 5,
    "keepalives_idle": 5,
    "keepalives_interval": 2,
    "keepalives_count": 3,
    "tcp_user_timeout": 11_000,
}
_KEEPALIVES = """
    SET tcp_keepalives_idle = 5; SET tcp_keepalives_interval = 2; SET tcp_keepalives_count = 3
"""


def options_for(url: DatabaseUrl) -> dict[str, Any]:
    """What psycopg takes to connect for transactions: through the pooler, if there is one."""
    options = {"conninfo": _conninfo(url.pooler or url), "client_encoding": "utf8"}
    # Behind a pooler, the next transaction may get a session that has prepared nothing.
    return options if url.pooler is None else {**options, "prepare_threshold": None}


def connect(url: DatabaseUrl) -> psycopg.Connection[Any]:
    connection = psycopg.connect(**options_for(url), autocommit=True)
    if url.pooler is None:
        connection.execute(_KEEPALIVES)
    return connection


def cause_of(url: DatabaseUrl, error: BaseException | None) -> str:
    # Later lines hold details, which can quote a row.
    return f"{url.pooler or url}: {str(error).strip().partition(chr(10))[0]}"


def _conninfo(url: DatabaseUrl) -> str:
    try:
        return make_conninfo(**{**_CLIENT_DEFAULTS, **conninfo_to_dict(url.text)})
    except (psycopg.ProgrammingError, UnicodeError):
        # The driver's own words would quote the password.
        raise ArenaError(
            f"{url}: the URL has an unknown parameter, or a % or a space that is not encoded"
        ) from None
