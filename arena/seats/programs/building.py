"""Building a bot when its folder has changed, and a version that owes nothing to the build."""

import asyncio
import contextlib
import glob
import hashlib
import os
import re
from collections.abc import Iterable
from pathlib import Path

import msgspec
from msgspec import Struct

from arena.errors import ArenaError
from arena.protocol.messages import MAX_LABEL_CHARS, Description, printable
from arena.seats.process import BotProcess, Launcher
from arena.seats.programs.commands import Words, located
from arena.seats.programs.recipes import RECIPE_FILE, Recipe

BUILD_SECONDS = 300.0
MAX_FILES = 20_000

_NOTE_FILE = ".arena-build"
_MAX_NOTE_BYTES = 8 * 1024 * 1024
_DIGITS = 8
_NO_PART = re.compile(r"\..*|node_modules|__pycache__|__MACOSX|venv|cache|.*\.(log|jsonl|md)")
_BUILT = re.compile(r"(.*/)?(build|target|obj|dist|out)/.*|.*\.(class|o|obj|pdb)")
# ELF, Windows and Mach-O.
_EXECUTABLE = (b"\x7fELF", b"MZ\x90\x00", b"\xcf\xfa\xed\xfe")

_Listing = dict[str, tuple[int, int]]


class _Note(Struct):
    """What is kept of a folder's builds."""

    made: list[str] = []
    state: str = ""
    """A hash of the folder's listing after the last build, if that succeeded."""


async def build(recipe: Recipe, launcher: Launcher) -> None:
    if not recipe.build:
        return
    folder, note = recipe.folder, _read_note(recipe.folder)
    before = _listing(folder)
    if note.state == _state(before):
        return
    succeeded = False
    try:
        for words in recipe.build:
            await _run_step(words, folder, launcher)
        succeeded = True
    except ArenaError as error:
        raise ArenaError(f"{folder / RECIPE_FILE}: the build failed: {error}") from None
    finally:
        after = _listing(folder)
        made = (after.keys() - before.keys()) | (after.keys() & note.made)
        _write_note(folder, _Note(sorted(made), _state(after) if succeeded else ""))


async def _run_step(words: Words, folder: Path, launcher: Launcher) -> None:
    # As a shell would, for `g++ *.cpp`.
    spelt_out = [
        match
        for word in words
        for match in ("*" in word and sorted(glob.glob(word, root_dir=folder))) or [word]  # noqa: PTH207
    ]
    process = await BotProcess.start(launcher, located(spelt_out, folder), folder, building=True)
    try:
        async with asyncio.timeout(BUILD_SECONDS):
            await process.finished()
    except TimeoutError:
        raise ArenaError(f"it was stopped after {BUILD_SECONDS:g} s") from None
    finally:
        await process.stop()
    if process.status:
        raise ArenaError(process.how_it_ended())


def description_of(recipe: Recipe) -> Description:
    """Of a program that has been built."""
    folder = recipe.folder.resolve()
    if recipe.owns_folder:
        name, parts = folder.name, {name: folder / name for name in _sources(recipe)}
    else:
        named = [folder / word for word in recipe.run if os.path.isfile(folder / word)]  # noqa: PTH113
        parts = {f"{number} {path.name}": path for number, path in enumerate(named)}
        # An interpreter is followed by its script, but a program by its data.
        own = [path for path in named if path.resolve().is_relative_to(folder)] or named[-1:]
        name = (own[0] if own else Path(recipe.run[0])).stem
        name = own[0].resolve().parent.name if own and name.lower() == "bot" else name
    version = _hash([*recipe.run, *(f"{key} {_digest(parts[key])}" for key in sorted(parts))])
    found = Description(printable(name, MAX_LABEL_CHARS), version[:_DIGITS])
    return msgspec.structs.replace(found, **recipe.claims)


def _sources(recipe: Recipe) -> list[str]:
    names = _listing(recipe.folder)
    if not recipe.build:
        return list(names)
    # The author may also have built it by hand, or on another machine.
    return [
        name
        for name in names.keys() - _read_note(recipe.folder).made
        if not (_BUILT.fullmatch(name) or _start_of(recipe.folder / name, 4) in _EXECUTABLE)
    ]


def _listing(folder: Path) -> _Listing:
    """The size and time of each file that may be a part of the bot, or of its build."""
    found: _Listing = {}
    for place, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not _NO_PART.fullmatch(name)]
        for path in (Path(place, name) for name in files if not _NO_PART.fullmatch(name)):
            with contextlib.suppress(OSError):
                if path.is_file():
                    facts = path.stat()
                    found[path.relative_to(folder).as_posix()] = facts.st_size, facts.st_mtime_ns
        if len(found) > MAX_FILES:
            raise ArenaError(f"{folder}: a bot's folder may have up to {MAX_FILES:,} files")
    return found


def _state(listing: _Listing) -> str:
    return _hash(f"{name} {listing[name]}" for name in sorted(listing))


def _hash(lines: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(map(ascii, lines)).encode()).hexdigest()


def _digest(path: Path) -> str:
    with contextlib.suppress(OSError), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
    return ""


def _start_of(path: Path, size: int) -> bytes:
    with contextlib.suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(size)
    return b""


def _read_note(folder: Path) -> _Note:
    try:
        return msgspec.json.decode(_start_of(folder / _NOTE_FILE, _MAX_NOTE_BYTES), type=_Note)
    except (msgspec.DecodeError, UnicodeError):
        return _Note()


def _write_note(folder: Path, note: _Note) -> None:
    # Without the note, the bot is only built again.
    with contextlib.suppress(OSError, UnicodeError):
        # The folder may be somebody else's work, with a link by this name.
        (folder / _NOTE_FILE).unlink(missing_ok=True)
        with (folder / _NOTE_FILE).open("xb") as file:
            file.write(msgspec.json.encode(note))
