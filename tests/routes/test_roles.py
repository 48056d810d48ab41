"""Every route against every role: nobody reads or changes what is not theirs."""

import asyncio
import contextlib
import json
import sqlite3
from collections import defaultdict

import pytest
import websockets
from msgspec.structs import replace

from arena.operations import administration
from arena.server.app import create_app
from arena.store.embedded import FILE_NAME
from tests.browser import serving
from tests.routes.asking import ask, filled, is_api, names_for, route_of
from tests.routes.club import open_club
from tests.routes.table import ACCOUNTS, EVERYBODY, NOBODY, SECRETS, SUSPENDED, TABLE
from tests.site.playing import cards_in

_WHO_IS_SUSPENDED = {"suspended owner": "owner", "suspended admin": "second admin"}


class Snapshot:
    """The whole database as it is now, byte for byte."""

    def __init__(self, connection):
        self._connection, self._copy = connection, sqlite3.connect(":memory:")
        connection.backup(self._copy)
        self._bytes = connection.serialize()

    def undo(self):
        """Put it back. True if it had changed."""
        if self._connection.serialize() == self._bytes:
            return False
        self._copy.backup(self._connection)
        self._bytes = self._connection.serialize()
        return True


class Site:
    def __init__(self, club, connection):
        self.club, self.app, self.connection = club, create_app(club.arena), connection
        self.stocked = Snapshot(connection)
        self._handled = asyncio.Event()

    async def ask(self, method, path, body, headers, has_talk=False):
        """The status, where it leads, and all that it says. Being sent to sign in is 401."""
        self.club.forget_logs()
        if method == "WS":
            return await self._listen(path, headers, has_talk)
        reply = await ask(self.app, method, path, body, headers)
        location = reply.headers.get("location", "")
        status = 401 if location.startswith("/sign-in") else reply.status_code
        return status, location, "\n".join([*reply.headers.values(), reply.text])

    async def _listen(self, path, headers, has_talk):
        """Up to the first table that is sent, and the first word of a room's talk."""
        url, status, said = self.address.replace("http", "ws", 1) + path, 403, ""
        self._handled.clear()
        async with websockets.connect(url, additional_headers=headers, proxy=None) as socket:
            with contextlib.suppress(websockets.ConnectionClosed):
                while status == 403 or has_talk:
                    message = json.loads(await socket.recv())
                    said += json.dumps(message)
                    for frame in message.get("frames", ()):
                        said += "".join([frame["html"], *frame.get("parts", {}).values()])
                    if "frames" in message:
                        status = 101
                    has_talk &= "talk" not in message
        await self._handled.wait()
        return status, "", said

    async def __call__(self, scope, receive, send):
        await self.app(scope, receive, send)
        self._handled.set()


@pytest.fixture(scope="module")
async def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("club")
    async with open_club(folder) as club:
        with contextlib.closing(sqlite3.connect(folder / FILE_NAME)) as connection:
            connection.execute("PRAGMA synchronous=OFF")
            site = Site(club, connection)
            async with serving(site) as site.address:
                yield site


async def try_rows(site, role, headers, rows):
    """Returns what went against the table, and the secrets that were told."""
    names = names_for(site.club, _WHO_IS_SUSPENDED.get(role, role))
    before, hidden = Snapshot(site.connection), await cards_hidden_from(site.club, role)
    wrong, told = [], defaultdict(list)
    for row in rows:
        path, body = filled(row.path, names), filled(row.body, names)
        has_talk = "{room}" in row.path and role not in SUSPENDED | {"anonymous"}
        status, location, said = await site.ask(row.method, path, body, headers, has_talk)
        changed, request = before.undo(), f"{row.method} {row.path} {row.body or ''}"
        if role in row.who:
            is_right = status < 400 and row.stores in (changed, None)
        else:
            is_sent_away = role in SUSPENDED and location == "/account"
            is_refused = status in (401, 403, 404, row.or_else) or is_sent_away
            is_right = is_refused and changed == row.is_a_guess
        if not is_right:
            wrong.append(f"{request}: {status}, and {'a' if changed else 'no'} change")
        if ("{table}" in row.path or "{table_match}" in row.path) and cards_in(said) & hidden:
            wrong.append(f"{request}: shows a hidden card")
        for secret, who in SECRETS.items():
            if "{calendar}" in row.path and "owner" in who:
                continue  # Whoever has the feed's address reads it as its owner.
            if (text := filled(secret, names)) in said and text not in f"{path} {body}":
                told[secret].append(request)
    wrong += [f"{s} is told by {by}" for s, by in told.items() if role not in SECRETS[s]]
    return wrong, set(told)


async def cards_hidden_from(club, role):
    state = (await club.stored(club.names["table_match"])).match.state
    others = [seat for seat, sitter in enumerate(("owner", "rival")) if not role.endswith(sitter)]
    return {card for seat in others for card in state.view(seat).cards}


@contextlib.asynccontextmanager
async def acting_as(site, role):
    """Yields whose cookie and token the role uses."""
    holder = _WHO_IS_SUSPENDED.get(role, role)
    try:
        if role in SUSPENDED:
            await administration.suspend(site.club.arena, site.club.person(holder).id)
        yield holder
    finally:
        site.stocked.undo()


def quick_as_a_player(roles):
    """Somebody with an account and nothing of their own finds most doors that are left open."""
    return [
        "player",
        *(pytest.param(r, marks=pytest.mark.slow) for r in sorted(roles - {"player"})),
    ]


async def test_every_route_is_in_the_table(site):
    declared = {
        (method, route.path_format)
        for route in site.app.routes
        for method in getattr(route, "methods", None) or ["WS"]
        if method != "OPTIONS"
    }
    names = names_for(site.club, "owner")
    tried = {(r.method, route_of(site.app, r.method, filled(r.path, names)).path) for r in TABLE}
    assert declared - tried == set(), "say in tests/routes/table.py who may use these"


@pytest.mark.parametrize("role", quick_as_a_player(EVERYBODY))
async def test_a_cookie_gives_what_the_table_says(site, role):
    async with acting_as(site, role) as holder:
        headers = {} if role == "anonymous" else site.club.visitors[holder].headers
        wrong, told = await try_rows(site, role, headers, TABLE)
    assert not wrong, "\n".join(wrong)
    # Or else a secret could be kept only because this test cannot see it.
    assert told == {secret for secret, who in SECRETS.items() if role in who}


@pytest.mark.parametrize("role", quick_as_a_player(ACCOUNTS))
async def test_a_token_gives_what_the_table_says(site, role):
    headers = {"authorization": f"Bearer {site.club.tokens[role]}"}
    wrong, _ = await try_rows(site, role, headers, [row for row in TABLE if is_api(row.path)])
    assert not wrong, "\n".join(wrong)


@pytest.mark.parametrize("role", sorted(SUSPENDED))
async def test_a_suspended_token_gives_nothing(site, role):
    rows = [replace(row, who=NOBODY) for row in TABLE if is_api(row.path)]
    async with acting_as(site, role) as holder:
        headers = {"authorization": f"Bearer {site.club.tokens[holder]}"}
        assert await try_rows(site, role, headers, rows) == ([], set())


async def test_an_admins_token_is_nobody_outside_the_api(site):
    headers = {"authorization": f"Bearer {site.club.tokens['admin']}"}
    rows = [row for row in TABLE if not is_api(row.path) and "anonymous" not in row.who]
    assert await try_rows(site, "anonymous", headers, rows) == ([], set())


async def test_options_tells_only_the_methods(site):
    names, before = names_for(site.club, "owner"), Snapshot(site.connection)
    for path in {filled(row.path, names) for row in TABLE if row.method != "WS"}:
        status, _, said = await site.ask("OPTIONS", path, None, {})
        assert status in (204, 401) and said.endswith("\n"), path
    assert not before.undo()
