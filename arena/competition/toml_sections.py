"""Typed values from a TOML file, with errors that name the line."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, time
from difflib import get_close_matches
from typing import TypeVar

from msgspec import Struct

from arena.errors import ArenaError

_Path = tuple[str | int, ...]
T = TypeVar("T")

_HEADER = re.compile(r"""\s*(\[\[?)\s*["']?([\w-]+)["']?\s*\]""")
_KEY = re.compile(r"""\s*["']?([\w -]+?)["']?\s*[=.]""")
_POSITION = re.compile(r"(.*) \(at (?:line (\d+), column \d+|end of document)\)", re.DOTALL)
_BARE_VALUE = re.compile(r"""[^=]+=\s*[^\s"'\[{]""")
_UNSEEN = re.compile(r"[^\S \t]|[\u200b\u2060\ufeff]")
_MAX_QUOTED = 60


class Section(Struct, frozen=True):
    """One table of a file: the top level, a `[table]` or one of `[[several]]`."""

    values: dict[str, object]
    source: str
    lines: dict[_Path, int]
    path: _Path = ()
    label: str = ""

    def error(self, key: str | None, cause: str) -> ArenaError:
        """An error placed at a key's line, or else at this section's."""
        line = self.lines.get((*self.path, key or "")) or self.lines.get(self.path)
        place = [self.source, f"line {line}" if line else "", self.label]
        return ArenaError(f"{', '.join(filter(None, place))}: {cause}")

    @contextmanager
    def placing(self, key: str | None) -> Iterator[None]:
        """Gives a place to the errors of checks that know nothing of files."""
        try:
            yield
        except ArenaError as error:
            raise self.error(key, str(error)) from None

    def allow_only(self, keys: Sequence[str], *, top_keys: Sequence[str] = ()) -> None:
        for key in self.values:
            if key in keys:
                continue
            if key in top_keys:
                advice = "it belongs at the top of the file, above the first [section]"
            elif near := nearest(key, keys):
                advice = f"did you mean {near!r}?"
            else:
                advice = f"the keys here are {', '.join(keys)}"
            raise self.error(key, f"unknown key {describe(key)}; {advice}")

    def required(self, key: str) -> object:
        if key not in self.values:
            raise self.error(None, f"missing key {key!r}")
        return self.values[key]

    def text(self, key: str) -> str:
        value = self.required(key)
        if not isinstance(value, str):
            raise self.error(key, f"{key} must be text in quotes, not {describe(value)}")
        if not value.strip():
            raise self.error(key, f"{key} is empty")
        if "\0" in value:
            raise self.error(key, f"{key} holds a control character (U+0000)")
        return value.strip()

    def number(
        self, key: str, *, default: float, low: float, high: float, whole: bool = False
    ) -> float:
        value = self.values.get(key, default)
        if (
            isinstance(value, int | float)
            and not isinstance(value, bool)
            and low <= value <= high
            and (not whole or value == int(value))
        ):
            return float(value)
        wanted = f"{'a whole number' if whole else 'a number'} from {low:,} to {high:,}"
        advice = " (numbers take no quotes)" if isinstance(value, str) else ""
        raise self.error(key, f"{key} must be {wanted}, not {describe(value)}{advice}")

    def optional_text(self, key: str) -> str | None:
        return self.text(key) if key in self.values else None

    def choice(self, key: str, choices: Sequence[T], default: T) -> T:
        value = self.values.get(key, default)
        for choice in choices:
            if isinstance(value, str) and value.strip().lower() == choice:
                return choice
        wanted = ", ".join(f'"{choice}"' for choice in choices)
        raise self.error(key, f"{key} must be one of {wanted}, not {describe(value)}")

    def flag(self, key: str, default: bool) -> bool:
        value = self.values.get(key, default)
        if not isinstance(value, bool):
            raise self.error(key, f"{key} must be true or false, not {describe(value)}")
        return value

    def section(self, key: str) -> "Section | None":
        value = self.values.get(key)
        if value is None:
            return None
        if not isinstance(value, dict):
            raise self.error(key, f"{key} must be one [{key}] section, not {describe(value)}")
        return Section(value, self.source, self.lines, (*self.path, key), f"[{key}]")

    def sections(self, key: str, *, each: str) -> list["Section"]:
        value = self.values.get(key, [])
        if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
            raise self.error(key, f"each {each} must be an [[{key}]] section, in double brackets")
        return [
            Section(item, self.source, self.lines, (*self.path, key, index), f"{each} {index + 1}")
            for index, item in enumerate(value)
        ]


def parse_toml(text: str, source: str) -> Section:
    """The top level of a file; `source` names it in errors."""
    if not text.strip():
        raise ArenaError(f"{source}: the file is empty")
    lines = text.split("\n")
    try:
        values = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise _syntax_error(str(error), lines, source) from None
    except (ValueError, RecursionError):
        raise ArenaError(f"{source}: not valid TOML: a value is too long or too deep") from None
    return Section(values, source, _key_lines(lines))


def nearest(word: str, choices: Iterable[str]) -> str | None:
    """The choice that a mistyped or shortened word probably meant."""
    by_folded = {choice.casefold(): choice for choice in choices}
    word = word.casefold()
    containing = [choice for choice in by_folded if word in re.split("[_/]", choice)]
    near = containing or get_close_matches(word, by_folded, n=1)
    return by_folded[near[0]] if near else None


def describe(value: object) -> str:
    """A value as an error shows it: short, and on one line."""
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "a table"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, int) and abs(value) >= 10**_MAX_QUOTED:
        return "a huge number"
    if isinstance(value, str) and len(value) > _MAX_QUOTED:
        return repr(value[:_MAX_QUOTED] + "…")
    return repr(value)


def _syntax_error(message: str, lines: list[str], source: str) -> ArenaError:
    found = _POSITION.fullmatch(message)
    cause = found[1] if found else message
    number = int(found[2]) if found and found[2] else len(lines)
    line = lines[number - 1].strip(" \t\r")
    if unseen := _UNSEEN.search(line):
        cause = f"retype the special space or invisible character U+{ord(unseen[0]):04X}"
    elif line.startswith("```"):
        cause = "remove the Markdown fence lines around the text"
    elif re.search("=\\s*[“”‘’„«]", line):
        cause = 'use straight quotes ("), not curly ones'
    elif "\\" in line:
        cause += "; put a path with backslashes in 'single quotes'"
    elif cause.startswith("Cannot overwrite"):
        cause = "this key is given twice"
    elif _BARE_VALUE.match(line):
        cause += "; write text in quotes, numbers as 1000 or 2.5, times as 2027-03-20T20:00:00"
    shown = f" in {describe(line)}" if line else ""
    return ArenaError(
        f"{source}, line {number}: not valid TOML{shown}: {cause[:1].lower()}{cause[1:]}"
    )


def _key_lines(lines: list[str]) -> dict[_Path, int]:
    """Where keys and headers stand, which `tomllib` does not tell. Inline tables are left out."""
    found: dict[_Path, int] = {}
    counts: dict[str, int] = {}
    section: _Path = ()
    for number, line in enumerate(lines, start=1):
        if header := _HEADER.match(line):
            name = header[2]
            found.setdefault((name,), number)
            counts[name] = counts.get(name, 0) + 1
            section = (name, counts[name] - 1) if header[1] == "[[" else (name,)
            found.setdefault(section, number)
        elif key := _KEY.match(line):
            found.setdefault((*section, key[1]), number)
    return found
