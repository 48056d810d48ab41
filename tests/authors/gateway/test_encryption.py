"""Tokens, secrets and cards on the wire. A port on every address is dialled only on loopback."""

import asyncio
import os
import ssl
from functools import partial
from ipaddress import ip_address

import grpc
import httpx
import pytest
from msgspec.structs import replace
from sqlmodel import select

from arena.authors.gateway.server_key import new_key, server_key
from arena.authors.submission import retire_bot, submit_bot
from arena.errors import ArenaError
from arena.protocol.messages import SECRET_METADATA
from arena.protocol.transport import PINNED_NAME
from arena.protocol.v1.bot_pb2 import DescribeRequest
from arena.protocol.v1.bot_pb2_grpc import BotServiceStub
from arena.sdk.channels import Tls, open_channel
from arena.seats import line
from arena.seats.addresses import Address, Target
from arena.server.opening import open_arena
from arena.store.tables import BotRow
from arena.workshop.match_links import fetch_record, parse_link
from arena.workshop.scaffolding import scaffold
from tests.authors.gateway.router import router_to
from tests.authors.pages.reading import commands_in
from tests.browser import serving_site
from tests.commands import arena as command  # noqa: F401
from tests.signing_in import new_account
from tests.submitted import TAKES_BOTS, arena_with_gateway, bot_in, said, until

EVERYWHERE = replace(TAKES_BOTS, bot_host="0.0.0.0")
OTHER_PIN = "0" * 64


async def new_bot(arena):
    ada = (await new_account(arena, "Ada")).person
    return ada, (await submit_bot(arena, ada, "lince", None)).token


async def guide_of(arena):
    async with serving_site(arena) as site, httpx.AsyncClient(trust_env=False) as client:
        guide = commands_in(await client.get(f"{site}/bots/guide"))
        return guide, (await client.get(f"{site}/bots/kit/arena.pem")).content


async def test_off_loopback_the_guide_pins_a_key_that_outlasts_a_restart(store, dial):
    async with arena_with_gateway(store, EVERYWHERE) as arena:
        ada, token = await new_bot(arena)
        guide, certificate = await guide_of(arena)
        own = await server_key(arena.database)
    port = arena.settings.bot_port
    assert f"--arena tls://127.0.0.1:{port} --pin {own.pin} --token" in guide["dial"]
    assert certificate == own.certificate

    async with (
        arena_with_gateway(store, EVERYWHERE) as arena,
        router_to(arena.settings.bot_port) as router,
    ):
        address = f"127.0.0.1:{router.port}"
        for tls, cause in [
            (None, "with tls:// and --pin"),
            (Tls(), "not trusted"),
            (Tls(OTHER_PIN), "not the pinned one"),
        ]:
            assert cause in (await until(partial(list, dial(address, token, tls))))[0]
        dial(address, token, Tls(own.pin))
        await bot_in(arena, ada, "lince", "ready")
        assert token.encode() not in router.heard and b"truco" not in router.heard


async def test_processes_that_start_together_make_one_key(postgres_url):
    async with open_arena(postgres_url) as one, open_arena(postgres_url) as other:
        first, second = await asyncio.gather(server_key(one.database), server_key(other.database))
    assert first == second


async def test_a_tunnel_to_loopback_gets_tls_unless_it_has_its_own(tmp_path):
    for told, is_pinned in [("bots.example:7", True), ("tls://bots.example:7", False)]:
        settings = replace(TAKES_BOTS, public_bot_address=told)
        async with arena_with_gateway(tmp_path, settings) as arena:
            run = (await guide_of(arena))[0]["dial"]
        assert "--arena tls://bots.example:7 " in run and ("--pin" in run) == is_pinned


async def test_the_relay_answers_only_those_who_hold_the_arenas_key(tmp_path, dial):
    async with arena_with_gateway(tmp_path) as arena:
        ada, token = await new_bot(arena)
        dial(f"127.0.0.1:{arena.settings.bot_port}", token)
        await bot_in(arena, ada, "lince", "ready")
        row = await arena.database.read(lambda session: session.exec(select(BotRow)).one())
        own, other = await server_key(arena.database), new_key(PINNED_NAME)
        options = [("grpc.default_authority", PINNED_NAME), ("grpc.enable_http_proxy", 0)]

        async def is_answered(*identity):
            credentials = grpc.ssl_channel_credentials(own.certificate, *identity)
            async with grpc.aio.secure_channel(row.relay, credentials, options) as channel:
                secret = [(SECRET_METADATA, row.secret)]
                call = BotServiceStub(channel).Describe(DescribeRequest(), metadata=secret)
                return await call.code() == grpc.StatusCode.OK

        assert await is_answered(own.private_key, own.certificate)
        assert not await is_answered(other.private_key, other.certificate)
        assert not await is_answered()


async def test_a_renewed_certificate_is_served_and_half_of_one_is_not(tmp_path, dial, caplog):
    chain, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    old, new = new_key("localhost"), new_key("localhost")
    chain.write_bytes(old.certificate)
    key.write_bytes(old.private_key)
    settings = replace(TAKES_BOTS, bot_tls_cert=chain, bot_tls_key=key)
    async with arena_with_gateway(tmp_path / "data", settings) as arena:
        port = arena.settings.bot_port

        async def shown():
            return (
                await asyncio.to_thread(ssl.get_server_certificate, ("127.0.0.1", port))
            ).encode()

        chain.write_bytes(new.certificate)
        assert await shown() == old.certificate
        key.unlink()
        assert await shown() == await shown() == old.certificate
        assert caplog.text.count("keeps its last certificate") == 2
        key.write_bytes(new.private_key)
        assert await shown() == new.certificate

        # Commands that were copied before the operator had a certificate go on working.
        ada, token = await new_bot(arena)
        dial(f"127.0.0.1:{port}", token, Tls((await server_key(arena.database)).pin))
        await bot_in(arena, ada, "lince", "ready")

    key.write_bytes(old.private_key)
    with pytest.raises(ArenaError, match="not a PEM certificate and its key"):
        async with arena_with_gateway(tmp_path / "data", settings):
            pass


async def test_no_token_or_secret_is_sent_in_the_clear(monkeypatch):
    # Should a guard fail, nothing is dialled.
    monkeypatch.delattr(grpc.aio, "insecure_channel")
    with pytest.raises(ArenaError, match="the token needs TLS"):
        await open_channel("arena.example:50050", None)

    async def locate():
        return Target(Address("bot.example", 50051), (ip_address("93.184.216.34"),))

    with pytest.raises(line.CallFailed, match="a public address needs TLS"):
        await line.Line(locate, "sesame").call("Describe", DescribeRequest(), 1)


def test_a_mistaken_pin_gets_one_line(command):  # noqa: F811
    for options, cause in [
        (("127.0.0.1:1", "--pin", OTHER_PIN), "--pin is for TLS"),
        (("tls://127.0.0.1:1", "--pin", "abc"), "64 hexadecimal digits"),
        (("tls://127.0.0.1:1", "--pin", OTHER_PIN, "--ca-file", "x"), "not both"),
    ]:
        assert (
            cause
            in command("bot", "connect", "easy", "--token", "t", "--arena", *options).refusal()
        )


async def test_a_proxy_is_used_for_other_machines_and_never_for_this_one(
    tmp_path, dial, monkeypatch
):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    async with (
        arena_with_gateway(tmp_path, EVERYWHERE) as arena,
        router_to(port := arena.settings.bot_port, is_proxy=True) as proxy,
        serving_site(arena) as site,
    ):
        monkeypatch.setenv("http_proxy", f"http://ada:sesame@127.0.0.1:{proxy.port}")
        (_, token), tls = await new_bot(arena), Tls(arena.bot_lines.pin)
        for host in ("127.0.0.1", "127.8.8.8", "localhost"):
            assert "as lince" in (await until(partial(list, dial(f"{host}:{port}", token, tls))))[0]
        with pytest.raises(ArenaError, match="no such match"):
            await asyncio.to_thread(fetch_record, parse_link(f"{site}/matches/none"))
        assert proxy.heard == b""

        assert "as lince" in (await until(partial(list, dial("arena.invalid:7", token, tls))))[0]
        assert proxy.heard.count(b"Basic YWRhOnNlc2FtZQ==") == 2


async def test_the_node_starter_dials_in_by_the_guide(tmp_path, node_modules):
    scaffold(folder := tmp_path / "bot", "node")
    (folder / "node_modules").symlink_to(node_modules)
    started = []

    async def run(line):
        pipes = {"stdout": asyncio.subprocess.PIPE, "stderr": asyncio.subprocess.STDOUT}
        started.append(
            await asyncio.create_subprocess_exec("env", *line.split(), cwd=folder, **pipes)
        )
        return started[-1]

    try:
        async with arena_with_gateway(tmp_path / "data", EVERYWHERE) as arena:
            ada, token = await new_bot(arena)
            guided = (
                f"ARENA_BOT_ARENA=tls://127.0.0.1:{arena.settings.bot_port} "
                f"ARENA_BOT_PIN={arena.bot_lines.pin} ARENA_BOT_TOKEN={token} node bot.js"
            )
            await said(await run(guided.replace(arena.bot_lines.pin, OTHER_PIN)), "not the pinned")
            await said(await run(guided.replace("tls://", "")), "needs TLS")
            node = await run(guided)
            await bot_in(arena, ada, "lince", "ready")
        await said(node, "Trying again")
        async with arena_with_gateway(tmp_path / "data", arena.settings) as arena:
            await said(node, "as lince")
            await retire_bot(arena, ada, "lince")
            await said(node, "retired")
            assert await node.wait() == 1
    finally:
        for process in started:
            if process.returncode is None:
                process.kill()
            await process.communicate()
