"""Whether one bot, named alone, is a student's hand-in and not its user's own.

Other bots beside it prove nothing, since an author keeps old versions and archives there.
"""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path

from arena.cli.contest.rosters import roster_in
from arena.competition.toml_sections import MAX_FILE_BYTES, parse_toml
from arena.errors import ArenaError
from arena.textfiles import read_text
from arena.workshop.hand_ins.finding import is_bot, is_from_moodle
from arena.workshop.hand_ins.unpacking import ARCHIVE

_USUAL_NAMES = re.compile(r"hand[-_ ]?ins|submissions|entregas", re.IGNORECASE)
_REMOTE = re.compile(r"^\s*url\s*=\s*(.+)$", re.MULTILINE)
# A bot is often unpacked into a folder or two of its own.
_LEVELS = 3
_REMOTES_OF_A_CLASS = 3
# A student may keep their own few in a folder of such a name.
_BOTS_OF_A_CLASS = 5


def hand_ins_around(bot: Path) -> Path | None:
    """The folder of hand-ins that it lies in."""
    folders = bot.resolve().parents
    for folder in folders:
        if is_from_moodle(folder):
            return folder.parent
    for folder in folders[:_LEVELS]:
        with contextlib.suppress(OSError):
            if _is_a_class(folder):
                return folder
    return None


def _is_a_class(folder: Path) -> bool:
    return (
        (roster_in(folder) is not None and not is_bot(folder))
        or (bool(_USUAL_NAMES.fullmatch(folder.name)) and _bots_in(folder) >= _BOTS_OF_A_CLASS)
        or folder in _entrants_from(folder)
        or folder in _entrants_from(folder.parent)
        or len(_remotes_of_bots_in(folder)) >= _REMOTES_OF_A_CLASS
    )


def _bots_in(folder: Path) -> int:
    return sum(
        is_bot(path) or path.suffix == ".py" or bool(ARCHIVE.search(path.name))
        for path in folder.iterdir()
    )


def _entrants_from(folder: Path) -> Iterator[Path]:
    """As its league files say, however unfinished they are."""
    for file in filter(Path.is_file, folder.glob("*.toml")):
        with contextlib.suppress(ArenaError, ValueError, RuntimeError):
            source = parse_toml(read_text(file, MAX_FILE_BYTES), str(file)).text("entrants_from")
            yield (folder / Path(source).expanduser()).resolve()


def _remotes_of_bots_in(folder: Path) -> set[str]:
    """An author's copies of a clone all have the same."""
    remotes = set()
    for config in folder.glob("*/.git/config"):
        if config.is_file() and is_bot(config.parents[1]):
            with contextlib.suppress(ArenaError):
                remotes.update(_REMOTE.findall(read_text(config, MAX_FILE_BYTES))[:1])
    return remotes
