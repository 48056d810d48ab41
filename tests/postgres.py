"""A PostgreSQL server and a PgBouncer of the tests' own, on loopback."""

import contextlib
import itertools
import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import psycopg

from arena.settings import DatabaseUrl
from arena.store.database import Database

MEMORY = Path("/dev/shm")
POOL_SIZE = 8

# Taking its connections in turn, it soon shows anything that is left in a session.
_PGBOUNCER = """
[databases]
* = host=127.0.0.1 port={postgres_port} user=arena
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = {pool_size}
max_client_conn = 500
server_login_retry = 1
server_round_robin = 1
"""


def initdb_path():
    """Debian keeps the server's programs off the PATH."""
    installed = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    return shutil.which("initdb") or (str(installed[-1]) if installed else "initdb")


def pgbouncer_path():
    return shutil.which("pgbouncer") or "/usr/sbin/pgbouncer"


def _without_root(folder):
    """What to begin a command with, since both servers refuse to run as root."""
    if os.geteuid() != 0:
        return []
    # Popen's `user` would take a full fork, and the child of a process that is using gRPC can
    # crash before it runs its program.
    nobody = pwd.getpwnam("nobody")
    os.chown(folder, nobody.pw_uid, nobody.pw_gid)
    return ["setpriv", f"--reuid={nobody.pw_uid}", f"--regid={nobody.pw_gid}", "--clear-groups"]


def _spare_port():
    with socket.create_server(("127.0.0.1", 0)) as spare:
        return spare.getsockname()[1]


def _serving(command, log, url):
    with log.open("ab") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, cwd=log.parent)
    while True:
        assert process.poll() is None, log.read_text()
        with contextlib.suppress(psycopg.OperationalError), psycopg.connect(url.text):
            return process
        time.sleep(0.05)


class Postgres:
    def __init__(self, folder, durable):
        self._programs = Path(initdb_path()).resolve().parent
        self._data = Path(folder) / "data"
        self._names = (f"arena_{number}" for number in itertools.count())
        self._has_template = False
        self._settings = ["max_connections=200", "unix_socket_directories="]
        if not durable:
            # Only the machine's own crash would show the difference.
            self._settings += ["fsync=off", "full_page_writes=off"]
        self._as_user, self.port = _without_root(folder), _spare_port()
        self.log = self._data.with_name("log")
        options = ["--auth=trust", "--username=arena", "--encoding=UTF8", "--no-locale", "-N"]
        initdb = [self._programs / "initdb", *options, self._data]
        subprocess.run([*self._as_user, *initdb], check=True, capture_output=True, cwd=folder)

    def start(self):
        settings = [f"--{setting}" for setting in self._settings]
        command = [self._programs / "postgres", "-D", self._data, "-h", "127.0.0.1", *settings]
        command = [*self._as_user, *command, "-p", str(self.port)]
        self._process = _serving(command, self.log, self.url("postgres"))

    def crash(self):
        """Stops with no checkpoint and no goodbye, so that the next start has to recover."""
        self._process.send_signal(signal.SIGQUIT)
        self._process.wait()

    def url(self, name):
        return DatabaseUrl(f"postgresql://arena@127.0.0.1:{self.port}/{name}")

    def run(self, statement):
        with psycopg.connect(self.url("postgres").text, autocommit=True) as connection:
            connection.execute(statement)

    @contextlib.contextmanager
    def database(self, *, migrated=True):
        """Copying migrated tables is several times quicker than making them."""
        if migrated and not self._has_template:
            self.run("CREATE DATABASE migrated")
            Database(self.url("migrated")).close()
            self._has_template = True
        name, template = next(self._names), "migrated" if migrated else "template0"
        self.run(f"CREATE DATABASE {name} TEMPLATE {template}")
        try:
            yield self.url(name)
        finally:
            self.run(f"DROP DATABASE {name} WITH (FORCE)")


@contextlib.contextmanager
def running_postgres(*, durable=False):
    # Each test copies a database of hundreds of files, which is far quicker in memory.
    has_room = MEMORY.is_dir() and shutil.disk_usage(MEMORY).free > 2**30
    place = MEMORY if has_room and not durable else None
    with tempfile.TemporaryDirectory(prefix="arena-postgres-", dir=place) as folder:
        server = Postgres(folder, durable)
        server.start()
        try:
            yield server
        finally:
            server.crash()


@contextlib.contextmanager
def behind_pgbouncer(postgres, url):
    """The same database, with a pooler in transaction mode."""
    with tempfile.TemporaryDirectory(prefix="arena-pgbouncer-") as folder:
        settings, port = Path(folder) / "pgbouncer.ini", _spare_port()
        settings.write_text(
            _PGBOUNCER.format(postgres_port=postgres.port, port=port, pool_size=POOL_SIZE)
        )
        pooler = DatabaseUrl(url.text.replace(f":{postgres.port}/", f":{port}/"))
        command = [*_without_root(folder), pgbouncer_path(), settings]
        process = _serving(command, settings.with_name("log"), pooler)
        try:
            yield DatabaseUrl(url.text, pooler)
        finally:
            process.kill()
            process.wait()
