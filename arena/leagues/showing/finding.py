"""Finding an entrant among many: by name, and on the pages of a stage's tables."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence

from msgspec import Struct

from arena.leagues.stages.browsing import StageTable

ROWS_PER_PAGE = 50

_ACCENTS = re.compile("[\u0300-\u036f]")


class Listed(Struct, frozen=True):
    id: str
    name: str
    status: str
    one_owner: bool
    is_bot: bool
    checked_in: bool
    place: int | None
    known_by: str
    """Its name and its players', made `plain`."""


def plain(name: str) -> str:
    """To search and sort by, so that Ángel is among the As."""
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", name)).casefold()


def find(entrants: Iterable[Listed], typed: str) -> list[Listed]:
    """Those that have every word typed. One whose whole name it is comes first."""
    words = plain(typed).split()
    found = [each for each in entrants if words and all(w in each.known_by for w in words)]
    return sorted(found, key=lambda each: plain(each.name).split() != words)


def in_pages(tables: Sequence[StageTable]) -> list[list[StageTable]]:
    """Groups are kept whole, and a lone table is cut. There is always a page."""
    if len(tables) == 1:
        rows = tables[0].rows
        starts = range(0, len(rows) or 1, ROWS_PER_PAGE)
        return [[StageTable(None, rows[start : start + ROWS_PER_PAGE])] for start in starts]
    each = max(ROWS_PER_PAGE // max([1, *(len(table.rows) for table in tables)]), 1)
    return [list(tables[start : start + each]) for start in range(0, len(tables) or 1, each)]


def page_number(pages: Sequence[list[StageTable]], asked: int | None, ids: Collection[str]) -> int:
    """The one asked for, or the last that there is. Otherwise the first with one of these."""
    if asked:
        return min(asked, len(pages))
    for number, tables in enumerate(pages, 1):
        if any(row.id in ids for table in tables for row in table.rows):
            return number
    return 1
