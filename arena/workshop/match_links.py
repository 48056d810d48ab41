"""Fetching a match's record from a site, by the address of its page or of the record."""

import re
from http import HTTPStatus
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.parse import parse_qs, quote, urlsplit, urlunsplit
from urllib.request import ProxyHandler, Request, build_opener

from msgspec import Struct

from arena.errors import ArenaError, quoted
from arena.protocol.transport import is_loopback
from arena.referee.positions import parse
from arena.referee.records import Record

MAX_RECORD_BYTES = 8 * 1024 * 1024
_FETCH_SECONDS = 30
# A site may be served below a path of its own.
_MATCH_PATH = re.compile(r"(?P<site>.*?)(/api/v1)?/matches/(?P<id>[^/]+)(/record|/replay)?/?")
_REFUSALS: dict[int, str] = {
    HTTPStatus.UNAUTHORIZED: "the site wants a valid API token: give one of yours with --token",
    HTTPStatus.FORBIDDEN: "the site will not show you this match",
    HTTPStatus.NOT_FOUND: "the site has no such match",
    HTTPStatus.CONFLICT: "the match is still being played, and has no record until it is over",
}


class MatchLink(Struct, frozen=True):
    record_url: str
    hand: int | None
    action: int | None
    """How many of the hand's actions the page shows."""
    viewer: int | None
    """The seat whose cards the page shows, if it shows only one's."""


def is_link(text: str) -> bool:
    return text.strip().lower().startswith(("http://", "https://"))


def parse_link(text: str) -> MatchLink:
    def bad(cause: str) -> ArenaError:
        return ArenaError(f"{quoted(text, 200)}: {cause}")

    try:
        url = urlsplit(text.strip())
        if not url.hostname or url.port == 0:
            raise ValueError("it has no host")
    except ValueError as error:
        raise bad(f"not a web address: {error}") from None
    if url.username is not None:
        raise ArenaError("leave the user and password out of the address, and use --token")
    path = _MATCH_PATH.fullmatch(url.path)
    if path is None:
        raise bad("not the address of a match, which ends in /matches/ID")
    query = {name: values[-1] for name, values in parse_qs(url.query).items()}
    numbers = {name: int(v) for name, v in query.items() if re.fullmatch("[0-9]{1,9}", v)}
    for name in ("hand", "action"):
        if name in query and name not in numbers:
            raise bad(f"{name} must be a number from 0")
    record_path = quote(f"{path['site']}/api/v1/matches/{path['id']}/record", safe="/%")
    return MatchLink(
        urlunsplit((url.scheme, url.netloc, record_path, "", "")),
        numbers.get("hand"),
        numbers.get("action"),
        numbers.get("view"),
    )


def fetch_record(link: MatchLink, token: str | None = None) -> Record:
    """With its owner's API token, the record holds a bot's notes."""
    url, token = link.record_url, (token or "").strip()
    if not (token.isascii() and token.isprintable()):
        raise ArenaError("the token holds a character that is not printable ASCII")
    request = Request(url, headers={"Accept": "application/json"})
    if token:
        # A redirect must not take the token to another host.
        request.add_unredirected_header("Authorization", f"Bearer {token}")
    # A proxy's loopback is not ours, and it would read the token.
    proxies = ProxyHandler({} if is_loopback(urlsplit(url).hostname or "") else None)
    try:
        with build_opener(proxies).open(request, timeout=_FETCH_SECONDS) as response:
            body = response.read(MAX_RECORD_BYTES + 1)
    except HTTPError as error:
        error.close()
        cause = _REFUSALS.get(error.code, f"the site answered with HTTP status {error.code}")
        raise ArenaError(f"{url}: {cause}") from None
    except (OSError, HTTPException, ValueError) as error:
        reason = getattr(error, "reason", error)
        cause = getattr(reason, "strerror", None) or quoted(str(reason), 80)
        raise ArenaError(f"{url}: cannot fetch it: {cause}") from None
    if len(body) > MAX_RECORD_BYTES:
        raise ArenaError(f"{url}: the answer is over {MAX_RECORD_BYTES >> 20} MiB, so no record")
    try:
        return parse(body, Record)
    except ArenaError as error:
        raise ArenaError(f"{url}: {error}") from None
