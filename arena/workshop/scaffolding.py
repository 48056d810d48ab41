"""A new bot's folder, copied from a starter."""

import json
import os
from pathlib import Path

from arena import shipped
from arena.errors import ArenaError, quoted
from arena.protocol.messages import MAX_LABEL_CHARS, printable

# Listed, so that what running a starter in place leaves behind is never copied.
_FILES = {
    "python": ("bot.py", "README.md", "Dockerfile", ".dockerignore"),
    "node": (
        "bot.js",
        "bot.toml",
        "grpc.js",
        "dial.js",
        "package.json",
        "README.md",
        "Dockerfile",
        ".dockerignore",
        ".gitignore",
    ),
    "java": ("Bot.java", "Json.java", "bot.toml", "README.md", ".gitignore"),
    "cpp": ("bot.cpp", "json.hpp", "bot.toml", "README.md", ".gitignore"),
    "go": ("bot.go", "turn.go", "go.mod", "bot.toml", "README.md", ".gitignore"),
}
LANGUAGES = tuple(_FILES)


def scaffold(folder: Path, language: str = "python", owner: str = "") -> list[Path]:
    """Write a working bot named after its folder. If any of its files is there, write none."""
    files = {folder / name: text for name, text in _contents(folder, language, owner).items()}
    if os.path.lexists(folder) and not folder.is_dir():
        raise ArenaError(f"{folder} is a file, not a folder: choose another name")
    for path in files:
        if os.path.lexists(path):
            raise ArenaError(f"{path} exists already, so nothing was written: choose a new folder")
    for path, text in files.items():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("x", encoding="utf-8", newline="\n") as file:
                file.write(text)
        except OSError as error:
            raise ArenaError(f"{path}: cannot write here: {error.strerror}") from None
    return list(files)


def _contents(folder: Path, language: str, owner: str) -> dict[str, str]:
    owner = owner.strip()
    if printable(owner, MAX_LABEL_CHARS) != owner:
        raise ArenaError(f"the owner {quoted(owner)} is not an account's name")
    sources = {name: shipped.STARTERS / language / name for name in _FILES[language]}
    if language == "node":
        for proto in sorted(shipped.PROTOS.rglob("*.proto")):
            sources[f"protos/{proto.relative_to(shipped.PROTOS).as_posix()}"] = proto
    contents = {name: path.read_text(encoding="utf-8") for name, path in sources.items()}
    program = _FILES[language][0]
    name = printable(folder.resolve().name, MAX_LABEL_CHARS).strip() or "starter"
    settings = (
        (program, "OWNER", "", owner),
        (program, "NAME", "starter", name),
        ("bot.toml", "owner", "", owner),
    )
    for file, constant, old, new in settings:
        if file in contents:
            # A JSON string is a string literal in Python, JavaScript and TOML.
            line = f"{constant} = {json.dumps(new, ensure_ascii=False)}"
            contents[file] = contents[file].replace(f'{constant} = "{old}"', line, 1)
    return contents
