"""Forms and live connections that another site's page sets off."""

import asyncio
from typing import Any

import pytest
from litestar import WebSocket, websocket
from litestar.di import NamedDependency
from msgspec.structs import replace
from websockets import InvalidStatus, connect

from arena.accounts.pages.identity import still_signed_in
from arena.core.person import Person
from arena.server.app import create_app
from tests.browser import serving
from tests.signing_in import new_account


@websocket("/who")
async def who(socket: WebSocket[Any, Any, Any], viewer: NamedDependency[Person | None]) -> None:
    await socket.accept()
    async for _ in socket.iter_data("text"):
        await socket.send_text(f"{viewer and viewer.name} {await still_signed_in(socket)}")


@pytest.fixture
async def site(arena):
    app = create_app(arena)
    app.register(who)
    async with serving(app) as address:
        yield address


async def accepted(client, headers):
    """Whether a form and a handshake with these headers get through. The two must agree."""
    posted = await client.post("/sign-out", headers=headers)
    try:
        url = str(client.base_url.copy_with(scheme="ws", path="/who"))
        async with connect(url, additional_headers=headers, proxy=None, open_timeout=60):
            assert posted.status_code == 303
            return True
    except InvalidStatus as refusal:
        assert posted.status_code == refusal.response.status_code == 403
        return False


async def test_only_this_site_and_programs_get_through(site, client):
    for headers in [
        {},
        {"origin": site},
        {"origin": site.replace("http", "https")},
        {"origin": "https://behind-a-proxy.example", "sec-fetch-site": "same-origin"},
    ]:
        assert await accepted(client, headers), headers
    for headers in [
        {"origin": "null"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": f"{site}.evil.test"},
        {"origin": site, "x-forwarded-proto": "https"},
        {"sec-fetch-site": "cross-site"},
        {"sec-fetch-site": "same-site", "origin": site},
    ]:
        assert not await accepted(client, headers), headers
    assert (await client.get("/", headers={"sec-fetch-site": "cross-site"})).status_code == 200


async def test_the_public_url_is_this_site_whatever_a_proxy_does_to_the_host(arena, client):
    arena.settings = replace(arena.settings, public_url="https://club.example:443")
    assert await accepted(client, {"origin": "https://club.example"})
    assert not await accepted(client, {"origin": "http://club.example"})


async def test_a_live_connection_learns_of_signing_out(arena, site, client):
    ana = await new_account(arena, "Ana")
    url = f"{site.replace('http', 'ws')}/who"
    async with (
        asyncio.timeout(60),
        connect(url, additional_headers=ana.headers, proxy=None) as live,
    ):
        for expected in ("Ana True", "Ana False"):
            await live.send("?")
            assert await live.recv() == expected
            await client.post("/sign-out", headers=ana.headers)
