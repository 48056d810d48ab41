"""Turning a row of the table into a request."""

import json
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

import httpx

from tests.people import ADDRESS


def filled(value, names):
    """With its placeholders replaced, however deep they are."""
    if isinstance(value, dict):
        return {filled(key, names): filled(each, names) for key, each in value.items()}
    if isinstance(value, list):
        return [filled(each, names) for each in value]
    return value.format_map(names) if isinstance(value, str) else value


def names_for(club, role):
    person = club.person(role if role in club.visitors else "bystander")
    return {**club.names, "my_name": person.name, "my_id": person.id}


def is_api(path):
    return path.startswith("/api/")


async def ask(app, method, path, body, headers):
    """With no client in between, no cookie is kept from one request for the next."""
    content, described = _encoded(path, body)
    request = httpx.Request(
        method, f"http://127.0.0.1{path}", content=content, headers=described | headers
    )
    reply = await httpx.ASGITransport(app, client=(ADDRESS, 1)).handle_async_request(request)
    await reply.aread()
    return reply


def _encoded(path, body):
    """The content and its headers."""
    if body is None:
        return b"", {}
    if isinstance(body, bytes):
        return body, {}
    if isinstance(body, str):
        return body.encode(errors="surrogatepass"), {}
    if is_api(path):
        return json.dumps(body).encode(), {"content-type": "application/json"}
    form = urlencode(body, errors="surrogatepass")
    return form.encode(), {"content-type": "application/x-www-form-urlencoded"}


class Route(NamedTuple):
    path: str
    """As the application declares it."""
    parameters: dict
    query: dict
    """For each name that it reads, a value of the right type."""


def route_of(app, method, path):
    _, handler, _, parameters, template = app.asgi_router.handle_routing(
        urlsplit(path).path, None if method == "WS" else method
    )
    query = {
        name: 1 if int in (field.annotation, *field.args) else ""
        for name, field in handler.parsed_fn_signature.parameters.items()
        if name not in (*parameters, "arena", "viewer", "request", "socket", "data")
    }
    return Route(template, parameters, query)
