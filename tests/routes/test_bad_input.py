"""No request, however odd, is answered with a 500.

`ARENA_FUZZ_EXAMPLES=200` tries far more than CI does, and `ARENA_FUZZ_SEED` tries others.
"""

import asyncio
import json
import os
import re
import socket
from collections import defaultdict
from random import Random
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

import grpc
import pytest
import schemathesis
from schemathesis.engine import Status, events, from_schema

from arena.server.app import create_app
from arena.store.tables.base import METADATA
from tests.browser import serving
from tests.routes.asking import ask, filled, is_api, names_for, route_of
from tests.routes.club import open_club
from tests.routes.table import TABLE

EXAMPLES = int(os.environ.get("ARENA_FUZZ_EXAMPLES", "0"))
SEED = int(os.environ.get("ARENA_FUZZ_SEED", "1"))
_QUICK_EXAMPLES = 4

pytestmark = [pytest.mark.slow, *([pytest.mark.timeout(0)] if EXAMPLES else [])]

# What Python takes and a database cannot. Each place gets these in CI, and the rest in a long run.
UNSTORABLE_TEXT = ["a\0b", "a\ud800b"]
UNSTORABLE_NUMBERS = [2**31, 2**63]
ODD_TEXT = ["", " ", "ß\u202e🂡", "²", "%_\\'\"<{0}%s", "a\r\nb", "x" * 5000, "nan", "[::1"]
ODD_NUMBERS = [0, -1, -(2**63) - 1, 2**31 - 1, 10**400, 1e308, 1e-320, 0.5]
ODD_TIMES = ["0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59", "2999-12-31T23:59:59Z"]

_JSON, _FORM = "application/json", "application/x-www-form-urlencoded"
_PARTS = "multipart/form-data; boundary=b"
_PART = b'--b\r\ncontent-disposition: form-data; name="%s"%s\r\n\r\n%s\r\n--b--\r\n'
UNREADABLE_JSON, UNREADABLE_FORM = (_JSON, b"[" * 30_000), (_PARTS, _PART % (b"a", b"", b"\xff"))
ODD_BODIES = [
    (_JSON, b'{"\xff": 1}'),
    (_FORM, b"\xff=\xff"),
    *((_JSON, content) for content in (b"", b"null", b"[]", b'{"name": 1e999}', b"9" * 5000)),
    *((_PARTS, _PART % (name, b"", b"\xff\0")) for name in (b"name", b"game", b"\xff")),
    *((_PARTS, _PART % (name, b'; filename="a"', b"\0")) for name in (b"name", b"file", b"back")),
    (_PARTS, b"--b\r\n\xff"),
    (_PARTS, _PART % (b"name", b"\r\ncontent-type: text/plain; charset=none", b"a")),
    ("multipart/form-data", b"a"),
    (_FORM + "; charset=none", b"name=a"),
]
HEADERS = ("accept", "accept-language", "authorization", "cookie", "host", "origin", "referer")
ODD_HEADERS = [b"\xff;q=x,=;", b"http://[", b"Bearer \xff", b'arena_session="\\000\xff"']


@pytest.fixture
async def club(store, monkeypatch):
    """Fails the test if a name is looked up or a bot dialled, and stops that from happening."""
    attempts, look_up = [], socket.getaddrinfo

    def refuse(target, *_, **__):
        attempts.append(target)
        raise OSError("nothing leaves this test")

    def only_loopback(host, *more, **options):
        return (look_up if host == "127.0.0.1" else refuse)(host, *more, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
    monkeypatch.setattr(grpc.aio, "insecure_channel", refuse)
    monkeypatch.setattr(grpc.aio, "secure_channel", refuse)
    async with open_club(store) as club:
        yield club
    assert attempts == []


async def restorer(club):
    """A function that puts every row back as it is now."""
    tables = [table.name for table in METADATA.sorted_tables]

    def run(statements):
        # The rows stay in the database: this is done after each of hundreds of requests.
        return club.arena.database.write(
            lambda session: list(map(session.connection().connection.cursor().execute, statements))
        )

    await run([f'CREATE TABLE "kept {name}" AS SELECT * FROM "{name}"' for name in tables])
    emptying = [f'DELETE FROM "{name}"' for name in reversed(tables)]
    refilling = [f'INSERT INTO "{name}" SELECT * FROM "kept {name}"' for name in tables]

    async def restore():
        await run(emptying + refilling)
        club.forget_logs()

    return restore


def allowed_rows(club, app):
    """By method and route, the table's requests, each with a role that may make it."""
    found = defaultdict(list)
    for row in TABLE:
        if row.method != "WS" and row.who:
            role = next(r for r in ("owner", "organiser", "admin", "guest") if r in row.who)
            names = names_for(club, role)
            path, body = filled(row.path, names), filled(row.body, names)
            found[row.method, route_of(app, row.method, path).path].append((role, path, body))
    return found


def failures_in(caplog):
    """The log also has those that came after the status was sent."""
    logged = (record for record in caplog.records if record.exc_info)
    return sorted({f"{getattr(r, 'route', '')} {r.exc_info[1]!a:.120}" for r in logged})


async def test_schemathesis_finds_no_server_error(club, caplog, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    app, loop, rng = create_app(club.arena), asyncio.get_running_loop(), Random(SEED)
    known, restore = allowed_rows(club, app), await restorer(club)
    statuses = defaultdict(set)

    def before_call(context, case, kwargs):
        """Generated ids would all get 404, so most are replaced with real ones."""
        method = case.operation.method.upper()
        role, path, _ = rng.choice(known[method, case.operation.path])
        for name, real in route_of(app, method, path).parameters.items():
            if not statuses[case.operation.label] or rng.random() < 0.9:
                case.path_parameters[name] = real
        case.headers["Authorization"] = f"Bearer {club.tokens[role]}"

    def after_call(context, case, response):
        statuses[case.operation.label].add(response.status_code)
        if case.method.upper() != "GET" and response.status_code < 300:
            asyncio.run_coroutine_threadsafe(restore(), loop).result()

    def run(address):
        schema = schemathesis.openapi.from_url(f"{address}/schema/openapi.json", config=_config())
        hooks = [schemathesis.hook(hook) for hook in (before_call, after_call)]
        try:
            return [_complaint(event) for event in from_schema(schema).execute()]
        finally:
            for hook in hooks:
                schemathesis.hooks.unregister(hook)

    async with serving(app) as address:
        complaints = await asyncio.to_thread(run, address)

    assert failures_in(caplog) + list(filter(None, complaints)) == []
    assert set(statuses) == {f"{method} {path}" for method, path in known if is_api(path)}
    shut_out = [label for label, seen in statuses.items() if seen <= {401, 403, 404}]
    assert shut_out == []


def _config():
    return schemathesis.Config.from_dict(
        {
            "seed": SEED,
            "checks": {"enabled": False, "not_a_server_error": {"enabled": True}},
            "generation": {
                "max-examples": EXAMPLES or _QUICK_EXAMPLES,
                "with-security-parameters": False,
                "no-shrink": True,
                "database": "none",
            },
            "phases": {
                "coverage": {"enabled": bool(EXAMPLES), "unexpected-methods": []},
                "stateful": {"enabled": False},
            },
            "suppress-health-check": ["all"],
        }
    )


def _complaint(event):
    if isinstance(event, events.NonFatalError):
        return f"{event.label}: {event.value!r}"
    if isinstance(event, events.FatalError):
        return repr(event.exception)
    if isinstance(event, events.ScenarioFinished) and event.status == Status.FAILURE:
        return f"{event.label} failed"
    return None


# PostgreSQL refuses all that SQLite does, and more.
@pytest.mark.parametrize("store", ["postgresql", "sqlite"][: 2 if EXAMPLES else 1], indirect=True)
async def test_a_good_request_works_and_no_odd_part_in_it_is_a_server_error(club, caplog):
    """For pages and forms too, which OpenAPI does not describe."""
    app, restore = create_app(club.arena), await restorer(club)
    failed, tried = {}, 0

    async def status_of(method, path, body, headers):
        reply = await ask(app, method, path, body, headers)
        if method != "GET" and reply.status_code < 400:
            # What was stored must not break the pages that show it. A failure is logged.
            for page in _pages_after(path, reply) if EXAMPLES else ():
                await ask(app, "GET", page, None, headers)
            await restore()
        return reply.status_code

    for (method, template), requests in allowed_rows(club, app).items():
        for number, (role, path, body) in enumerate(requests):
            cookie = club.visitors[role].headers
            if (status := await status_of(method, path, body, cookie)) >= 400:
                failed[method, template, "good"] = status
            if number and not body and not EXAMPLES:
                continue
            for *request, headers in spoiled(route_of(app, method, path), path, body):
                tried += 1
                caplog.clear()
                if await status_of(method, *request, cookie | headers) >= 500 or failures_in(
                    caplog
                ):
                    failed[method, template, *failures_in(caplog)] = f"{(*request, headers)!a:.300}"
    assert tried > 500
    assert not failed, "\n".join(f"{where}\n  {what}" for where, what in failed.items())


def _pages_after(path, reply):
    if location := reply.headers.get("location"):
        yield location
    if league := re.search(r"/leagues/[\w-]+", path):
        yield from (league[0] + page for page in ("", "/manage", "/plan", "/fixtures/1"))


def spoiled(route, path, body):
    """The path, body and extra headers of a request, again and again with one part replaced."""
    bare, query = urlsplit(path).path, dict(parse_qsl(urlsplit(path).query))
    for values in _each_replaced(route.parameters):
        parts = {name: quote(str(v), errors="surrogatepass") for name, v in values.items()}
        yield f"{route.path.format_map(parts)}?{urlencode(query)}", body, {}
    for name, example in route.query.items():
        for odd in _each_replaced(example):
            yield f"{bare}?{urlencode(query | {name: odd}, errors='surrogatepass')}", body, {}
    if body is not None:
        for other in _each_replaced(body):
            yield path, other, {}
        unreadable = UNREADABLE_JSON if is_api(path) else UNREADABLE_FORM
        for media_type, content in [unreadable, *(ODD_BODIES if EXAMPLES else ())]:
            yield path, content, {"content-type": media_type}
    # Headers are read on the way to every route, so a few routes stand for all.
    if EXAMPLES and bare in ("/", "/settings", "/sign-in", "/bots/guide", "/api/v1/me/calendar"):
        yield from ((path, body, {name: odd}) for name in HEADERS for odd in ODD_HEADERS)


def _each_replaced(value):
    if isinstance(value, dict):
        for key, each in value.items():
            yield from ({**value, key: odd} for odd in _each_replaced(each))
    elif isinstance(value, list):
        yield from ([odd, *value[1:]] for odd in _each_replaced(value[0]))
    elif isinstance(value, str) and "\n" in value:
        # A file, in which a name is replaced. TOML spells these characters as JSON does.
        for odd in map(str, _odd_values("")):
            yield value.replace("Zoe", odd).replace('"Vic"', json.dumps(odd))
    else:
        yield from _odd_values(value)


def _odd_values(good):
    if EXAMPLES:
        return UNSTORABLE_TEXT + UNSTORABLE_NUMBERS + ODD_TEXT + ODD_NUMBERS + ODD_TIMES
    return UNSTORABLE_NUMBERS if isinstance(good, int) else UNSTORABLE_TEXT


async def test_a_body_that_cannot_be_taken_is_refused_with_its_cause(tmp_path):
    nul_in_file = 'name = "A"\nvariant = "truco-2p-15"\nentrants = [{name = "B", bot = "\\u0000"}]'
    async with open_club(tmp_path) as club:
        app, cookie = create_app(club.arena), club.visitors["organiser"].headers
        for path, body, cause in [
            ("/leagues", b"", "send a JSON object"),
            ("/leagues", b"[" * 30_000, "the body is not JSON"),
            ("/leagues", {"name": "a\ud800b"}, "the body is not JSON"),
            ("/leagues", {"name": "a\\\0"}, "the body holds a NUL character"),
            ("/leagues", {"name": "only spelled: \\u0000"}, "variant"),
            ("/league-files", nul_in_file, "bot holds a control character (U+0000)"),
        ]:
            reply = await ask(app, "POST", f"/api/v1{path}", body, cookie)
            assert reply.status_code == 400 and cause in reply.json()["error"]["message"]
