"""A roster's text as rows of cells, within its limits."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

from msgspec import Struct

from arena.competition.roster_columns import columns_of
from arena.errors import ArenaError, Phrase

MAX_BYTES = 512 * 1024
MAX_LINES = 10_000
MAX_ROWS = 4200
MAX_COLUMNS = 200

_DELIMITERS = "\t;,|"
_MOST_TITLE_ROWS = 10
# Longer than any name. The rest of a long cell, such as a comment, is never looked at.
_CELL_LENGTH = 200
_SEP_LINE = re.compile(r'\s*+"?sep=([^\w"\n])"?[ ,;\t]*+(?=\n|$)', re.IGNORECASE)
_WORD = re.compile(r"\w")


class Cells(Struct, frozen=True):
    """A row that is not empty, without its trailing empty cells."""

    line: int
    cells: list[str]
    as_one_name: str | None
    """The whole row, if it is typed as "Pérez, Ana" is."""


def on_line(line: int, cause: str) -> Phrase:
    return Phrase("line %(line)s: %(cause)s", line=line, cause=cause)


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise ArenaError(Phrase("a roster has up to %(limit)s KiB", limit=MAX_BYTES // 1024))


def rows_of(text: str) -> tuple[list[Cells], Cells | None]:
    """All rows, by the delimiter that fits best, and the one that holds headings."""
    check_size(len(text))
    if text.count("\n") > MAX_LINES:
        raise ArenaError(Phrase("a roster has up to %(limit)s lines", limit=MAX_LINES))
    if stated := _SEP_LINE.match(text):
        delimiters = [stated[1]]
        text = "\n" * stated[0].count("\n") + text[stated.end() :]
    else:
        delimiters = [d for d in _DELIMITERS if d in text] or [","]
    most, chosen, position = 0, delimiters[0], 0
    for delimiter in delimiters:
        for index, row in enumerate(islice(_rows(text, delimiter), _MOST_TITLE_ROWS + 1)):
            known = sum(column != "ignore" for column in columns_of(row.cells))
            # "Players" above "Name" is a title.
            if known > most or (known == most > 0 and (delimiter, index - 1) == (chosen, position)):
                most, chosen, position = known, delimiter, index
    rows = list(islice(_rows(text, chosen), MAX_ROWS + 1))
    if len(rows) > MAX_ROWS:
        raise ArenaError(Phrase("a roster has up to %(limit)s rows", limit=MAX_ROWS))
    if not rows:
        raise ArenaError(Phrase("the roster has no names"))
    return rows, rows[position] if most else None


def _rows(text: str, delimiter: str) -> Iterator[Cells]:
    lines, line = text.split("\n"), 1
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        for raw in reader:
            if any(raw[MAX_COLUMNS:]):
                cause = Phrase("a roster has up to %(limit)s columns", limit=MAX_COLUMNS)
                raise ArenaError(on_line(line, cause))
            cells = [cell.strip()[:_CELL_LENGTH] for cell in raw[:MAX_COLUMNS]]
            if _WORD.search("".join(cells)):
                while not cells[-1]:
                    cells.pop()
                typed = lines[line - 1].strip()
                yield Cells(
                    line, cells, typed if len(cells) == 2 and typed == ", ".join(cells) else None
                )
            line = reader.line_num + 1
    except (csv.Error, ValueError):
        raise ArenaError(on_line(line, Phrase("this cannot be read as CSV"))) from None
