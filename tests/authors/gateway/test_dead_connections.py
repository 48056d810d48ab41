"""A connection dies on the way, and neither end is told."""

import asyncio
import contextlib
from functools import partial

import pytest
from sqlmodel import select

from arena.authors.gateway import server
from arena.authors.submission import submit_bot
from arena.sdk import channels
from arena.seats import line, remote
from arena.seats.addresses import Address, resolve
from arena.store.tables import BotRow
from tests.authors.gateway.router import router_to
from tests.bots import PATIENCE, a_turn
from tests.signing_in import new_account
from tests.submitted import arena_with_gateway, bot_in, until

# Less than the minute after which gRPC, left to itself, gives up on a ping.
NOTICED_WITHIN = 45


def hurry(monkeypatch, module, name):
    """The same options, with their times a tenth as long."""
    options = [(k, v // 10 if k.endswith("_ms") else v) for k, v in getattr(module, name)]
    monkeypatch.setattr(module, name, options)


@contextlib.asynccontextmanager
async def called_through_a_router(puppet):
    async with router_to(puppet.port()) as router:
        wire = line.Line(partial(resolve, Address("127.0.0.1", router.port)))
        bot = remote.RemoteBot(wire, PATIENCE)
        try:
            await bot.wake()
            yield bot, wire, router
        finally:
            await bot.close()


@contextlib.asynccontextmanager
async def dialling_through_a_router(tmp_path, dial):
    async with (
        arena_with_gateway(tmp_path) as arena,
        router_to(arena.settings.bot_port) as router,
    ):
        ada = (await new_account(arena, "Ada")).person
        news = dial(f"127.0.0.1:{router.port}", (await submit_bot(arena, ada, "lince", None)).token)
        await bot_in(arena, ada, "lince", "ready")
        yield arena, ada, router, news


@pytest.mark.parametrize("max_calls", [1, 4])
async def test_it_costs_a_called_bot_one_turn_and_no_more(puppet, monkeypatch, max_calls):
    if max_calls == 1:
        monkeypatch.setattr(remote, "_OVERRUN_SECONDS", 0.1)
    async with called_through_a_router(puppet(max_calls=max_calls)) as (bot, _, router):
        router.drop_flows()
        assert (await bot.decide(a_turn(0.05))).fault == "late"
        assert (await bot.decide(a_turn(NOTICED_WITHIN))).fault is None
        assert len(router.flows) == 2


async def test_between_matches_it_costs_nothing(puppet, monkeypatch):
    monkeypatch.setattr(remote, "_OLD_CONNECTION_SECONDS", 0.1)
    async with called_through_a_router(puppet()) as (_, wire, router):
        router.drop_flows()
        assert (await remote.describe(wire, NOTICED_WITHIN)).name == "puppet"


async def test_a_quiet_connection_is_given_up_before_a_router_forgets_it(puppet, monkeypatch):
    hurry(monkeypatch, line, "_OPTIONS")
    hurry(monkeypatch, line, "_OPTIONS")
    async with called_through_a_router(puppet()) as (bot, wire, router):
        router.drop_flows()
        await until(lambda: not wire.connected)
        assert (await bot.decide(a_turn(NOTICED_WITHIN))).fault is None


@pytest.mark.slow
async def test_the_arena_notices_that_a_dialled_in_bot_is_gone(tmp_path, dial, monkeypatch):
    hurry(monkeypatch, server, "_OPTIONS")
    monkeypatch.setattr(channels, "KEEPALIVE", ())
    async with dialling_through_a_router(tmp_path, dial) as (arena, ada, router, _):
        router.drop_flows()
        await asyncio.wait_for(bot_in(arena, ada, "lince", "offline"), NOTICED_WITHIN)


@pytest.mark.slow
async def test_a_dialled_in_bot_notices_and_dials_again(tmp_path, dial, monkeypatch):
    hurry(monkeypatch, server, "_OPTIONS")
    hurry(monkeypatch, channels, "KEEPALIVE")
    async with dialling_through_a_router(tmp_path, dial) as (_, _, router, news):
        router.drop_flows()
        await asyncio.wait_for(until(lambda: len(news) > 2), NOTICED_WITHIN)
        assert "the connection was lost" in news[1] and news[2] == news[0]


@pytest.mark.slow
async def test_between_a_worker_and_a_site_it_is_mended_within_the_turn(
    tmp_path, dial, monkeypatch
):
    hurry(monkeypatch, server, "ALLOW_KEEPALIVE")
    hurry(monkeypatch, line, "KEEPALIVE")
    async with dialling_through_a_router(tmp_path, dial) as (arena, *_):
        row = await arena.database.read(lambda session: session.exec(select(BotRow)).one())
        async with router_to(int(row.relay.rpartition(":")[2])) as router:

            def reroute(session):
                session.get_one(BotRow, row.player_id).relay = f"127.0.0.1:{router.port}"

            await arena.database.write(reroute)
            bot = arena.bot_lines.bot(row.player_id)
            await bot.wake()
            router.drop_flows()
            assert (await bot.decide(a_turn(NOTICED_WITHIN))).fault is None
            assert len(router.flows) == 2 and row.secret.encode() not in router.heard
