"""Nothing here connects anywhere: the resolver is a table, and the dialler only takes notes."""

from ipaddress import ip_address

import grpc
import pytest

from arena.authors.checks import check_bot, take_due_checks
from arena.authors.submission import BotChanges, ask_for_check, change_bot, submit_bot
from arena.authors.views import get_bot
from arena.core.errors import Invalid
from arena.seats import line
from arena.seats.addresses import parse_address
from arena.seats.guard import AddressGuard, NotAllowed
from arena.server.opening import open_arena
from tests.signing_in import new_account

PUBLIC, PUBLIC_6 = "93.184.216.34", "2606:4700::1111"
NOT_PUBLIC = """
    127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.169.254 100.64.0.1 224.0.0.1
    255.255.255.255 192.0.0.192 198.18.0.1 168.63.129.16 :: ::1 fe80::1 fd00::1 fec0::1 ff0e::1
    ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 2002:a00:1:: 2001::1 2001:db8::1
"""


def resolver(names):
    async def look_up(host):
        return [ip_address(ip) for ip in names[host]]

    return look_up


@pytest.fixture
def dialled(monkeypatch):
    """Every target that a channel was asked for, with its authority. Each refuses all calls."""
    targets = []

    class Refusing:
        def __init__(self, target, *rest):
            targets.append((target, dict(rest[-1])["grpc.default_authority"]))

        def unary_unary(self, *_, **__):
            async def call(*_, **__):
                empty = grpc.aio.Metadata()
                raise grpc.aio.AioRpcError(grpc.StatusCode.UNAVAILABLE, empty, empty, "refused")

            return call

        def get_state(self):
            return grpc.ChannelConnectivity.IDLE

        async def close(self):
            pass

    monkeypatch.setattr(line.grpc.aio, "insecure_channel", Refusing)
    monkeypatch.setattr(line.grpc.aio, "secure_channel", Refusing)
    return targets


@pytest.mark.parametrize("ip", NOT_PUBLIC.split())
async def test_one_address_that_is_not_public_spoils_a_name(ip):
    guard = AddressGuard([], resolver({"bot.example": [PUBLIC, ip]}))
    with pytest.raises(NotAllowed) as refusal:
        await guard.resolve(parse_address("bot.example:50051"))
    assert str(refusal.value) == "bot.example is not a public address"


async def test_public_addresses_and_the_operators_ranges_are_allowed():
    names = {
        "a.example": [PUBLIC, PUBLIC_6],
        "b.example": ["::ffff:10.1.2.3"],
        "c.example": ["10.2.0.1"],
    }
    guard = AddressGuard(["10.1.0.0/16"], resolver(names))
    both = await guard.resolve(parse_address("tls://a.example:1"))
    assert both.grpc_name == f"ipv6:[::ffff:{PUBLIC}]:1,[{PUBLIC_6}]:1"
    assert (await guard.resolve(parse_address("b.example:1"))).grpc_name == "ipv4:10.1.2.3:1"
    with pytest.raises(NotAllowed):
        await guard.resolve(parse_address("c.example:1"))


@pytest.mark.slow
async def test_each_connection_checks_the_name_and_dials_what_it_checked(tmp_path, dialled):
    names = {"bot.example": [PUBLIC], "inside.example": ["10.0.0.5"], "unix": ["127.0.0.1"]}
    async with open_arena(tmp_path) as arena:
        arena.bot_lines.guard = AddressGuard([], resolver(names))
        ada = (await new_account(arena, "Ada")).person
        for address in ("inside.example:50051", "unix:50051"):
            with pytest.raises(Invalid, match="not a public address"):
                await submit_bot(arena, ada, "lince", address)
        with pytest.raises(Invalid, match="a public address needs TLS"):
            await submit_bot(arena, ada, "lince", "bot.example:50051")
        assert dialled == []

        await submit_bot(arena, ada, "lince", "tls://bot.example:443")
        await check_bot(arena, *await take_due_checks(arena))
        assert set(dialled) == {(f"ipv4:{PUBLIC}:443", "bot.example:443")}
        with pytest.raises(Invalid, match="not a public address"):
            await change_bot(arena, ada, "lince", BotChanges(address="inside.example:1"))

        dialled.clear()
        names["bot.example"] = ["169.254.169.254"]
        await ask_for_check(arena, ada, "lince")
        await check_bot(arena, *await take_due_checks(arena))
        assert dialled == []
        assert (
            "not a public address" in (await get_bot(arena, ada, "lince")).report.checks[0].received
        )
