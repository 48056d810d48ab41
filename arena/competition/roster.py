"""Reading a list of people as a spreadsheet saves it or as somebody types it."""

import csv
import io
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct

from arena.competition.names import MAX_NAME_LENGTH, clean_name, name_key
from arena.competition.roster_columns import Column, columns_of
from arena.errors import ArenaError, Phrase, quoted
from arena.textfiles import decode_text

Pairs = Literal["never", "always", "allowed"]

MAX_BYTES = 512 * 1024

_DELIMITERS = "\t;,|"
_MOST_TITLE_ROWS = 10
_SPREADSHEETS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SEP_LINE = re.compile(r'\s*"?sep=(.)"?[ ,;\t]*(?=\n|$)', re.IGNORECASE)
_BULLET = re.compile(r"^(?:\d{1,3}[.)]|[-*•])\s+")
_AND = re.compile(r"\s*&\s*|\s+[/+]\s+")
_ID_LIKE = re.compile(r"\S*[\d@]\S*")
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d+", re.IGNORECASE)
_FOOTER = re.compile(r"(total(es)?|count)\b[\s:\d]*(alumnos|students|rows)?[\s:\d]*|#\s.*", re.I)


class Listed(Struct, frozen=True):
    name: str
    outside_id: str | None = None


class RosterEntry(Struct, frozen=True):
    line: int
    people: tuple[Listed, ...]
    team: str | None = None


class RosterError(ArenaError):
    """Everything that is wrong with a roster, so that it can be mended in one go."""

    def __init__(self, *problems: Phrase) -> None:
        super().__init__("; ".join(problems))
        self.problems = problems


class _Row(Struct, frozen=True):
    line: int
    cells: list[str]
    as_one_name: str | None
    """The whole row, if it reads as "Pérez, Ana" does."""


def on_line(line: int, cause: str) -> Phrase:
    return Phrase("line %(line)s: %(cause)s", line=line, cause=cause)


def read_roster(data: bytes, pairs: Pairs = "never") -> list[RosterEntry]:
    """Every entry of a file, or a `RosterError`."""
    rows, columns = _table(_text(data))
    problems: list[tuple[int, str]] = []
    if columns is None:
        rows = _without_title(rows, problems)
    else:
        columns = _with_team_column(rows, columns)
    entries = []
    for row in rows:
        try:
            entries.append(_bare(row, rows, pairs) if columns is None else _headed(row, columns))
        except ArenaError as error:
            problems.append((row.line, error.args[0]))
    problems += _duplicates(entries)
    if not problems:
        entries = _seated(entries, pairs, problems)
    if problems:
        raise RosterError(*(on_line(*problem) for problem in sorted(problems)))
    if not entries:
        raise RosterError(Phrase("the roster has no names"))
    return entries


def _text(data: bytes) -> str:
    if data.startswith(_SPREADSHEETS):
        raise RosterError(Phrase("this is a workbook: save it as CSV, or copy and paste its cells"))
    if len(data) > MAX_BYTES:
        raise RosterError(Phrase("a roster has up to %(limit)s KiB", limit=MAX_BYTES // 1024))
    text = decode_text(data).rstrip("\x1a\0")
    if "\0" in text or text.startswith(("%PDF", "{\\rtf")):
        raise RosterError(Phrase("this is not a text file: save the roster as CSV"))
    return text


def _table(text: str) -> tuple[list[_Row], list[Column | None] | None]:
    """The rows below the headings, and what those mean, by the delimiter that fits best."""
    if stated := _SEP_LINE.match(text):
        delimiters = [stated[1]]
        text = "\n" * stated[0].count("\n") + text[stated.end() :]
    else:
        delimiters = [d for d in _DELIMITERS if d in text] or [","]
    best: tuple[int, str, int] = (0, delimiters[0], 0)
    for delimiter in delimiters:
        for index, row in enumerate(_rows(text, delimiter)[: _MOST_TITLE_ROWS + 1]):
            known = sum(column is not None for column in columns_of(row.cells))
            # "Players" above "Name" is a title.
            follows = (delimiter, index - 1) == best[1:]
            if known > best[0] or (known and known == best[0] and follows):
                best = (known, delimiter, index)
    known, delimiter, index = best
    rows = _rows(text, delimiter)
    if not known:
        return [row for row in rows if not _FOOTER.fullmatch(row.cells[0])], None
    headings, columns = rows[index], columns_of(rows[index].cells)
    for column, count in Counter(filter(None, columns)).items():
        if count > 1 and column[0] != "surname":
            same = [cell for cell, c in zip(headings.cells, columns, strict=True) if c == column]
            cause = Phrase(
                "the columns %(one)s and %(other)s mean the same: remove or rename one",
                one=quoted(same[0]),
                other=quoted(same[1]),
            )
            raise RosterError(on_line(headings.line, cause))
    return [
        row
        for row in rows[index + 1 :]
        if row.cells != headings.cells and not _FOOTER.fullmatch(next(filter(None, row.cells)))
    ], columns


def _rows(text: str, delimiter: str) -> list[_Row]:
    """Those that are not empty, without their trailing empty cells."""
    lines, rows, line = text.split("\n"), [], 1
    try:
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        for raw in reader:
            cells = [cell.strip() for cell in raw]
            while cells and not cells[-1]:
                cells.pop()
            typed = lines[line - 1].strip()
            is_one = len(cells) == 2 and typed == ", ".join(cells) and not _has_id(cells)
            if any(re.search(r"\w", cell) for cell in cells):
                rows.append(_Row(line, cells, typed if is_one else None))
            line = reader.line_num + 1
    except (csv.Error, ValueError):
        raise RosterError(on_line(line, Phrase("this cannot be read as CSV"))) from None
    return rows


def _has_id(cells: Sequence[str]) -> bool:
    return any(_ID_LIKE.fullmatch(cell) for cell in cells)


def _without_title(rows: list[_Row], problems: list[tuple[int, str]]) -> list[_Row]:
    """With no headings, only its colon tells a title from a name for certain."""
    if not rows or len(rows[0].cells) > 1:
        return rows
    first, rest = rows[0], rows[1:]
    if first.cells[0].endswith(":"):
        return rest
    if len(rest) > 1:
        apart = rest[0].line > first.line + 1 and rest[-1].line - rest[0].line == len(rest) - 1
        if apart or all(len(row.cells) > 1 for row in rest):
            cause = Phrase(
                "%(text)s may be a title or a name: remove it, or add the heading “name”",
                text=quoted(first.cells[0]),
            )
            problems.append((first.line, cause))
    return rows


def _with_team_column(rows: Sequence[_Row], columns: list[Column | None]) -> list[Column | None]:
    """ "Pareja" heads partners' names, or else labels that each come twice."""
    if ("name", 1) not in columns or ("team", 0) in columns:
        return columns
    index = columns.index(("name", 1))
    labels = Counter(name_key("".join(row.cells[index : index + 1])) for row in rows)
    if "" in labels or set(labels.values()) != {2}:
        return columns
    return [*columns[:index], ("team", 0), *columns[index + 1 :]]


def _headed(row: _Row, columns: Sequence[Column | None]) -> RosterEntry:
    cells = [row.as_one_name] if row.as_one_name and len(columns) == 1 else row.cells
    if len(cells) > len(columns):
        raise ArenaError(Phrase("there are more cells than headings: put the name in quotes"))
    found: dict[Column | None, list[str]] = defaultdict(list)
    for column, cell in zip(columns, cells, strict=False):
        found[column] += [cell] if cell else []
    people = []
    for member in (0, 1):
        first, surname, whole = (found[field, member] for field in ("first", "surname", "name"))
        # Beside a surname, "Nombre" is the first name.
        name = " ".join(whole if whole and first else [*first, *whole, *surname])
        if name or found["id", member] or member == 0:
            people.append(_listed(name, "".join(found["id", member])))
    team = "".join(found["team", 0])
    return RosterEntry(row.line, tuple(people), _cleaned(team) if team else None)


def _bare(row: _Row, rows: Sequence[_Row], pairs: Pairs) -> RosterEntry:
    """With no headings: names, each with an id after it or before it, or none."""
    cells = [_BULLET.sub("", cell) for cell in row.cells if cell]
    if row.as_one_name:
        if pairs != "never" or len(rows) == 1 or not all(each.as_one_name for each in rows):
            raise ArenaError(
                Phrase(
                    "%(text)s may be one person or two: add a row of headings, or put & in a pair",
                    text=quoted(row.as_one_name),
                )
            )
        cells = [_BULLET.sub("", row.as_one_name)]
    if pairs != "never" and len(cells) == 1:
        cells = _AND.split(cells[0])
    shape = "".join("i" if len(cells) > 1 and _has_id([cell]) else "n" for cell in cells)
    if shape not in ("n", "ni", "in", *(("nn", "nini", "inin") if pairs != "never" else ())):
        raise ArenaError(
            Phrase("it is not clear what each cell is: add a row of headings, such as “name, id”")
        )
    names = [cell for cell, kind in zip(cells, shape, strict=True) if kind == "n"]
    ids = [cell for cell, kind in zip(cells, shape, strict=True) if kind == "i"] or ["", ""]
    return RosterEntry(row.line, tuple(map(_listed, names, ids)))


def _listed(name: str, outside_id: str) -> Listed:
    if not name:
        raise ArenaError(Phrase("the name is missing"))
    name = _cleaned(name)
    if not any(character.isalpha() for character in name):
        raise ArenaError(Phrase("%(text)s is not a name", text=quoted(name)))
    # Both are how people stop a spreadsheet from dropping leading zeros.
    outside_id = re.sub(r"""^="(.*)"$|^'(.*)$""", r"\1\2", outside_id)
    if _ROUNDED.fullmatch(outside_id):
        raise ArenaError(
            Phrase(
                "the spreadsheet has rounded the id to %(id)s: format that column as text",
                id=quoted(outside_id),
            )
        )
    return Listed(name, _cleaned(outside_id) if outside_id else None)


def _cleaned(text: str) -> str:
    if text.count("\n") > 1 or re.search(r"[,;\t].*\n|\n.*[,;\t]", text):
        raise ArenaError(Phrase("a quotation mark is not closed"))
    if "\ufffd" in text:
        raise ArenaError(Phrase("%(text)s has lost a letter: retype it", text=quoted(text)))
    try:
        return clean_name(" ".join(re.sub("[\u200b\ufeff]", "", text).split()))
    except ArenaError:
        raise ArenaError(
            Phrase(
                "%(text)s is not plain text of up to %(limit)s characters",
                text=quoted(text),
                limit=MAX_NAME_LENGTH,
            )
        ) from None


def _duplicates(entries: Sequence[RosterEntry]) -> Iterator[tuple[int, str]]:
    """Two people may share a name only if both have ids."""
    ids: dict[str, int] = {}
    names: dict[str, tuple[int, Listed]] = {}
    for entry in entries:
        for person in entry.people:
            key, outside_id = name_key(person.name), person.outside_id
            repeated = None
            if key in names and not (outside_id and names[key][1].outside_id):
                repeated = person.name, names[key][0]
            elif outside_id and outside_id in ids:
                repeated = outside_id, ids[outside_id]
            if repeated:
                text, line = quoted(repeated[0]), repeated[1]
                yield entry.line, Phrase("%(text)s is also on line %(line)s", text=text, line=line)
            names.setdefault(key, (entry.line, person))
            ids.setdefault(outside_id or "", entry.line)


def _seated(
    entries: Sequence[RosterEntry], pairs: Pairs, problems: list[tuple[int, str]]
) -> list[RosterEntry]:
    """Rows of one team are joined, and each entry must have as many people as the league takes."""
    groups: dict[str | int, list[RosterEntry]] = defaultdict(list)
    for entry in entries:
        team = name_key(entry.team or "").rstrip(".,;:") if pairs != "never" else ""
        groups[team or entry.line].append(entry)
    seated = []
    for first, *others in groups.values():
        people = tuple(person for entry in (first, *others) for person in entry.people)
        cause = None
        if pairs == "never" and len(people) > 1:
            cause = Phrase("there is a partner, and this league is not played in pairs")
        elif len(people) > 2:
            cause = Phrase("the team %(team)s has more than two", team=quoted(first.team or ""))
        elif pairs == "always" and len(people) == 1:
            cause = Phrase("%(name)s has no partner", name=quoted(people[0].name))
        if cause:
            problems.append(((others or [first])[-1].line, cause))
        # A number only says who goes with whom.
        is_name = pairs != "never" and first.team and not first.team.isdigit()
        seated.append(RosterEntry(first.line, people, first.team if is_name else None))
    return seated
