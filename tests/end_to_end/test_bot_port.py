"""The port that bots dial, when nobody has asked for one."""

import socket

import pytest

from arena.cli.server import serving
from arena.settings import Settings
from tests.authors.pages.reading import free_port


def bot_address(server):
    return next(line for line in server.stdout if "can dial in" in line).split()[-1]


def test_a_server_has_one_with_tls_if_it_listens_beyond_loopback(launch):
    server = launch("serve", "--port", 0, "--bot-host", "0.0.0.0")
    host, _, port = bot_address(server).rpartition(":")
    assert host == "tls://0.0.0.0"
    socket.create_connection(("127.0.0.1", int(port))).close()


def test_the_usual_one_being_busy_gets_one_line(arena, monkeypatch):
    monkeypatch.setattr(serving, "tune_process", lambda: None)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        monkeypatch.setattr(serving, "DEFAULT_BOT_PORT", port := taken.getsockname()[1])
        ran = arena("serve", "--port", free_port(), "--log-level", "error")
    assert ran.status == 1 and "--bot-port" in ran.err
    assert f"arena: cannot listen for bots on 127.0.0.1:{port}: the port is in use" in ran.err


@pytest.mark.parametrize(
    ("settings", "host"),
    [
        ({}, "127.0.0.1"),
        ({"public_url": "http://localhost:8080"}, "127.0.0.1"),
        ({"public_url": "https://arena.example"}, "0.0.0.0"),
        ({"public_url": "https://arena.example", "bot_host": "::1"}, "::1"),
        ({"public_url": "https://arena.example", "public_bot_address": "tls://b:1"}, "127.0.0.1"),
    ],
)
def test_it_listens_where_authors_are_told_to_dial(settings, host):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        assert serving.bot_host(Settings(**settings), listener) == host
