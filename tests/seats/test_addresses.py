import socket

import pytest

from arena.errors import ArenaError
from arena.seats.addresses import Address, parse_address
from arena.seats.opening import parse_seat


@pytest.mark.parametrize(
    ("text", "address"),
    [
        (" Example.ORG:50051\n", Address("example.org", 50051)),
        ("tls://example.org:443", Address("example.org", 443, tls=True)),
        ("[0:0::1]:7", Address("::1", 7)),
        ("ñu.example:7", Address("xn--u-qga.example", 7)),
        ("unix:50051", Address("unix", 50051)),
    ],
)
def test_an_address_is_read(text, address):
    assert parse_address(text) == address == parse_address(str(address))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("http://host:1", "write host:port"),
        ("tls://host", "needs a port"),
        ("host:", "needs a port"),
        ("[::1]", "needs a port"),
        ("host:0", "1 to 65535"),
        ("host:65536", "1 to 65535"),
        ("unix:/tmp/bot", "1 to 65535"),
        (":50051", "needs a host"),
        ("a b:1", "needs a host"),
        ("a..b:1", "needs a host"),
        ("::1:50051", "goes in brackets"),
        ("[host]:1", "not an IPv6"),
    ],
)
def test_a_bad_address_names_its_cause(text, cause):
    with pytest.raises(ArenaError, match=cause):
        parse_address(text)


def test_a_seat_is_a_house_bot_a_file_a_folder_or_an_address(bot_file, tmp_path):
    file, in_folder = bot_file(), bot_file(name="ada/bot.py")
    seats = [parse_seat(text, tmp_path) for text in ("Easy", "mine.py", "ada", "host:1")]
    assert seats == ["easy", file, in_folder, Address("host", 1)]


@pytest.mark.parametrize("host", ["127.0.0.1", "[::1]"])
async def test_localhost_finds_a_server_on_either_loopback(seat, puppet, host):
    if ":" in host:
        try:
            socket.create_server(("::1", 0), family=socket.AF_INET6).close()
        except OSError:
            pytest.skip("this machine has no IPv6 loopback")
    bot = await seat(f"localhost:{puppet(host=host, name='here').port()}")
    assert (await bot.wake()).name == "here"


async def test_a_host_that_does_not_resolve_is_named(seat, monkeypatch):
    def unknown(*_):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    monkeypatch.setattr(socket, "getaddrinfo", unknown)
    with pytest.raises(ArenaError, match=r"nowhere\.invalid does not resolve"):
        await seat("nowhere.invalid:1")
