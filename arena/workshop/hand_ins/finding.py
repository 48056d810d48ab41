"""Which entries of a folder are hand-ins, and whose: by an id or a whole name, never by guess."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct
from slugify import slugify

from arena.competition.names import MAX_NAME_LENGTH, name_key
from arena.competition.stages.stage import MAX_ENTRANTS
from arena.errors import ArenaError, quoted
from arena.protocol.messages import printable
from arena.seats.programs.recipes import PYTHON_FILE, RECIPE_FILE
from arena.workshop.hand_ins.unpacking import ARCHIVE, LITTER

_MOODLE = re.compile(
    r"(?P<name>.+?)_(?P<number>\d+)_assignsubmission_(?P<kind>[a-z]+)_?(?P<file>.*)"
)
_PAPERWORK = re.compile(r"\.(csv|tsv|xlsx|ods|toml|txt|md|jsonl?|log)$", re.IGNORECASE)
_STORE_FILE = "arena.sqlite3"
LOGS_SUFFIX = "-logs"


class Student(Struct, frozen=True):
    name: str
    id: str | None = None
    usernames: tuple[str, ...] = ()
    is_doubtful: bool = False
    """Its row may be a title or a total, and counts only if a hand-in matches it."""


class Found(Struct):
    label: str
    """Its name in the folder."""
    files: dict[str, Path]
    """By the name that each is to have; the empty name is for a whole folder."""
    names: list[str]
    """What the label may call its author, the whole of it first."""


class HandIn(Struct):
    """A student, and what they handed in. With a `problem` it does not play."""

    name: str
    """Unlike any other's."""
    student: Student
    found: Found | None = None
    problem: str = ""
    sha256: str = ""
    is_unclear: bool = False
    """Whether what is theirs cannot be told."""

    @property
    def label(self) -> str:
        return self.found.label if self.found else ""


def found_at(path: Path) -> Found:
    name = path.resolve().name
    stem = name if path.is_dir() else ARCHIVE.sub("", name) if ARCHIVE.search(name) else path.stem
    moodle = _MOODLE.fullmatch(name)
    files = {"" if path.is_dir() else (moodle and moodle["file"]) or name: path}
    return Found(printable(name, 200), files, [moodle["name"] if moodle else stem])


def found_in(folder: Path, unseen: Sequence[Path] = ()) -> list[Found]:
    entries = list(_entries(folder, [path.resolve() for path in unseen]))
    if len(entries) > 4 * MAX_ENTRANTS:
        raise ArenaError(f"{folder}: there are more than {4 * MAX_ENTRANTS:,} things in it")
    folders = [path for path in entries if path.is_dir() and not _MOODLE.fullmatch(path.name)]
    clones = [path for path in folders if (path / ".git").exists()] or folders
    found: dict[str, Found] = {}
    for path in entries:
        each, moodle = found_at(path), _MOODLE.fullmatch(path.name)
        if path.is_symlink():
            each = Found(printable(path.name, 200), {}, [path.name, path.stem])
        elif path in clones:
            each.names += _usernames(path.name, [clone.name for clone in clones])
        if moodle is None:
            found[path.name] = each
        elif moodle["kind"] == "file":
            # Moodle can also give a student's files with no folder round them. Its number is its
            # own, and may by chance be another student's id.
            found.setdefault(f"/{moodle['number']}", each).files.update(each.files)
    return list(found.values())


def holds_hand_ins(folder: Path) -> bool:
    """Rather than being one bot, or a folder round one."""
    entries = list(_entries(folder, []))
    if is_from_moodle(folder):
        return False
    if any(_MOODLE.fullmatch(path.name) for path in entries):
        return True
    if is_bot(folder):
        return False
    bots = [p for p in entries if p.is_dir() or p.suffix == ".py" or ARCHIVE.search(p.name)]
    return len(bots) > 1 or any(ARCHIVE.search(path.name) for path in bots)


def is_one_students(folder: Path) -> bool:
    return is_bot(folder) or is_from_moodle(folder)


def is_from_moodle(path: Path) -> bool:
    return bool(_MOODLE.fullmatch(path.resolve().name))


def is_paperwork(path: Path) -> bool:
    return path.is_file() and bool(_PAPERWORK.search(path.name)) and not is_from_moodle(path)


def is_bot(folder: Path) -> bool:
    return (folder / RECIPE_FILE).is_file() or (folder / PYTHON_FILE).is_file()


def _entries(folder: Path, unseen: Sequence[Path]) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or LITTER.fullmatch(path.name) or path.resolve() in unseen:
            continue
        if path.is_dir():
            is_ours = (path / _STORE_FILE).exists() or path.name.endswith(LOGS_SUFFIX)
            if is_bot(path) or not is_ours:
                yield path
        elif not is_paperwork(path):
            yield path


def _usernames(name: str, clones: Sequence[str]) -> list[str]:
    """In `assignment-username` both may have hyphens, but all clones share the first."""
    cuts = (place + 1 for place, letter in enumerate(name) if letter == "-")
    return [name[cut:] for cut in cuts if all(clone.startswith(name[:cut]) for clone in clones)]


def without_roster(found: Sequence[Found]) -> list[HandIn]:
    students = [Student(printable(each.names[0], MAX_NAME_LENGTH) or "?") for each in found]
    return [HandIn(*each) for each in zip(_told_apart(students), students, found, strict=True)]


def matched(found: Sequence[Found], roster: Sequence[Student]) -> tuple[list[HandIn], list[str]]:
    """One for every student, and a sentence about each entry that is nobody's for sure."""
    by_id, by_name, by_words = (defaultdict[str, set[int]](set) for _ in range(3))
    for number, student in enumerate(roster):
        for text in filter(None, (student.id, *student.usernames)):
            by_id[text.casefold()].add(number)
        by_name[name_key(student.name)].add(number)
        for text in (student.name, f"{student.id or ''} {student.name}"):
            by_words[_words_of(text)].add(number)
    by_words.pop("", None)

    def named(text: str) -> set[int]:
        return by_id[text.casefold()] or by_name[name_key(text)] or by_words[_words_of(text)]

    own: dict[int, list[Found]] = defaultdict(list)
    doubts: dict[int, str] = {}
    remarks, strays = [], []
    for each in found:
        whole, *parts = map(named, each.names)
        owners = sorted(whole or set().union(*parts))
        label = quoted(each.label, 120)
        if len(owners) == 1:
            own[owners[0]].append(each)
        elif owners:
            people = " or ".join(_in_full(roster[number]) for number in owners)
            remarks.append(f"{label} may be of {people}: rename it to its author's id")
            doubts |= dict.fromkeys(owners, remarks[-1])
        else:
            strays.append(label)
            remarks.append(f"{label} matches nobody on the roster: rename it to its author's id")
    hand_ins, nothing = [], "nothing handed in"
    if strays:
        nothing += f", unless it is one that matches nobody: {', '.join(strays[:3])}"
        nothing += " and more" if strays[3:] else ""
    for number, (name, student) in enumerate(zip(_told_apart(roster), roster, strict=True)):
        if len(own[number]) == 1:
            hand_ins.append(HandIn(name, student, own[number][0]))
        elif own[number]:
            labels = " and ".join(quoted(each.label, 120) for each in own[number])
            hand_ins.append(
                HandIn(name, student, None, f"{labels} are theirs: keep one", is_unclear=True)
            )
        elif student.is_doubtful and number not in doubts:
            remarks.append(f"the roster's {quoted(student.name)} is left out: it may be a title")
        else:
            hand_ins.append(
                HandIn(
                    name, student, None, doubts.get(number, nothing), is_unclear=number in doubts
                )
            )
    return hand_ins, remarks


def _words_of(name: str) -> str:
    """The same for `Pérez, Ana` and `ana_perez`."""
    return " ".join(sorted(slugify(name).split("-")))


def _in_full(student: Student) -> str:
    return f"{student.name} ({student.id})" if student.id else student.name


def _told_apart(students: Sequence[Student]) -> list[str]:
    """Namesakes are numbered by id, since a name may be published and an id may not."""
    names, taken = [student.name for student in students], Counter[str]()
    for number in sorted(range(len(students)), key=lambda number: students[number].id or ""):
        first = name_key(names[number])
        while taken[name_key(names[number])]:
            taken[first] += 1
            names[number] = f"{students[number].name[: MAX_NAME_LENGTH - 7]} ({taken[first]})"
        taken[name_key(names[number])] += 1
    return names
