"""From a command as somebody typed it to the words of a process. No shell ever sees it."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from arena.errors import ArenaError, quoted

Words = tuple[str, ...]

_FOR_A_SHELL = re.compile(r"&&?|\|\|?|;|<|[12]?>.*")


def split_command(text: str, *, windows: bool = sys.platform == "win32") -> Words:
    """Quotes of either kind hold spaces. On Windows a backslash is part of a path."""
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    # A command that was copied from a page may have no-break spaces.
    lexer.whitespace += "\u00a0"
    if windows:
        lexer.escape = ""
    try:
        words = tuple(lexer)
    except ValueError:
        raise ArenaError(f"{quoted(text, 200)} has a quote that is not closed") from None
    if not words or not words[0] or "\0" in text:
        raise ArenaError("there is no command: write one, as in ./mybot or python3 bot.py")
    return words


def refuse_shell_syntax(words: Words) -> Words:
    if found := next(filter(_FOR_A_SHELL.fullmatch, words), None):
        raise ArenaError(
            f"no shell runs the command, so {quoted(found)} means nothing: put it in a script"
        )
    return words


def located(words: Sequence[str], folder: Path) -> Words:
    """With the program's whole path, since Windows would look for ./bot in our own folder."""
    name = words[0]
    if Path(name).name == name:
        if found := shutil.which(name):
            return (str(Path(found).absolute()), *words[1:])
        if os.path.isfile(folder / name):  # noqa: PTH113
            raise ArenaError(f"{quoted(name)} is not on the PATH: for the file, write ./{name}")
        raise ArenaError(f"{quoted(name)} is not installed, or is not on the PATH")
    path = (folder / os.path.expanduser(name)).absolute()  # noqa: PTH111
    for suffix in (".exe", ".cmd", ".bat", "") if sys.platform == "win32" else ("",):
        if os.path.isfile(program := f"{path}{suffix}"):  # noqa: PTH113
            _require_runnable(Path(program), name)
            return (program, *words[1:])
    raise ArenaError(f"there is no program {quoted(str(path), 200)}")


def _require_runnable(program: Path, name: str) -> None:
    if not os.access(program, os.X_OK):
        raise ArenaError(f"{quoted(name)} is not executable: chmod +x it, or name what runs it")
    if os.access(program, os.R_OK):
        with program.open("rb") as file:
            first = file.readline(256)
        if first.startswith(b"#!") and first.endswith(b"\r\n"):
            raise ArenaError(f"{quoted(name)} has Windows line ends: save the script with LF")
