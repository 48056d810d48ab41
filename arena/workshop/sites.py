"""Calling a site's API from the command line."""

import re
from collections.abc import Mapping
from contextlib import suppress
from http.client import HTTPException
from typing import TypeVar
from urllib.error import HTTPError
from urllib.parse import SplitResult, quote, urlsplit, urlunsplit
from urllib.request import ProxyHandler, Request, build_opener

import msgspec
from msgspec import Struct

from arena.errors import ArenaError, quoted
from arena.protocol.messages import printable
from arena.protocol.transport import is_loopback

MAX_ANSWER_BYTES = 8 * 1024 * 1024

_FETCH_SECONDS = 30
_SEND_SECONDS = 300
# A site may be served below a path of its own.
_LEAGUE_PATH = re.compile(r"(?P<site>.*?)(/leagues(/(?P<slug>[^/]+).*)?)?/?", re.DOTALL)

T = TypeVar("T")


class _Problem(Struct):
    message: str


class _ErrorBody(Struct):
    error: _Problem


class Site(Struct, frozen=True):
    address: str
    token: str

    def ask(self, path: str, kind: type[T], sent: Struct | None = None) -> T:
        """With `sent`, it is a POST."""
        url = f"{self.address}/api/v1{quote(path)}"
        body = call(url, self.token, None if sent is None else msgspec.json.encode(sent))
        try:
            return msgspec.json.decode(body, type=kind)
        except msgspec.DecodeError:
            raise ArenaError(
                f"{url}: this is not an arena's answer: give the address as a browser shows it"
            ) from None


def web_address(text: str) -> SplitResult:
    try:
        url = urlsplit(text.strip())
        if url.scheme not in ("http", "https"):
            raise ValueError("it must begin with https:// or http://")
        if not url.hostname or url.port == 0:
            raise ValueError("it has no host")
    except ValueError as error:
        raise ArenaError(f"{quoted(text, 200)}: not a web address: {error}") from None
    if url.username is not None:
        raise ArenaError("leave the user and password out of the address, and use --token")
    return url


def league_address(text: str) -> tuple[str, str | None]:
    """A site's address, and the league's slug if it is of one of a league's pages."""
    url = web_address(text)
    path = _LEAGUE_PATH.fullmatch(url.path)
    assert path is not None
    return urlunsplit((url.scheme, url.netloc, quote(path["site"], "/%"), "", "")), path["slug"]


def call(
    url: str, token: str | None, body: bytes | None = None, refusals: Mapping[int, str] = {}
) -> bytes:
    """`refusals` says what to tell of a status, in place of the site's own words."""
    token = (token or "").strip()
    if not (token.isascii() and token.isprintable()):
        raise ArenaError("the token holds a character that is not printable ASCII")
    request = Request(url, body, {"Accept": "application/json", "Content-Type": "application/json"})
    if token:
        # A redirect must not take the token to another host.
        request.add_unredirected_header("Authorization", f"Bearer {token}")
    # A proxy's loopback is not ours, and it would read the token.
    proxies = ProxyHandler({} if is_loopback(urlsplit(url).hostname or "") else None)
    seconds = _SEND_SECONDS if body else _FETCH_SECONDS
    try:
        with build_opener(proxies).open(request, timeout=seconds) as response:
            answer: bytes = response.read(MAX_ANSWER_BYTES + 1)
    except HTTPError as error:
        with error:
            raise ArenaError(f"{url}: {refusals.get(error.code) or _told(error, url)}") from None
    except (OSError, HTTPException, ValueError) as error:
        reason = getattr(error, "reason", error)
        cause = getattr(reason, "strerror", None) or quoted(str(reason), 80)
        raise ArenaError(f"{url}: cannot {'send to' if body else 'fetch'} it: {cause}") from None
    if len(answer) > MAX_ANSWER_BYTES:
        raise ArenaError(f"{url}: the answer is over {MAX_ANSWER_BYTES >> 20} MiB")
    return answer


def _told(error: HTTPError, url: str) -> str:
    if (moved := error.headers.get("location")) or error.url != url:
        return f"the site has moved to {quoted(moved or error.url, 200)}: give its new address"
    with suppress(msgspec.DecodeError, OSError, HTTPException):
        return printable(msgspec.json.decode(error.read(4096), type=_ErrorBody).error.message, 500)
    return f"the site answered with HTTP status {error.code}"
