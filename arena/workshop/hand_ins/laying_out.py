"""From a hand-in as it came to a work folder that is a bot. The original is only read."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from arena.errors import ArenaError, quoted
from arena.seats.programs.recipes import PYTHON_FILE, RECIPE_FILE
from arena.workshop.hand_ins.finding import Found, is_bot
from arena.workshop.hand_ins.unpacking import ARCHIVE, Unpacker, contents

_ARCHIVES_DEEP = 2
_UNOPENED = (".rar", ".7z")


def lay_out(found: Found, place: Path, unseen: Sequence[Path]) -> tuple[Path, str]:
    """The bot's folder or its one Python file, somewhere in `place`, and the hand-in's hash."""
    if not found.files:
        raise ArenaError("it is a link, and links are not followed: put the hand-in itself there")
    unpacker, folder = Unpacker(unseen), place / "0"
    folder.mkdir(parents=True)
    for name, path in found.files.items():
        unpacker.copy(path, folder / name)
    sha256 = _hash_of(folder)
    folders = [folder]
    while not (bots := _bots_in(folder)) and len(folders) <= _ARCHIVES_DEEP:
        archives = [path for path in _files(folder) if ARCHIVE.search(path.name)]
        if len(archives) != 1:
            break
        folders.append(folder := place / str(len(folders)))
        unpacker.extract(archives[0], folder)
    if not bots:
        scripts = (
            [path for path in _files(each) if path.suffix == ".py"] for each in folders[::-1]
        )
        if len(bots := next(filter(None, scripts), [])) != 1:
            raise ArenaError(f"it has no {PYTHON_FILE} and no {RECIPE_FILE}: {_listed(folder)}")
    if len(bots) > 1:
        where = " and ".join(quoted(str(bot.relative_to(folder))) for bot in bots[:2])
        raise ArenaError(f"it holds more than one bot, in {where}: keep one")
    unpacker.finish(folder_of(bots[0]))
    return bots[0], sha256


def folder_of(bot: Path) -> Path:
    return bot if bot.is_dir() else bot.parent


def _bots_in(folder: Path) -> list[Path]:
    """A bot may keep its older versions in folders of its own."""
    bots = {path for path in (folder, *contents(folder)) if is_bot(path)}
    return sorted(bot for bot in bots if bots.isdisjoint(bot.parents))


def _files(folder: Path) -> list[Path]:
    return [path for path in contents(folder) if path.is_file()]


def _listed(folder: Path) -> str:
    names = [quoted(path.name) for path in _files(folder)]
    if not names:
        return "it is empty"
    if packed := [path.name for path in _files(folder) if path.suffix.lower() in _UNOPENED]:
        return f"only zip and tar archives are opened, so unpack {quoted(packed[0])} yourself"
    return f"it holds {', '.join(names[:4])}{' and more' if names[4:] else ''}"


def _hash_of(folder: Path) -> str:
    """That of one file is the file's own, which its author can work out."""
    digests = {}
    for path in _files(folder):
        with path.open("rb") as file:
            digests[path.relative_to(folder)] = hashlib.file_digest(file, "sha256").hexdigest()
    if len(digests) == 1:
        return digests.popitem()[1]
    listing = "".join(f"{digest}  {path.as_posix()!a}\n" for path, digest in digests.items())
    return hashlib.sha256(listing.encode()).hexdigest()
