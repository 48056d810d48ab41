"""Fixtures for every test folder."""

import asyncio
import gc
import os
import secrets
import shutil
from random import Random

import pytest

# The house bots' matrices are tiny, and spare threads would only spin on the other worker's core.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Without cached bytecode, each process that a test starts would compile the arena anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

pytest_plugins = ["tests.savings", "tests.tiers", "tests.browser", "tests.site.fixtures"]


def pytest_collection_finish():
    # Otherwise every full collection walks all the modules and all the collected tests.
    gc.freeze()
    gc.set_threshold(20_000, 20, 20)


@pytest.fixture(autouse=True)
async def no_task_outlives_its_test():
    """All tests share one event loop."""
    before = asyncio.all_tasks()
    yield
    left = asyncio.all_tasks() - before - {asyncio.current_task()}
    for task in left:
        task.cancel()
    await asyncio.gather(*left, return_exceptions=True)


@pytest.fixture(autouse=True)
def same_cards_every_run(request, monkeypatch):
    """Seeds and luck drawn in a test's own process follow from its name, so a failure repeats."""
    from arena.referee.dealing import SEED_BYTES

    seeds, luck = (Random(f"{use} {request.node.nodeid}") for use in ("seeds", "luck"))
    unforeseeable = secrets.token_bytes

    def token_bytes(count=None):
        return seeds.randbytes(count) if count == SEED_BYTES else unforeseeable(count)

    monkeypatch.setattr(secrets, "token_bytes", token_bytes)
    monkeypatch.setattr(secrets, "randbits", luck.getrandbits)


def require(program, why):
    """The path of a program. Without it the test is skipped, but never under CI."""
    path = shutil.which(program)
    if path is None:
        reason = f"{program} is not on the PATH, and {why}"
        if os.environ.get("CI"):
            pytest.fail(reason)
        pytest.skip(reason)
    return path


@pytest.fixture(scope="session")
def postgres():
    from tests.postgres import initdb_path, running_postgres

    require(initdb_path(), "these tests start a PostgreSQL server")
    with running_postgres() as server:
        yield server


@pytest.fixture
def postgres_url(postgres):
    """A database with the tables and no rows. Its `text` is what `--database` takes."""
    with postgres.database() as url:
        yield url


@pytest.fixture
def pooled_url(postgres, postgres_url):
    """The same database behind PgBouncer."""
    from tests.postgres import behind_pgbouncer, pgbouncer_path

    require(pgbouncer_path(), "these tests put a pooler in front of PostgreSQL")
    with behind_pgbouncer(postgres, postgres_url) as url:
        yield url


@pytest.fixture(params=["sqlite", "postgresql"])
def store(request, tmp_path):
    """Runs the test on each kind of store."""
    is_embedded = request.param == "sqlite"
    return tmp_path / "data" if is_embedded else request.getfixturevalue("postgres_url")
