"""What processes hear from each other, and what they ask of PostgreSQL and of a pooler."""

import asyncio
import contextlib

import psycopg
import pytest
from click.testing import CliRunner

from arena.cli import arena as commands
from arena.core.changes import match_topic
from arena.errors import ArenaError
from arena.operations.audit import audit
from arena.server.hosting import hosting, working
from arena.server.opening import open_arena
from arena.settings import DatabaseUrl, Settings
from arena.store.database import Database
from arena.store.shared import direct, notices
from arena.tables.opening import play_computer
from arena.tables.views import TableTerms, get_table
from tests.bots import PATIENCE
from tests.people import ADDRESS, play_out, table_in
from tests.postgres import POOL_SIZE, behind_pgbouncer
from tests.signing_in import new_account
from tests.submitted import until

QUICK = Settings(house_pace_seconds=0)


def ask(url, query):
    with psycopg.connect(url.text, autocommit=True) as connection:
        return connection.execute(query).fetchall()


async def heard(event):
    await asyncio.wait_for(event.wait(), PATIENCE)
    event.clear()


async def test_a_process_is_sent_notices_only_of_the_matches_that_it_follows(
    pooled_url, monkeypatch
):
    monkeypatch.setattr(notices, "_LINGER_SECONDS", 0.01)
    first, second, third = map(match_topic, (1, 2, 3))
    async with open_arena(pooled_url) as teller, open_arena(pooled_url) as hearer:
        connection, arrived = hearer.database.direct.connection(), []
        take = connection.notifies

        def noting(**options):
            arrived.extend(taken := list(take(**options)))
            return taken

        connection.notifies = noting

        async def tell_of_all():
            """Returns how many notices the hearer's connection was sent."""
            arrived.clear()
            teller.changes.publish(second)
            teller.changes.publish(third)
            await asyncio.sleep(0)
            teller.changes.publish(first)
            await heard(of_first)
            return len(arrived)

        with hearer.changes.listening(first) as of_first:
            # Once it is listened for, since a notice may have come before.
            await heard(of_first)
            with hearer.changes.listening(second) as of_second:
                await heard(of_second)
                assert await tell_of_all() == 2
            channels = "SELECT count(*) FROM pg_listening_channels()"
            await until(lambda: connection.execute(channels).fetchone() == (1,))
            assert await tell_of_all() == 1


async def test_after_its_connection_is_cut_a_process_listens_and_holds_its_names_again(pooled_url):
    async with open_arena(pooled_url) as teller, open_arena(pooled_url) as hearer:
        with hearer.database.exclusive("cup"), hearer.changes.listening("news") as told:
            await heard(told)
            pid = hearer.database.direct.connection().info.backend_pid
            ask(pooled_url, f"SELECT pg_terminate_backend({pid}, 5000)")
            await heard(told)
            teller.changes.publish("news")
            await heard(told)
            with teller.database.exclusive("cup") as is_free:
                assert not is_free
        with teller.database.exclusive("cup") as is_free:
            assert is_free


async def test_behind_a_pooler_each_process_adds_one_connection(postgres, monkeypatch):
    # Only a notice can then tell a worker of the match in time.
    monkeypatch.setattr("arena.matches.jobs.workers._POLL_SECONDS", 10 * PATIENCE)
    async with contextlib.AsyncExitStack() as stack:
        empty = stack.enter_context(postgres.database(migrated=False))
        url = stack.enter_context(behind_pgbouncer(postgres, empty))
        site, *workers = [
            await stack.enter_async_context(open_arena(url, None, QUICK)) for _ in range(6)
        ]
        await stack.enter_async_context(hosting(site, runs_matches=False))
        for worker in workers:
            await stack.enter_async_context(working(worker))
        stack.enter_context(site.database.exclusive("cup"))
        ana = (await new_account(site, "Ana")).person
        table_id = await play_computer(site, ana, TableTerms("truco-2p-15", "easy"), ADDRESS)
        await play_out(site, ana, (await get_table(site, ana, table_id)).match_id)
        await table_in(site, ana, table_id, "over")
        report = await audit(site)
        assert (report.matches, report.differences) == (1, [])
        others = "datname = current_database() AND pid <> pg_backend_pid()"
        clients = f"FROM pg_stat_activity WHERE backend_type = 'client backend' AND {others}"
        assert ask(url, f"SELECT count(*) {clients}")[0][0] <= POOL_SIZE + 6
        left_behind = """
            SELECT (SELECT count(*) FROM pg_prepared_statements), current_setting('jit'),
            (SELECT count(*) FROM pg_listening_channels())
        """
        assert {ask(url.pooler, left_behind)[0] for _ in range(2 * POOL_SIZE)} == {(0, "on", 0)}


async def test_a_database_that_only_keeps_us_waiting_counts_as_our_outage(pooled_url, monkeypatch):
    monkeypatch.setattr("arena.core.presence._STALL_SECONDS", 0.3)
    async with open_arena(pooled_url) as site:
        site.presence.join(serves_site=True, runs_matches=False)
        with psycopg.connect(pooled_url.text) as blocking:
            blocking.execute("LOCK TABLE process")
            beating = asyncio.create_task(site.presence.beat())
            # The process itself is awake all along.
            await until(site.presence.mended_here_at)
            held_until = site.clock.now_ms()
        await beating
        assert site.presence.mended_here_at() >= held_until and site.database.failures == 0


def test_urls_that_would_lose_the_notices_are_refused(postgres, pooled_url, monkeypatch):
    monkeypatch.setattr(direct, "_ECHO_SECONDS", 0.2)
    with postgres.database() as another:
        for url in (pooled_url.pooler, DatabaseUrl(another.text, pooled_url.pooler)):
            with pytest.raises(ArenaError, match="must lead straight to PostgreSQL"):
                Database(url)


def test_a_backup_is_made_and_restored_through_a_pooler(postgres, pooled_url, tmp_path):
    def run(url, *words):
        variables = {"ARENA_DATABASE": url.text, "ARENA_DATABASE_POOLER": url.pooler.text}
        result = CliRunner().invoke(commands, words, input="a long password\n", env=variables)
        assert result.exit_code == 0, result.output
        return result.output

    run(pooled_url, "account", "create", "Ana")
    run(pooled_url, "backup", str(tmp_path / "copy"))
    with postgres.database() as empty, behind_pgbouncer(postgres, empty) as restored:
        run(restored, "restore", str(tmp_path / "copy"))
        assert "Ana" in run(restored, "account", "list")


def test_a_pooler_alone_is_refused():
    result = CliRunner().invoke(commands, ["audit", "--database-pooler", "postgresql:///arena"])
    assert result.exit_code == 2 and "--database-pooler needs --database" in result.output
