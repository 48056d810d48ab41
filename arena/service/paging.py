"""Lists that come a page at a time, newest first unless they say otherwise."""

import re
from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

from msgspec import Struct
from sqlmodel import Session
from sqlmodel.sql.expression import SelectOfScalar

from arena.service.errors import Invalid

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
    if not 1 <= limit <= MAX_LIMIT:
        raise Invalid(f"limit must be from 1 to {MAX_LIMIT}")
    if cursor:
        if not re.fullmatch(r"[0-9]{1,9}", cursor):
            raise Invalid("cursor must be the `next` of an earlier page")
        query = query.where(key > int(cursor) if ascending else key < int(cursor))
    rows = session.exec(query.order_by(key if ascending else key.desc()).limit(limit + 1)).all()
    rows, has_more = rows[:limit], len(rows) > limit
    following = str(getattr(rows[-1], key.key, rows[-1])) if has_more else None
    return Page(summarise(session, rows), following)
