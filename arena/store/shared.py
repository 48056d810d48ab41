"""The shared store: PostgreSQL, with writes that take turns as SQLite's do."""

import contextlib
import socket
from collections.abc import Iterator, Mapping
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from sqlalchemy import Connection, Engine, create_engine
from sqlalchemy.exc import DBAPIError

from arena.errors import ArenaError, StorageError
from arena.settings import DatabaseUrl
from arena.store.backend import READERS, Query, beginning_with
from arena.store.migrating import migrate

_SILENCE_SECONDS = 5
_TAKE_TURN = f"SELECT pg_advisory_xact_lock({int.from_bytes(b'naipes')})"
_BEGIN = "BEGIN ISOLATION LEVEL READ COMMITTED"
_BEGIN_BRIEF = f"{_BEGIN}; SET LOCAL idle_in_transaction_session_timeout = '{_SILENCE_SECONDS}s'"
# Both ends give up on a machine that has vanished within seconds, not the system's hours.
_CLIENT_DEFAULTS: dict[str, Any] = {
    "application_name": "naipes-arena",
    "connect_timeout": 5,
    "keepalives_idle": 5,
    "keepalives_interval": 2,
    "keepalives_count": 3,
    "tcp_user_timeout": 11_000,
}
_SESSION = """
    SET tcp_keepalives_idle = 5; SET tcp_keepalives_interval = 2; SET tcp_keepalives_count = 3;
    SET jit = off;
    SELECT set_config('synchronous_commit', 'on', false)
    WHERE current_setting('synchronous_commit') = 'off'
"""
# Connections, standbys, silence, logins, deadlocks, disks, shutdowns and the server's own faults.
_OUTAGE_STATES = ("08", "25006", "25P03", "28", "3D", "40", "53", "55P03", "57", "58", "XX")


class Shared:
    def __init__(self, url: DatabaseUrl) -> None:
        self._url = url
        self.reading = _engine(url, "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY", READERS)
        self.writing = _engine(url, f"{_BEGIN_BRIEF}; {_TAKE_TURN}", 1)
        self.patient = _engine(url, f"{_BEGIN}; {_TAKE_TURN}", 1)
        self.row_writing = _engine(url, _BEGIN_BRIEF, 2)
        try:
            with self.patient.begin() as connection:
                _require_utf8(connection, url)
                migrate(connection, str(url))
                _add_job_tables(connection)
        except DBAPIError as error:
            raise ArenaError(_cause(url, error.orig)) from None
        finally:
            self.patient.dispose()

    def outage(self, error: DBAPIError) -> str | None:
        state = getattr(error.orig, "sqlstate", None)
        is_lost = state is None and isinstance(error.orig, psycopg.OperationalError)
        if is_lost or error.connection_invalidated or (state or "").startswith(_OUTAGE_STATES):
            return _cause(self._url, error.orig)
        return None

    def is_deadlock(self, error: DBAPIError) -> bool:
        return isinstance(error.orig, psycopg.errors.DeadlockDetected)

    def rows_at_once(self, query: Query, values: Mapping[str, object]) -> None:
        return None

    def probe(self, connection: Connection) -> None:
        # An update could fit in a page that is there already; a new table needs a new one.
        connection.exec_driver_sql("CREATE TEMPORARY TABLE probe ON COMMIT DROP AS SELECT 1")

    def give_way(self) -> None:
        """Here writers take turns in order, and appends need no turn."""

    def close(self) -> None:
        pass

    @contextlib.contextmanager
    def exclusive(self, name: str) -> Iterator[bool]:
        with contextlib.ExitStack() as held:
            try:
                connection = held.enter_context(contextlib.closing(_connect(self._url)))
                trying = "SELECT pg_try_advisory_lock(hashtextextended(%s, 0))"
                answer = connection.execute(trying, [name]).fetchone()
            except psycopg.Error as error:
                raise StorageError(_cause(self._url, error)) from None
            yield answer == (True,)


def conninfo(url: DatabaseUrl) -> str:
    try:
        return make_conninfo(**{**_CLIENT_DEFAULTS, **conninfo_to_dict(url.text)})
    except (psycopg.ProgrammingError, UnicodeError):
        # The driver's own words would quote the password.
        raise ArenaError(
            f"{url}: the URL has an unknown parameter, or a % or a space that is not encoded"
        ) from None


def local_host(url: DatabaseUrl) -> str:
    """This machine's address on the network that leads to the database."""
    try:
        with (
            _connect(url) as connection,
            socket.socket(fileno=socket.dup(connection.fileno())) as s,
        ):
            return "127.0.0.1" if s.family == socket.AF_UNIX else str(s.getsockname()[0])
    except psycopg.Error as error:
        raise StorageError(_cause(url, error)) from None


def _connect(url: DatabaseUrl) -> psycopg.Connection[Any]:
    connection = psycopg.connect(conninfo(url), autocommit=True, client_encoding="utf8")
    connection.execute(_SESSION)
    return connection


def _engine(url: DatabaseUrl, begin: str, connections: int) -> Engine:
    engine = create_engine(
        "postgresql+psycopg://",
        creator=lambda: _connect(url),
        pool_size=connections,
        use_native_hstore=False,
        # An error's text would otherwise carry seeds and cards into the logs.
        hide_parameters=True,
    )
    return beginning_with(engine, begin)


def _require_utf8(connection: Connection, url: DatabaseUrl) -> None:
    if (encoding := connection.exec_driver_sql("SHOW server_encoding").scalar()) != "UTF8":
        raise ArenaError(f"{url}: the database's encoding is {encoding}, and names need UTF8")


def _add_job_tables(connection: Connection) -> None:
    if connection.exec_driver_sql("SELECT to_regclass('procrastinate_jobs')").scalar() is None:
        from procrastinate.schema import SchemaManager

        connection.connection.cursor().execute(SchemaManager.get_schema())


def _cause(url: DatabaseUrl, error: BaseException | None) -> str:
    # Later lines hold details, which can quote a row.
    return f"{url}: {str(error).strip().partition(chr(10))[0]}"
