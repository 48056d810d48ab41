"""Lists that come a page at a time, newest first unless they say otherwise."""

import re
from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

from msgspec import Struct
from sqlmodel import Session
from sqlmodel.sql.expression import SelectOfScalar

from arena.core.errors import Invalid
from arena.errors import Phrase

DEFAULT_LIMIT = 50
MAX_LIMIT = 200

T = TypeVar("T")
R = TypeVar("R")


class Page(Struct, Generic[T], frozen=True):
    items: list[T]
    next: str | None
    """The cursor of the following page, or None on the last."""


def page_of(
    session: Session,
    query: SelectOfScalar[R],
    key: Any,
    cursor: str | None,
    limit: int,
    summarise: Callable[[Session, Sequence[R]], list[T]],
    *,
    ascending: bool = False,
) -> Page[T]:
    """Page by an integer `key` column, so that rows added meanwhile shift nothing.

    The query gives rows that have the key, or the keys themselves.
    """
    check_limit(limit)
    if cursor:
        if not re.fullmatch(r"[0-9]{1,9}", cursor):
            raise bad_cursor()
        query = query.where(key > int(cursor) if ascending else key < int(cursor))
    rows = session.exec(query.order_by(key if ascending else key.desc()).limit(limit + 1)).all()
    rows, has_more = rows[:limit], len(rows) > limit
    following = str(getattr(rows[-1], key.key, rows[-1])) if has_more else None
    return Page(summarise(session, rows), following)


def check_limit(limit: int) -> None:
    if not 1 <= limit <= MAX_LIMIT:
        raise Invalid(Phrase("limit must be from 1 to %(most)s", most=MAX_LIMIT))


def bad_cursor() -> Invalid:
    return Invalid("cursor must be the `next` of an earlier page")
