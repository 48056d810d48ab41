"""How to build and run a bot, from its `bot.toml` or from `exec:COMMAND`."""

import os
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path
from typing import Any

from msgspec import Struct

from arena.competition.toml_sections import MAX_FILE_BYTES, Section, parse_toml
from arena.errors import Phrase
from arena.games import GAMES, get_variant
from arena.protocol.messages import MAX_LABEL_CHARS, printable
from arena.seats.programs.commands import Words, refuse_shell_syntax, split_command
from arena.textfiles import read_text

RECIPE_FILE = "bot.toml"
PYTHON_FILE = "bot.py"
_LABELS = ("name", "owner", "version")


class Recipe(Struct, frozen=True):
    folder: Path
    """Where it is built and run."""
    run: Words
    """Empty for a Python bot, which is the folder's `bot.py`."""
    build: tuple[Words, ...] = ()
    claims: dict[str, Any] = {}
    """Those fields of its `Description` that are given."""
    owns_folder: bool = True
    """Not so a bare command, which is made only of the files that it names."""


def command_recipe(command: str, folder: Path) -> Recipe:
    # A shell has taken the quotes off a path with spaces in it.
    is_one_path = " " in command.strip() and os.path.isfile(folder / command.strip())  # noqa: PTH113
    words = (command.strip(),) if is_one_path else split_command(command)
    return Recipe(folder, refuse_shell_syntax(words), owns_folder=False)


def read_recipe(file: Path) -> Recipe:
    top = parse_toml(read_text(file, MAX_FILE_BYTES), str(file))
    if "plays" in top.values:
        raise top.error("plays", "unknown key 'plays'; did you mean 'variants'?")
    top.allow_only(("build", "run", "variants", *_LABELS))
    is_python = "run" not in top.values and file.with_name(PYTHON_FILE).is_file()
    run = () if is_python else _words(top, "run")
    build = _words(top, "build") if top.values.get("build", "") != "" else ()
    steps = [tuple(step) for is_and, step in groupby(build, "&&".__eq__) if not is_and]
    for key, commands in (("run", [run]), ("build", steps)):
        if isinstance(top.values.get(key), str):
            with top.placing(key):
                for words in commands:
                    refuse_shell_syntax(words)
    claims: dict[str, Any] = {
        key: printable(top.text(key), MAX_LABEL_CHARS)
        for key in _LABELS
        if top.values.get(key, "") != ""
    }
    if variants := _variants(top):
        claims["variants"] = variants
    return Recipe(file.parent, run, tuple(steps), claims)


def _words(top: Section, key: str) -> Words:
    value = top.required(key)
    if not isinstance(value, list):
        text = top.text(key)
        with top.placing(key):
            return split_command(text)
    if not value or not all(isinstance(word, str) and "\0" not in word for word in value):
        raise top.wrong(key, Phrase("a command in quotes, or a list of its words"))
    return tuple(value)


def _variants(top: Section) -> tuple[str, ...]:
    value = top.values.get("variants", [])
    names = value.replace(",", " ").split() if isinstance(value, str) else value
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise top.wrong("variants", Phrase("a list of games or variants, each in quotes"))
    with top.placing("variants"):
        return games_or_variants(names)


def games_or_variants(names: Iterable[str]) -> tuple[str, ...]:
    tidy = (name.strip().lower() for name in names)
    return tuple(name if name in GAMES else get_variant(name).name for name in tidy)
