"""Somebody whose role can never use a route is turned away with their body unread."""

from collections import defaultdict

import httpx
import pytest

from arena.server.app import create_app
from tests.routes.asking import filled, names_for, route_of
from tests.routes.club import open_club
from tests.routes.table import IN_CHARGE, ORGANISERS, TABLE


def is_shut_to(role, allowed):
    """A seat or a bot is no role: a guest may have a seat, and any account a bot."""
    if role == "anonymous":
        return role not in allowed
    return allowed <= (IN_CHARGE if role == "other organiser" else ORGANISERS)


@pytest.mark.asyncio
@pytest.mark.slow
async def test_no_body_is_read_before_the_role_is_checked(tmp_path):
    async with open_club(tmp_path) as club:
        app, names = create_app(club.arena), names_for(club, "owner")
        allowed, paths = defaultdict(set), {}
        for row in TABLE:
            if row.method not in ("GET", "WS") and row.who:
                path = filled(row.path, names)
                route = row.method, route_of(app, row.method, path).path
                allowed[route] |= row.who
                paths.setdefault(route, path)
        read = []

        async def body(*who_and_where):
            read.append(who_and_where)
            yield b"a=1"

        async def send(role, route):
            headers = {"content-type": "application/x-www-form-urlencoded"}
            headers |= {} if role == "anonymous" else club.visitors[role].headers
            url, content = f"http://127.0.0.1{paths[route]}", body(role, *route)
            request = httpx.Request(route[0], url, headers=headers, content=content)
            await httpx.ASGITransport(app).handle_async_request(request)

        for role in ("anonymous", "guest", "player", "other organiser"):
            for route in allowed:
                if is_shut_to(role, allowed[route]):
                    await send(role, route)
        await send("organiser", ("POST", "/api/v1/league-files"))
    assert read == [("organiser", "POST", "/api/v1/league-files")]
