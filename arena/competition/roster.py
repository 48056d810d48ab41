"""Who is on a roster, as a spreadsheet saves it or as somebody types it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import mode
from typing import Literal

from msgspec import Struct

from arena.competition.names import MAX_NAME_LENGTH, clean_name, name_key
from arena.competition.roster_columns import NAMING, SEATS, Column, columns_of
from arena.competition.roster_rows import Cells, on_line, rows_of
from arena.errors import ArenaError, Phrase, quoted

Pairs = Literal["never", "always", "allowed"]
"""Whether an entry has partners. With `allowed` it has all of them or none."""

_BULLET = re.compile(r"^(?:\d{1,3}[.)]|[-*•])\s+")
_AND = re.compile(r"&|\s[/+]\s")
_AND_IN_WORDS = re.compile(r"\s(?:y|e|and)\s")
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d+", re.IGNORECASE)
_NUMBER = re.compile(r"#?[\d.,]+(E\+\d+)?")
_TITLE_OR_TOTAL = re.compile(r"(total(es)?|count)\b|#\D|.*:$", re.IGNORECASE)


class Listed(Struct, frozen=True):
    name: str
    outside_id: str | None = None


class RosterEntry(Struct, frozen=True):
    line: int
    people: tuple[Listed, ...]
    team: str | None = None


class Choices(Struct, frozen=True):
    """What the organiser has said of a roster. All else is read from it."""

    columns: Sequence[Column] | None = None
    ticks: Mapping[int, bool] = {}
    """By line, whether to invite that row."""


class Row(Struct):
    line: int
    cells: list[str]
    is_ticked: bool = False
    is_heading: bool = False
    """Also a title above the headings."""
    doubt: str | None = None
    """Why it may be nobody, and so is not ticked unless the organiser says."""
    problem: str | None = None
    """Why it cannot be invited."""
    people: tuple[Listed, ...] = ()
    team: str | None = None


class Roster(Struct, frozen=True):
    headings: list[str]
    columns: list[Column]
    rows: list[Row]
    entries: list[RosterEntry]
    problem: str | None
    """What is wrong with the columns."""

    def problems(self) -> list[str]:
        """All that stops the ticked rows being invited."""
        if self.problem:
            return [self.problem]
        found = [on_line(r.line, r.problem) for r in self.rows if r.is_ticked and r.problem]
        return [*found] if found or self.entries else [Phrase("the roster has no names")]


def read_roster(
    text: str, pairs: Pairs, choices: Choices, entered: Sequence[Listed] = (), size: int = 2
) -> Roster:
    """What each row means. Only the limits raise an error.

    `entered` are in the league already. `size` is 3 if partners make a trio.
    """
    table, headings = rows_of(text)
    if size == 3 and (not headings or len(headings.cells) == 1):
        table = [*map(_as_trio, table)]
    body = [row for row in table if not headings or row.line > headings.line]
    body = [row for row in body if not headings or row.cells != headings.cells]
    has_one_column = len(headings.cells) == 1 if headings else pairs == "never"
    rows = {each.line: Row(each.line, _cells(each, has_one_column)) for each in table}
    listed = [rows[each.line] for each in body]
    if choices.columns is not None:
        columns = list(choices.columns)
    else:
        columns = (
            _by_headings(headings, listed, size)
            if headings
            else _by_content(body, listed, 1 if pairs == "never" else size)
        )
    columns += ["ignore"] * (max(len(row.cells) for row in rows.values()) - len(columns))
    titles = headings.cells if headings else []
    problem = _check_columns(columns, titles)
    doubts = dict(_doubts(body, listed, columns, headings))
    in_body, already = {row.line for row in listed}, _Register(entered)
    for row in rows.values():
        row.is_heading, row.doubt = row.line not in in_body, doubts.get(row.line)
        if not problem:
            _read_row(row, columns, pairs, len(titles))
        if repeat := next(filter(None, map(already.repeat, row.people)), None):
            row.doubt = row.problem = repeat
        row.is_ticked = choices.ticks.get(row.line, not (row.is_heading or row.doubt))
    ticked = [row for row in rows.values() if row.is_ticked]
    register = _Register(())
    for row in ticked:
        for person in row.people:
            row.problem = row.problem or register.repeat(person)
            register.add(person, row.line)
    return Roster(titles, columns, list(rows.values()), _seated(ticked, pairs, size), problem)


def already_in(entries: Sequence[RosterEntry], entered: Sequence[Listed]) -> list[Phrase]:
    register = _Register(entered)
    repeats = ((entry.line, register.repeat(one)) for entry in entries for one in entry.people)
    return [on_line(line, repeat) for line, repeat in repeats if repeat]


class _Register:
    """Two people may share a name only if both have ids. Line 0 is the league itself."""

    def __init__(self, entered: Sequence[Listed]) -> None:
        self._ids: dict[str | None, int] = {}
        self._names: dict[str, tuple[int, Listed]] = {}
        for person in entered:
            self.add(person, 0)

    def add(self, person: Listed, line: int) -> None:
        self._names.setdefault(name_key(person.name), (line, person))
        self._ids.setdefault(person.outside_id, line)

    def repeat(self, person: Listed) -> Phrase | None:
        namesake = self._names.get(name_key(person.name))
        if namesake and not (person.outside_id and namesake[1].outside_id):
            text, line = quoted(person.name), namesake[0]
        elif person.outside_id and person.outside_id in self._ids:
            text, line = quoted(person.outside_id), self._ids[person.outside_id]
        else:
            return None
        if line:
            return Phrase("%(text)s is also on line %(line)s", text=text, line=line)
        return Phrase("%(name)s is already in this league", name=text)


def _kinds(cells: Sequence[str]) -> str:
    """For each cell, `n` if it could be a name, `i` if an id, a number or a date, or else `-`."""

    def kind(cell: str) -> str:
        is_code = not any(map(str.isalpha, cell)) or (" " not in cell and re.search(r"[\d@]", cell))
        return "-" if not cell else "i" if is_code else "n"

    return "".join(map(kind, cells))


def _usual_kinds(rows: Sequence[Row]) -> str:
    """A tie goes to the later rows, since titles come first."""
    return mode(_kinds(row.cells) for row in reversed(rows))


def _is_comma_name(row: Cells) -> bool:
    return row.as_one_name is not None and _kinds(row.cells) == "nn"


def _as_trio(row: Cells) -> Cells:
    """ "Ana, Bruno y Carla" is one cell, whatever its comma seemed to say."""
    if not _is_comma_name(row) or not _AND.search(rest := _AND_IN_WORDS.sub(" & ", row.cells[1])):
        return row
    return Cells(row.line, [f"{row.cells[0]} & {rest}"], None)


def _cells(row: Cells, has_one_column: bool) -> list[str]:
    return [", ".join(row.cells)] if has_one_column and _is_comma_name(row) else row.cells


def _by_headings(headings: Cells, rows: Sequence[Row], size: int) -> list[Column]:
    """ "Pareja" heads partners' names, unless another column does or its labels each come twice."""
    columns = columns_of(headings.cells, size)
    for index, heading in enumerate(headings.cells):
        if columns[index] != "partner" or "pareja" not in heading.lower() or "team" in columns:
            continue
        labels = Counter(name_key("".join(row.cells[index : index + 1])) for row in rows)
        if columns.count("partner") > 1 or ("" not in labels and set(labels.values()) == {size}):
            columns[index] = "team"
    return columns


def _by_content(body: Sequence[Cells], rows: Sequence[Row], most: int) -> list[Column]:
    """Up to `most` columns of names, and ids if there is just one column for each."""
    kinds = _usual_kinds(rows)
    names = kinds.count("n")
    if names > (1 if any(map(_is_comma_name, body)) else most):
        return []
    if len(kinds) == 1:
        return ["name"]
    meanings: dict[str, list[Column]] = {"n": ["name", "partner", "third"]}
    if kinds.count("i") == names:
        meanings["i"] = ["id", "partner_id", "third_id"]
    return [meanings[kind].pop(0) if kind in meanings else "ignore" for kind in kinds]


def _check_columns(columns: Sequence[Column], headings: Sequence[str]) -> Phrase | None:
    if not NAMING & set(columns):
        return Phrase("it is not clear which column holds the names: choose the columns")
    for index, column in enumerate(columns):
        if column != "ignore" and not column.endswith("surname") and column in columns[:index]:
            one, other = (
                quoted(headings[place]) if place < len(headings) else place + 1
                for place in (columns.index(column), index)
            )
            return Phrase(
                "the columns %(one)s and %(other)s mean the same: choose one", one=one, other=other
            )
    return None


def _doubts(
    body: Sequence[Cells], rows: Sequence[Row], columns: Sequence[Column], headings: Cells | None
) -> Iterator[tuple[int, Phrase]]:
    """The rows that are unlike the rest."""
    filled = Counter(index for row in rows for index, cell in enumerate(row.cells) if cell)
    usual = {index for index, count in filled.items() if count >= max(len(rows) - 1, 1)}
    if "id" in columns and filled[columns.index("id")] * 2 >= len(rows):
        usual.add(columns.index("id"))
    commas = sum(map(_is_comma_name, body))
    shape = _usual_kinds(rows) if rows else ""
    stands_apart = len(rows) > 2 and rows[1].line - rows[0].line > rows[2].line - rows[1].line
    for typed, row in zip(body, rows, strict=True):
        first = next(filter(None, row.cells))
        lacks = usual - {index for index, cell in enumerate(row.cells) if cell}
        is_odd = _kinds(row.cells) != shape
        if _TITLE_OR_TOTAL.match(first) or (
            not headings and row is rows[0] and (is_odd or stands_apart)
        ):
            yield row.line, Phrase("%(text)s may be a title or a total", text=quoted(first))
        elif len(lacks) > 1 or any(columns[index] == "id" for index in lacks):
            yield row.line, Phrase("%(text)s lacks cells that the others have", text=quoted(first))
        elif (
            not headings
            and len(shape) == 1
            and (len(row.cells) > 1 or (_is_comma_name(typed) and commas < len(rows)))
        ):
            yield (
                row.line,
                Phrase("%(text)s may be one person or two", text=quoted(", ".join(row.cells))),
            )


def _read_row(row: Row, columns: Sequence[Column], pairs: Pairs, headings: int) -> None:
    found: dict[Column, list[str]] = defaultdict(list)
    for column, cell in zip(columns, row.cells, strict=False):
        found[column] += [cell] if cell else []
    seats: list[tuple[str, str]] = []
    for seat in SEATS:
        first, whole, surname, outside_id = (found[column] for column in seat)
        # Beside a surname, "Nombre" is the first name.
        name = " ".join(whole if whole and first else [*first, *whole, *surname])
        if name or outside_id or not seats:
            seats.append((_BULLET.sub("", name), "".join(outside_id)))
    if pairs != "never" and set(columns) <= {"name", "ignore", "team"}:
        names = _AND.split(seats[0][0])
        # Where one may enter alone, or by team, "Ortega y Gasset" is somebody.
        if len(names) == 1 and pairs == "always" and "team" not in columns:
            names = _AND_IN_WORDS.split(names[0])
        seats = [(name.strip(), "") for name in names[:4]]
    try:
        if 0 < headings < len(row.cells):
            raise ArenaError(Phrase("there are more cells than headings: put the name in quotes"))
        row.people = tuple(_listed(*seat) for seat in seats)
        row.team = _cleaned(found["team"][0]) if found["team"] else None
    except ArenaError as error:
        row.problem = error.args[0]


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


def _seated(rows: Sequence[Row], pairs: Pairs, size: int) -> list[RosterEntry]:
    """Rows of one team are joined, and each entry must have as many people as the league takes."""
    groups: dict[str | int, list[Row]] = defaultdict(list)
    for row in rows:
        key = name_key(row.team or "").rstrip(".,;:") if pairs != "never" else ""
        if row.people:
            groups[key or row.line].append(row)
    seated = []
    for group in groups.values():
        first, last = group[0], group[-1]
        people = tuple(person for row in group for person in row.people)
        cause, team = None, quoted(first.team or " & ".join(person.name for person in people))
        if pairs == "never" and len(people) > 1:
            cause = Phrase("there is a partner, and this league is not played in pairs")
        elif size == 3 and len(people) != 3 and (len(people) > 1 or pairs == "always"):
            cause = Phrase(
                "a trio has three players, and %(team)s has %(count)s", team=team, count=len(people)
            )
        elif len(people) > size:
            cause = Phrase("the team %(team)s has more than two", team=team)
        elif pairs == "always" and len(people) == 1:
            cause = Phrase("%(name)s has no partner", name=quoted(people[0].name))
        last.problem = last.problem or cause
        # A number only says who goes with whom.
        is_name = pairs != "never" and first.team and not _NUMBER.fullmatch(first.team)
        seated.append(RosterEntry(first.line, people, first.team if is_name else None))
    return seated
