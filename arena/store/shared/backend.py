"""Transactions on PostgreSQL. None leaves anything in its session, which may be a pooler's."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager

import psycopg
from sqlalchemy import Connection, Engine, create_engine
from sqlalchemy.exc import DBAPIError

from arena.errors import ArenaError, StorageError
from arena.settings import DatabaseUrl
from arena.store.backend import READERS, ROW_WRITERS, SIDE_WRITERS, Query, beginning_with
from arena.store.migrating import migrate
from arena.store.shared.connecting import cause_of, connect
from arena.store.shared.direct import Direct

_SILENCE_SECONDS = 5
_SITE = int.from_bytes(b"naipes")
_TAKE_TURN = f"SELECT pg_advisory_xact_lock({_SITE})"
_SHARE_TURN = f"SELECT pg_advisory_xact_lock_shared({_SITE})"
_BEGIN_READING = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL jit = off"
_BEGIN = """
    BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL jit = off;
    SELECT set_config('synchronous_commit', 'on', true)
    WHERE current_setting('synchronous_commit') = 'off'
"""
_BEGIN_BRIEF = f"{_BEGIN}; SET LOCAL idle_in_transaction_session_timeout = '{_SILENCE_SECONDS}s'"
_JOB_TRIGGER = "procrastinate_jobs_notify_queue_job_inserted_v1"
# Connections, standbys, silence, logins, deadlocks, disks, shutdowns and the server's own faults.
_OUTAGE_STATES = ("08", "25006", "25P03", "28", "3D", "40", "53", "55P03", "57", "58", "XX")


class Shared:
    def __init__(self, url: DatabaseUrl) -> None:
        self._url = url
        self.reading = _engine(url, _BEGIN_READING, READERS)
        self.writing = _engine(url, f"{_BEGIN_BRIEF}; {_TAKE_TURN}", 1)
        self.patient = _engine(url, f"{_BEGIN}; {_TAKE_TURN}", 1)
        self.side_writing = _engine(url, f"{_BEGIN_BRIEF}; {_SHARE_TURN}", SIDE_WRITERS)
        self.row_writing = _engine(url, _BEGIN_BRIEF, ROW_WRITERS)
        self.direct = Direct(url)
        try:
            self._prepare()
        except BaseException:
            self.direct.close()
            raise
        finally:
            self.patient.dispose()

    def _prepare(self) -> None:
        try:
            self.direct.require_notices()
            with self.patient.begin() as connection:
                _require_utf8(connection, self._url)
                migrate(connection, str(self._url))
                _add_job_tables(connection)
        except DBAPIError as error:
            raise ArenaError(cause_of(self._url, error.orig)) from None
        except StorageError as error:
            raise ArenaError(str(error)) from None

    def take_locks(self, connection: Connection, numbers: Sequence[int]) -> None:
        connection.exec_driver_sql(";".join(f"SELECT pg_advisory_xact_lock({n})" for n in numbers))

    def try_locks(self, connection: Connection, numbers: Sequence[int]) -> bool:
        tries = " AND ".join(f"pg_try_advisory_xact_lock({number})" for number in numbers)
        return bool(connection.exec_driver_sql(f"SELECT {tries}").scalar())

    def outage(self, error: DBAPIError) -> str | None:
        state = getattr(error.orig, "sqlstate", None)
        is_lost = state is None and isinstance(error.orig, psycopg.OperationalError)
        if is_lost or error.connection_invalidated or (state or "").startswith(_OUTAGE_STATES):
            return cause_of(self._url, error.orig)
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
        self.direct.close()

    def exclusive(self, name: str) -> AbstractContextManager[bool]:
        return self.direct.exclusive(name)


def _engine(url: DatabaseUrl, begin: str, connections: int) -> Engine:
    engine = create_engine(
        "postgresql+psycopg://",
        creator=lambda: connect(url),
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
    # Its NOTIFY would make all deals take turns at the disk. Our own notices wake the workers.
    trigger = f"SELECT 1 FROM pg_trigger WHERE tgname = '{_JOB_TRIGGER}'"
    of_ours = "tgrelid = 'procrastinate_jobs'::regclass"
    if connection.exec_driver_sql(f"{trigger} AND {of_ours}").scalar():
        connection.exec_driver_sql(f"DROP TRIGGER {_JOB_TRIGGER} ON procrastinate_jobs")
