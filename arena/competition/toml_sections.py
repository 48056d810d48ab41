"""Typed values from a TOML file, with errors that name the line."""

import re
import tomllib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, time
from difflib import get_close_matches
from functools import reduce
from typing import TypeVar

from msgspec import Struct

from arena.errors import ArenaError, Phrase

MAX_FILE_BYTES = 512 * 1024
MAX_TEXT_LENGTH = 1000
MAX_KEY_PARTS = 16

_Path = tuple[str | int, ...]
T = TypeVar("T")

_HEADER = re.compile(r"""\s*(\[\[?)\s*["']?([\w-]+)["']?\s*\]""")
_KEY = re.compile(r"""\s*+["']?([\w -]++)["']?\s*+[=.]""")
# `tomllib` takes time and memory by the square of a dotted key's parts.
_LONG_KEY = re.compile(
    r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+)"""
    f"{{{MAX_KEY_PARTS}}}",
    re.ASCII,
)
_POSITION = re.compile(r"\(at line (\d+), column (\d+)\)$")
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
        return placed(cause, self.source, _line(line) if line else "", self.label)

    @contextmanager
    def placing(self, key: str | None) -> Iterator[None]:
        """Gives a place to the errors of checks that know nothing of files."""
        try:
            yield
        except ArenaError as error:
            raise self.error(key, error.args[0]) from None

    def allow_only(self, keys: Sequence[str], *, top_keys: Sequence[str] = ()) -> None:
        for key in self.values:
            if key in keys:
                continue
            if key in top_keys:
                advice = Phrase("it belongs at the top of the file, above the first [section]")
            elif near := nearest(key, keys):
                advice = Phrase("did you mean %(near)s?", near=repr(near))
            else:
                advice = Phrase("the keys here are %(keys)s", keys=", ".join(keys))
            cause = Phrase("unknown key %(key)s; %(advice)s", key=describe(key), advice=advice)
            raise self.error(key, cause)

    def required(self, key: str) -> object:
        if key not in self.values:
            raise self.error(None, Phrase("missing key %(key)s", key=repr(key)))
        return self.values[key]

    def wrong(self, key: str, wanted: Phrase) -> ArenaError:
        value = describe(self.values[key])
        cause = Phrase(
            "%(key)s must be %(wanted)s, not %(value)s", key=key, wanted=wanted, value=value
        )
        return self.error(key, cause)

    def text(self, key: str) -> str:
        value = self.required(key)
        if not isinstance(value, str):
            raise self.wrong(key, Phrase("text in quotes"))
        if len(value) > MAX_TEXT_LENGTH:
            raise self.wrong(
                key, Phrase("text of up to %(limit)s characters", limit=MAX_TEXT_LENGTH)
            )
        if not value.strip():
            raise self.error(key, Phrase("%(key)s is empty", key=key))
        if "\0" in value:
            raise self.error(key, Phrase("%(key)s holds a control character (U+0000)", key=key))
        return value.strip()

    def number(self, key: str, default: float, kind: type[float], low: float, high: float) -> float:
        value = self.values.get(key, default)
        if (
            isinstance(value, int | float)
            and not isinstance(value, bool)
            and low <= value <= high
            and value == kind(value)
        ):
            return kind(value)
        wanted = Phrase("a number from %(low)s to %(high)s", low=low, high=high)
        if kind is int:
            wanted = Phrase("a whole number from %(low)s to %(high)s", low=low, high=high)
        if isinstance(value, str):
            wanted = Phrase("%(wanted)s (numbers take no quotes)", wanted=wanted)
        raise self.wrong(key, wanted)

    def optional_text(self, key: str) -> str | None:
        return self.text(key) if key in self.values else None

    def choice(self, key: str, choices: Sequence[T], default: T) -> T:
        value = self.values.get(key, default)
        for choice in choices:
            if isinstance(value, str) and value.strip().lower() == choice:
                return choice
        listed = ", ".join(f'"{choice}"' for choice in choices)
        raise self.wrong(key, Phrase("one of %(choices)s", choices=listed))

    def flag(self, key: str, default: bool) -> bool:
        value = self.values.get(key, default)
        if not isinstance(value, bool):
            raise self.wrong(key, Phrase("true or false"))
        return value

    def section(self, key: str) -> "Section | None":
        value = self.values.get(key)
        if value is None:
            return None
        if not isinstance(value, dict):
            raise self.wrong(key, Phrase("one [%(key)s] section", key=key))
        return Section(value, self.source, self.lines, (*self.path, key), f"[{key}]")

    def sections(self, key: str, label: Callable[[int], str]) -> list["Section"]:
        """`label` names one by its number, from 1."""
        value = self.values.get(key, [])
        if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
            cause = Phrase("each must be an [[%(key)s]] section, in double brackets", key=key)
            raise self.error(key, cause)
        return [
            Section(item, self.source, self.lines, (*self.path, key, index), label(index + 1))
            for index, item in enumerate(value)
        ]


def parse_toml(text: str, source: str) -> Section:
    """The top level of a file; `source` names it in errors."""
    if len(text) > MAX_FILE_BYTES:
        limit = MAX_FILE_BYTES // 1024
        raise placed(Phrase("the file is over the limit of %(limit)s KiB", limit=limit), source)
    if not text.strip():
        raise placed(Phrase("the file is empty"), source)
    if long_key := _LONG_KEY.search(text):
        cause = Phrase("a key has up to %(limit)s dotted parts", limit=MAX_KEY_PARTS)
        raise placed(cause, source, _line(text.count("\n", 0, long_key.start()) + 1))
    lines = text.split("\n")
    try:
        values = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise _syntax_error(str(error), lines, source) from None
    except (ValueError, RecursionError):
        raise placed(Phrase("not valid TOML: a value is too long or too deep"), source) from None
    return Section(values, source, _key_lines(lines))


def placed(cause: str, *places: str) -> ArenaError:
    """`cup.toml, line 3, entrant 2: cause`. Empty places are left out."""
    if not any(places):
        return ArenaError(cause)
    place = reduce(
        lambda outer, inner: Phrase("%(outer)s, %(inner)s", outer=outer, inner=inner),
        filter(None, places),
    )
    return ArenaError(Phrase("%(place)s: %(cause)s", place=place, cause=cause))


def _line(number: int) -> Phrase:
    return Phrase("line %(line)s", line=number)


def nearest(word: str, choices: Iterable[str]) -> str | None:
    """The choice that a mistyped or shortened word probably meant."""
    by_folded = {choice.casefold(): choice for choice in choices}
    word = word[:_MAX_QUOTED].casefold()
    containing = [choice for choice in by_folded if word in re.split("[_/]", choice)]
    slips = get_close_matches(word, by_folded, n=1, cutoff=0.9)
    near = slips or containing or get_close_matches(word, by_folded, n=1)
    return by_folded[near[0]] if near else None


def describe(value: object) -> str:
    """A value as an error shows it: short, and on one line."""
    if isinstance(value, list | dict):
        return Phrase("a list") if isinstance(value, list) else Phrase("a [section]")
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, int) and abs(value) >= 10**_MAX_QUOTED:
        return Phrase("a huge number")
    if isinstance(value, str) and len(value) > _MAX_QUOTED:
        return repr(value[:_MAX_QUOTED] + "…")
    return repr(value)


def _syntax_error(message: str, lines: list[str], source: str) -> ArenaError:
    """In our own words, since those of `tomllib` cannot be translated."""
    found = _POSITION.search(message)
    number, column = (int(found[1]), int(found[2])) if found else (len(lines), len(lines[-1]) + 1)
    line = lines[number - 1].strip(" \t\r")
    if unseen := _UNSEEN.search(line):
        code = f"U+{ord(unseen[0]):04X}"
        advice = Phrase("retype the special space or invisible character %(code)s", code=code)
    elif line.startswith("```"):
        advice = Phrase("remove the Markdown fence lines around the text")
    elif re.search("=\\s*[“”‘’„«]", line):
        advice = Phrase('use straight quotes ("), not curly ones')
    elif "\\" in line:
        advice = Phrase("put a path with backslashes in 'single quotes'")
    elif message.startswith(("Cannot", "Duplicate")):
        advice = Phrase("this key is given twice")
    elif _BARE_VALUE.match(line):
        advice = Phrase(
            "write text in quotes, numbers as 1000 or 2.5, times as 2027-03-20T20:00:00"
        )
    else:
        advice = Phrase(
            "at column %(column)s, look for a missing or stray quote, bracket, comma or =",
            column=column,
        )
    cause = Phrase("not valid TOML in %(text)s: %(advice)s", text=describe(line), advice=advice)
    return placed(cause, source, _line(number))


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
            found.setdefault((*section, key[1].rstrip()), number)
    return found
