"""A process's one connection that goes through no pooler, for all that outlasts a transaction."""

import contextlib
import secrets
import socket
import threading
from collections.abc import Iterator
from typing import Any

import psycopg

from arena.errors import ArenaError, StorageError
from arena.settings import DatabaseUrl
from arena.store.shared.connecting import cause_of, connect

_TRY_NAME = "SELECT pg_try_advisory_lock(hashtextextended(%s, 0))"
_FREE_NAME = "SELECT pg_advisory_unlock(hashtextextended(%s, 0))"
_ECHO_SECONDS = 3.0


class Direct:
    def __init__(self, url: DatabaseUrl) -> None:
        self._url = url
        self._own_url = DatabaseUrl(url.text)
        self._opened: psycopg.Connection[Any] | None = None
        self._names: set[str] = set()
        self._changing = threading.RLock()

    def connection(self) -> psycopg.Connection[Any]:
        """A new one if the last was lost. It then holds our names again, if they are still free."""
        with self._changing:
            if self._opened is None or self._opened.closed:
                self.close()
                self._opened = connect(self._own_url)
                for name in self._names:
                    self._opened.execute(_TRY_NAME, [name])
            return self._opened

    def require_notices(self) -> None:
        """Refuses URLs with which this process would never hear from the others."""
        with self._outages():
            connection = self.connection()
            # A pooler makes up the process id that it gives to a client.
            own_pid = connection.execute("SELECT pg_backend_pid()").fetchone()
            if self._url.pooler is None and own_pid == (connection.info.backend_pid,):
                return
            channel = f"echo_{secrets.token_hex(8)}"
            connection.execute(f"LISTEN {channel}")
        with self._outages(self._url), contextlib.closing(connect(self._url)) as other:
            other.execute(f"NOTIFY {channel}")
        with self._outages():
            heard = list(connection.notifies(timeout=_ECHO_SECONDS, stop_after=1))
            connection.execute(f"UNLISTEN {channel}")
        if not heard:
            raise ArenaError(
                f"{self._url}: no change notice arrives here; --database must lead straight to "
                "PostgreSQL, and --database-pooler to a pooler of the same database"
            )

    def local_host(self) -> str:
        """This machine's address on the network that leads to the database."""
        with self._outages(), socket.socket(fileno=socket.dup(self.connection().fileno())) as own:
            return "127.0.0.1" if own.family == socket.AF_UNIX else str(own.getsockname()[0])

    @contextlib.contextmanager
    def exclusive(self, name: str) -> Iterator[bool]:
        with self._changing, self._outages():
            # A session may take the same lock twice.
            is_ours = name not in self._names and (
                self.connection().execute(_TRY_NAME, [name]).fetchone() == (True,)
            )
            if is_ours:
                self._names.add(name)
        try:
            yield is_ours
        finally:
            if is_ours:
                self._free(name)

    def close(self) -> None:
        if self._opened is not None:
            self._opened.close()

    def _free(self, name: str) -> None:
        # A connection that is lost has let go by itself.
        with self._changing, contextlib.suppress(psycopg.Error):
            self._names.remove(name)
            if self._opened is not None:
                self._opened.execute(_FREE_NAME, [name])

    @contextlib.contextmanager
    def _outages(self, url: DatabaseUrl | None = None) -> Iterator[None]:
        try:
            yield
        except psycopg.Error as error:
            raise StorageError(cause_of(url or self._own_url, error)) from None
