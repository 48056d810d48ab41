"""Reading forms, and where a browser may be sent afterwards."""

from typing import Any

import httpx
import pytest
from litestar import Request, post
from msgspec import Struct

from arena.accounts.pages.identity import person_or_new_guest
from arena.server.app import create_app
from arena.site.forms import MAX_BODY_BYTES, MAX_FIELDS, local_path, read_form
from tests.browser import serving

URLENCODED = {"content-type": "application/x-www-form-urlencoded"}
ORDER_BYTES = 1 << 20


class Order(Struct):
    name: str
    seats: int = 2
    seconds: int | None = 30
    flor: bool = False
    picks: list[int] = []


@post("/api/order", request_max_body_size=ORDER_BYTES)
async def order(request: Request[Any, Any, Any]) -> Order:
    await person_or_new_guest(request)
    return await read_form(request, Order)


@post("/api/short-order")
async def short_order(request: Request[Any, Any, Any]) -> Order:
    return await read_form(request, Order)


@pytest.fixture
async def site(arena):
    app = create_app(arena)
    app.register(order)
    app.register(short_order)
    async with serving(app) as address:
        yield address


async def test_a_form_becomes_a_struct(client):
    body = "name=Jos%C3%A9+P&seats=&seconds=&flor=0&flor=on&picks=1&picks=3&other=x"
    answer = await client.post("/api/order", content=body, headers=URLENCODED)
    expected = {"name": "José P", "seats": 2, "seconds": None, "flor": True, "picks": [1, 3]}
    assert answer.json() == expected
    as_parts = await client.post("/api/order", files={"name": (None, "7"), "seats": (None, "4")})
    assert (as_parts.json()["name"], as_parts.json()["seats"]) == ("7", 4)


async def test_odd_forms_are_refused_with_the_cause(client):
    for body, cause in [
        (b"", "lacks its field “name”"),
        (b"name=a%00b", "“name”"),
        (b"name=a&seats=two", "“seats”"),
        (b"name=a&picks=", "“picks”"),
    ]:
        answer = await client.post("/api/order", content=body, headers=URLENCODED)
        assert answer.status_code == 400 and cause in answer.json()["error"]["message"], body
    garbled = await client.post("/api/order", content=b"name=\xff%ED%A0%80", headers=URLENCODED)
    assert garbled.json()["name"] == "ÿ\ufffd\ufffd\ufffd"
    assert (await client.post("/api/order", files={"name": ("a.txt", b"a")})).status_code == 400
    part = b'--b\r\nContent-Disposition: form-data; name="name"\r\n%s\r\n\r\n%s\r\n--b--\r\n'
    parts = {"content-type": "multipart/form-data; boundary=b"}
    for body in [b"nonsense", part % (b"Content-Type: text/plain", b"\xff")]:
        answer = await client.post("/api/order", content=body, headers=parts)
        assert answer.status_code == 400, body
    # Decoding punycode takes time by the square of its length.
    body = part % (b"Content-Type: text/plain; charset=punycode", b"Muoz-hqa")
    answer = await client.post("/api/order", content=body, headers=parts)
    assert answer.json()["name"] == "Muoz-hqa"


async def test_a_form_has_a_limit_on_its_fields(client):
    for count, status in ((MAX_FIELDS, 201), (MAX_FIELDS + 1, 400)):
        names = ["a"] * count
        assert (await client.post("/api/order", data={"name": names})).status_code == status
        part = b'--b\r\nContent-Disposition: form-data; name="name"\r\n\r\na\r\n'
        parts = {"content-type": "multipart/form-data; boundary=b"}
        answer = await client.post("/api/order", content=part * count + b"--b--", headers=parts)
        assert answer.status_code == status


async def test_a_body_over_the_limit_is_refused(client):
    answer = await client.post("/api/short-order", data={"name": "a" * MAX_BODY_BYTES})
    assert (answer.status_code, answer.json()["error"]["code"]) == (413, "too_large")


async def test_a_new_guest_gets_their_cookie_even_with_an_error(site):
    async with httpx.AsyncClient(base_url=site, trust_env=False) as client:
        refused = await client.post("/api/order")
        assert refused.status_code == 400 and "arena_guest" in refused.cookies
        assert "set-cookie" not in (await client.post("/api/order", data={"name": "a"})).headers


def test_only_addresses_on_this_site_are_followed():
    for path in [
        "//evil.test",
        "/\\evil.test",
        "https://evil.test",
        "/\t/evil.test",
        "/a\r\nb",
        "",
    ]:
        assert local_path(path) == "/"
    assert local_path("/t/ñ a?x=1&y=%2F#z") == "/t/%C3%B1%20a?x=1&y=%2F#z"
