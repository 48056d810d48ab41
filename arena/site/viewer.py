"""Who is behind the request in hand. `accounts.pages.identity` finds that out."""

from contextvars import ContextVar

from litestar.datastructures import Cookie
from msgspec import Struct

from arena.core.errors import Forbidden
from arena.core.person import Person


class Visit(Struct):
    """What is known of the request in hand."""

    person: Person | None = None
    secret: str | None = None
    is_suspended: bool = False
    failure: Exception | None = None
    cookies: dict[str, Cookie] = {}


current_visit: ContextVar[Visit] = ContextVar("visit")


def current_viewer() -> Person | None:
    """The `viewer` of handlers and templates. Somebody who is suspended counts as nobody."""
    visit = current_visit.get(None)
    return None if visit is None or visit.is_suspended else visit.person


def person_even_if_suspended() -> Person | None:
    return current_visit.get().person


def is_suspended() -> bool:
    return current_visit.get().is_suspended


def refuse_suspended() -> None:
    if is_suspended():
        raise Forbidden("an admin has suspended you from this site")
