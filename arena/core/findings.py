"""What an audit has found so far, and the one way in which it words a difference."""

import math
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar

from sqlalchemy import ColumnElement, Row, Select
from sqlmodel import Session

from arena.errors import quoted
from arena.store.tables import PlayerRow

MAX_LISTED = 1000
_PAGE = 200

Key = TypeVar("Key", bound=Hashable)
Values = Mapping[str, object]
Place = str | Callable[[], str]
"""Naming a place may take a query, so it can be left until there is something to list."""


class Abandoned(Exception):
    """Nobody is waiting for the report any more."""


class Findings:
    def __init__(self, session: Session, is_wanted: Callable[[], bool]) -> None:
        self.session = session
        self.listed: list[str] = []
        self.count = 0
        self._is_wanted = is_wanted

    def add(self, place: Place, difference: str) -> None:
        self.count += 1
        if self.count <= MAX_LISTED:
            self.listed.append(f"{place() if callable(place) else place}: {difference}")

    def compare(self, place: Place, row: object, due: Values) -> None:
        """A row against what its columns should hold."""
        wrong = [
            f"{name} is {_shown(stored)} but should be {_shown(value)}"
            for name, value in due.items()
            if not _agree(stored := getattr(row, name), value)
        ]
        if wrong:
            self.add(place, ", ".join(wrong))

    def compare_all(
        self, place: Callable[[Key], str], rows: Mapping[Key, object], due: Mapping[Key, Values]
    ) -> None:
        for key, values in due.items():
            if key in rows:
                self.compare(partial(place, key), rows[key], values)
            else:
                self.add(partial(place, key), "this is missing")
        for key in rows:
            if key not in due:
                self.add(partial(place, key), "no match accounts for this")

    def pages(self, query: Select[Any], key: ColumnElement[Any]) -> Iterator[Sequence[Row[Any]]]:
        """A query's rows in the order of a unique column among them, a few at a time."""
        page = query = query.order_by(key).limit(_PAGE)
        while rows := self.rows(page):
            yield rows
            page = query.where(key > rows[-1]._mapping[key])

    def rows(self, query: Select[Any]) -> Sequence[Row[Any]]:
        self.require_wanted()
        return self.session.connection().execute(query).all()

    def require_wanted(self) -> None:
        if not self._is_wanted():
            raise Abandoned

    def player(self, key: int) -> str:
        row = self.session.get(PlayerRow, key)
        return "a missing player" if row is None else f"{quoted(row.name)} ({row.public_id})"


def _agree(stored: object, due: object) -> bool:
    if isinstance(stored, float) and isinstance(due, float):
        # The last digits of `exp` differ between machines, and a store may move between them.
        return math.isclose(stored, due, rel_tol=1e-9, abs_tol=1e-9)
    return stored == due


def _shown(value: object) -> str:
    if isinstance(value, str):
        return quoted(value)
    return "empty" if value is None else f"{value!s:.40}".lower()
