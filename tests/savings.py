"""Work and waits that a server would not notice, but that add up over thousands of tests."""

import asyncio
import functools
import shutil
from types import SimpleNamespace

import pytest
from httpx._transports import default as transports
from sqlalchemy import Engine, event
from sqlalchemy.orm import Mapper

from arena.store import embedded


@pytest.fixture(scope="session", autouse=True)
def migrated_once(tmp_path_factory):
    """A new embedded store starts as a copy of the first, which spares it the migrations."""
    migrate, template = embedded._migrate, tmp_path_factory.mktemp("template") / "migrated"

    def copy_or_migrate(path):
        if path.stat().st_size > 0:
            migrate(path)
            return
        if not template.exists():
            migrate(template)
        shutil.copyfile(template, path)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(embedded, "_migrate", copy_or_migrate)
        yield


class _Statements(dict):
    """SQLAlchemy's keys begin with the engine's own dialect, which would keep engines apart."""

    def get(self, key):
        return super().get((key[0].name, *key[1:]))

    def __setitem__(self, key, compiled):
        super().__setitem__((key[0].name, *key[1:]), compiled)


@pytest.fixture(scope="session", autouse=True)
def compiled_once():
    statements = _Statements()

    def share(connection):
        connection.execution_options(compiled_cache=statements)

    event.listen(Engine, "engine_connect", share)
    with pytest.MonkeyPatch.context() as patch:
        # A flush looks in its mapper's cache, not in its connection's.
        patch.setattr(Mapper, "_compiled_cache", statements)
        yield
    event.remove(Engine, "engine_connect", share)


@pytest.fixture(scope="session", autouse=True)
def authorities_read_once():
    """Each httpx client reads every certificate authority, even to speak plain HTTP."""
    remembered = functools.cache(transports.create_ssl_context)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(transports, "create_ssl_context", remembered)
        yield


@pytest.fixture(scope="session", autouse=True)
def servers_stop_promptly():
    """Uvicorn waits a tenth of a second at each step of stopping, even with nobody connected."""
    hurried = vars(asyncio) | {"sleep": lambda seconds: asyncio.sleep(seconds / 20)}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("uvicorn.server.asyncio", SimpleNamespace(**hurried))
        yield


@pytest.fixture(autouse=True)
def commits_unflushed(monkeypatch):
    """Only the machine's own crash would show the difference."""
    engine_for = embedded._engine

    def unflushed(*given):
        engine = engine_for(*given)
        event.listen(engine, "connect", lambda sqlite, _: sqlite.execute("PRAGMA synchronous=OFF"))
        return engine

    monkeypatch.setattr(embedded, "_engine", unflushed)
