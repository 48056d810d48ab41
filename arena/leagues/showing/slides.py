"""What a projector shows, cut into slides. The counts here are those of showing/projector.css."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal, TypeVar

from msgspec import Struct

from arena.leagues.showing.bracket import focus_in, window_on
from arena.leagues.showing.finding import plain
from arena.leagues.showing.overview import Overview
from arena.leagues.showing.rounds import Round
from arena.leagues.stages.browsing import StageTable

T = TypeVar("T")
Show = Literal["tables", "names", "standings"]

_TABLES, _FEW_TABLES = 6, 4
_NAMES, _SHORT_NAME = 14, 14
_LINES, _FEW_LINES = 15, 9
_TIES, _ROUNDS = 8, 3
_MOST_BY_TABLE = 24
"""With more, somebody finds their name sooner in the alphabet."""
_MOST_STANDINGS = 4
"""Slides. Those further down have their phones."""
_LEADERS = 4 * (_LINES - 1)


class Slide(Struct, frozen=True):
    kind: Literal["entrants", "tables", "names", "standings", "bracket", "podium"]
    content: Any
    """Columns of what its kind lists, or a bracket's window, or the podium."""
    is_few: bool = False
    """So few that they are shown larger."""


def slides_of(overview: Overview, round: Round, show: Show | None) -> list[Slide]:
    across = 2 if any(len(each.name) > _SHORT_NAME for each in overview.entrants) else 3
    if overview.league.phase == "entering":
        names = sorted(overview.entrants, key=lambda entrant: plain(entrant.name))
        return [Slide("entrants", each) for each in _in_columns(names, _NAMES, across)]
    if overview.podium and show != "standings":
        return [Slide("podium", overview.podium)]
    seating = list(_seating(round, show, across))
    if show in ("tables", "names"):
        return seating
    standings = [*_standings(overview.tables.tables), *_brackets(overview)]
    has_nobody_to_seat = overview.league.players == "bots" and bool(standings)
    return standings if show or has_nobody_to_seat else seating + standings


def _seating(round: Round, show: Show | None, across: int) -> Iterator[Slide]:
    if show == "names" or (show != "tables" and len(round.fixtures) > _MOST_BY_TABLE):
        yield from (Slide("names", each) for each in _in_columns(round.by_name, _NAMES, across))
        return
    # A knock-out's byes may be many, and its bracket has them.
    tables = [*round.fixtures, *(round.byes if round.stage.best_of is None else ())]
    if 0 < len(tables) <= _FEW_TABLES:
        yield Slide("tables", [tables], is_few=True)
    else:
        yield from (Slide("tables", each) for each in _in_columns(tables, _TABLES, 2))


def _standings(tables: Sequence[StageTable]) -> list[Slide]:
    """Each table takes a line for its heading, and is cut only if no column holds it."""
    if 0 < sum(len(table.rows) + 1 for table in tables) <= _FEW_LINES:
        return [Slide("standings", [tables], is_few=True)]
    columns: list[list[StageTable]] = []
    for table in tables:
        for rows in _evenly(table.rows[:_LEADERS], _LINES - 1):
            if not columns or sum(len(t.rows) + 1 for t in columns[-1]) + len(rows) >= _LINES:
                columns.append([])
            columns[-1].append(StageTable(table.group, rows))
    return [Slide("standings", each) for each in _cut(columns, 2)][:_MOST_STANDINGS]


def _brackets(overview: Overview) -> Iterator[Slide]:
    for columns in filter(None, (overview.tree.winners, overview.tree.losers)):
        window = window_on(columns, focus_in(columns), tall=_TIES, wide=_ROUNDS)
        if len(window.pages) <= _MOST_STANDINGS:
            ties = {tie.number: tie for column in columns for tie in column.ties}
            for first in window.pages:
                piece = window_on(columns, ties[first], tall=_TIES, wide=_ROUNDS)
                is_few = all(len(view.ties) <= _TIES // 2 for view in piece.columns)
                yield Slide("bracket", piece, is_few)


def _in_columns(items: Sequence[T], down: int, across: int) -> list[list[list[T]]]:
    """Slides of columns, which are as wide on the last slide as on the others."""
    slides = _cut(_cut(items, down), across)
    return [[*columns, *([] for _ in range(len(slides[0]) - len(columns)))] for columns in slides]


def _evenly(items: Sequence[T], most: int) -> list[list[T]]:
    pieces = len(_cut(items, most))
    return _cut(items, -(-len(items) // pieces)) if pieces else []


def _cut(items: Sequence[T], each: int) -> list[list[T]]:
    return [list(items[start : start + each]) for start in range(0, len(items), each)]
