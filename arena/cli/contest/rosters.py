"""A roster in a file, read as the site reads one."""

import re
from pathlib import Path

from arena.cli import output
from arena.competition.roster import Choices, read_roster
from arena.competition.roster_rows import MAX_BYTES
from arena.errors import ArenaError
from arena.leagues.entrants import workbooks
from arena.textfiles import read_text
from arena.workshop.hand_ins.finding import Found, HandIn, Student, matched, without_roster
from arena.workshop.lineup import placed

_USERNAME = re.compile(r"github([ _-]?(username|user|login))?|username|usuario", re.IGNORECASE)


def roster_in(folder: Path) -> Path | None:
    """A site's download brings its own."""
    return file if (file := folder / "roster.csv").is_file() else None


def whose(found: list[Found], roster: Path | None) -> list[HandIn]:
    if roster is None:
        return without_roster(found)
    hand_ins, remarks = matched(found, students_in(roster))
    for remark in remarks:
        output.warn(remark)
    return hand_ins


def students_in(file: Path) -> list[Student]:
    text = _text_of(file)
    with placed(str(file)):
        roster = read_roster(text, "never", Choices())
        if roster.problem:
            raise ArenaError(f"{roster.problem}, by heading one Name and one ID")
        if problems := roster.problems():
            raise ArenaError("; ".join(problems[:5]))
    columns = [place for place, title in enumerate(roster.headings) if _USERNAME.fullmatch(title)]
    students = []
    for row in roster.rows:
        usernames = tuple(cell for place, cell in enumerate(row.cells) if place in columns)
        if row.people and not row.is_heading:
            person = row.people[0]
            students.append(Student(person.name, person.outside_id, usernames, not row.is_ticked))
        elif not row.is_heading:
            output.warn(f"{file}: line {row.line} is left out: {row.problem}")
    return students


def _text_of(file: Path) -> str:
    if file.is_file() and file.stat().st_size <= workbooks.MAX_WORKBOOK_BYTES:
        data = file.read_bytes()
        if workbooks.is_workbook(data):
            with placed(str(file)):
                return workbooks.first_sheet(data)
    return read_text(file, MAX_BYTES)
