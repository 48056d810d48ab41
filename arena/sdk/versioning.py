"""A Python bot's version: a hash of its file, and one of whatever else it is made of."""

import ast
import contextlib
import glob
import hashlib
import importlib.util
import os
import re
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Sequence
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any

from arena.sdk.bot import Bot
from arena.sdk.source_reading import imports_in, paths_in

_DIGITS = 8
_STANDARD_LIBRARY = sysconfig.get_path("stdlib")
_NO_PART = re.compile(r"^\.[^.]|^(site|dist)-packages$|^__pycache__$")
_SCRATCH = re.compile(r"cache|\.log$", re.IGNORECASE)

_opened: ContextVar[set[Path] | None] = ContextVar("opened", default=None)


@contextlib.contextmanager
def noting_reads() -> Iterator[set[Path]]:
    """Yields the files that the block opens only to read, modules among them."""
    _listen()
    files: set[Path] = set()
    outer = _opened.set(files)
    try:
        yield files
    finally:
        _opened.reset(outer)


@cache
def _listen() -> None:
    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and (files := _opened.get()) is not None:
            path, _, flags = arguments
            if not isinstance(path, int) and not flags & (os.O_WRONLY | os.O_RDWR):
                files.add(Path(os.fsdecode(path)).absolute())

    sys.addaudithook(note)


def version_of(bot: Bot, file: Path, folders: Sequence[Path], opened: Iterable[Path]) -> str:
    """`FILE`, or `FILE+PARTS`. It imports from `folders`, and read `opened` as it loaded."""
    loaded = {path for path in map(_source_of, opened) if _is_own(path, folders)}
    sources = _with_imports([file, *sorted(p for p in loaded if p.suffix == ".py")], folders)
    entry_points = [getattr(function, "__name__", "") for function in (bot.decide, bot.notify)]
    named, written = paths_in(list(sources.values())[::-1], entry_points)
    places = {*folders, *(source.parent for source in sources)}
    data = (loaded | _found(named, places)) - _found(written, places)
    parts = {*sources, *(path for path in data if not _is_scratch(path, folders))} - {file}
    own = _digest(file)[:_DIGITS]
    if not parts:
        return own
    # By name and not by place, so that a copy of the folder has the same version.
    listing = "\n".join(sorted(f"{path.name!a} {_digest(path)}" for path in parts))
    return f"{own}+{hashlib.sha256(listing.encode()).hexdigest()[:_DIGITS]}"


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _source_of(path: Path) -> Path:
    """A module that was compiled before is read from its cache."""
    with contextlib.suppress(ValueError):
        path = Path(importlib.util.source_from_cache(str(path)))
    return _settled(path)


def _settled(path: Path) -> Path:
    """One spelling for each file. A link to weights that are kept elsewhere stays where it is."""
    return path.parent.resolve() / path.name


def _steps_to(path: Path, folders: Sequence[Path]) -> Sequence[str]:
    """Its way down from the nearest of the folders. Empty if it is in none."""
    ways = (path.relative_to(folder).parts for folder in folders if path.is_relative_to(folder))
    return min(ways, key=len, default=())


def _is_own(path: Path, folders: Sequence[Path]) -> bool:
    """Not so a Python installation that happens to be in the bot's folder, nor a hidden file."""
    steps = _steps_to(path, folders)
    is_standard = path.is_relative_to(_STANDARD_LIBRARY) and "site-packages" not in path.parts
    return bool(steps) and not (is_standard or any(map(_NO_PART.search, steps))) and _is_file(path)


def _is_scratch(path: Path, folders: Sequence[Path]) -> bool:
    steps = _steps_to(path, folders) or [path.name]
    return any(_SCRATCH.search(step) or _NO_PART.search(step) for step in steps)


def _is_file(path: Path) -> bool:
    return os.access(path, os.R_OK) and path.is_file()


def _with_imports(files: list[Path], folders: Sequence[Path]) -> dict[Path, ast.Module]:
    """Also the modules that are imported only when a turn needs them."""
    sources: dict[Path, ast.Module] = {}
    while files:
        if (file := files.pop(0)) in sources:
            continue
        try:
            sources[file] = tree = ast.parse(file.read_bytes())
        except (SyntaxError, ValueError):
            sources[file] = tree = ast.Module([], [])
        for level, name in imports_in(tree):
            for folder in file.parents[level - 1 : level] if level else folders:
                module = folder.joinpath(*name.split("."))
                candidates = (module / "__init__.py", module.with_suffix(".py"))
                files += [path for path in candidates if _is_own(path, folders)]
    return sources


def _found(patterns: Iterable[str], places: Iterable[Path]) -> set[Path]:
    # `Path.glob` refuses patterns that are absolute, or that are not meant as paths at all.
    matches = (
        _settled(place / match)
        for place in places
        for pattern in patterns
        for match in glob.iglob(pattern, root_dir=place)  # noqa: PTH207
    )
    return set(filter(_is_file, matches))
