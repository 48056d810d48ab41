"""Fetching a match's record from a site, by the address of its page or of the record."""

import re
from http import HTTPStatus
from urllib.parse import parse_qs, quote, urlunsplit

from msgspec import Struct

from arena.errors import ArenaError, quoted
from arena.referee.positions import parse
from arena.referee.records import Record
from arena.workshop.sites import call, web_address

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

    url = web_address(text)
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
    url = link.record_url
    body = call(url, token, refusals=_REFUSALS)
    try:
        return parse(body, Record)
    except ArenaError as error:
        raise ArenaError(f"{url}: {error}") from None
