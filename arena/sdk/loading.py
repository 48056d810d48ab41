"""Finding a Python bot: in a file, or among the installed `arena.bots` plugins."""

import importlib.util
import inspect
import sys
import traceback
from functools import cache
from importlib.machinery import SourceFileLoader
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from types import ModuleType

from msgspec.structs import replace

from arena.errors import ArenaError, quoted
from arena.protocol.messages import printable
from arena.sdk.bot import Bot
from arena.sdk.standalone import LOADING_A_FILE
from arena.sdk.versioning import noting_reads, version_of

ENTRY_POINT_GROUP = "arena.bots"
_MODULE_NAME = "__arena_bot__"


@cache
def house_bots() -> dict[str, EntryPoint]:
    """Every installed plugin, by name."""
    return {point.name: point for point in entry_points(group=ENTRY_POINT_GROUP)}


def load_bot(name_or_path: str) -> Bot:
    if name_or_path in house_bots():
        return load_house_bot(name_or_path)
    return load_file(Path(name_or_path))


def load_house_bot(name: str) -> Bot:
    point = house_bots().get(name)
    if point is None:
        raise ArenaError(
            f"no house bot {quoted(name)}: there are {', '.join(sorted(house_bots()))}"
        )
    try:
        found = point.load()
        bot = found if isinstance(found, Bot) else Bot(found)
    except (Exception, SystemExit) as error:
        raise ArenaError(f"house bot {name} ({point.value}) does not load: {error!r}") from None
    return replace(
        bot, name=name, version=bot.version or (point.dist.version if point.dist else "")
    )


def load_file(path: Path, shown: str | None = None) -> Bot:
    """The file's `Bot`, or its function `decide`, or its only public function.

    Unless the bot says otherwise, it is named after the file, and its version is a hash. Errors
    call the file `shown`.
    """
    shown = shown or str(path)
    if not path.is_file():
        raise ArenaError(f"{shown}: no such file")
    resolved, before = path.resolve(), set(sys.path)
    with noting_reads() as opened:
        bot = _find_bot(_run(path, shown), shown)
    folders = [resolved.parent, *(Path(each).resolve() for each in sys.path if each not in before)]
    name = resolved.parent.name if path.stem == "bot" else path.stem
    version = bot.version or version_of(bot, resolved, folders, opened)
    return replace(bot, name=bot.name or name, version=version)


def _run(path: Path, shown: str) -> ModuleType:
    source = str(path.resolve())
    loader = SourceFileLoader(_MODULE_NAME, source)
    spec = importlib.util.spec_from_file_location(_MODULE_NAME, source, loader=loader)
    assert spec is not None
    module = sys.modules[_MODULE_NAME] = importlib.util.module_from_spec(spec)
    # As when the file is run as a script, it can import the files beside it.
    sys.path.append(str(Path(source).parent))
    loading = LOADING_A_FILE.set(True)
    try:
        # Compiled afresh: cached bytecode misses an edit made within the same second.
        exec(loader.source_to_code(loader.get_data(source), source), vars(module))
    except SyntaxError as error:
        where = shown if error.filename in (source, None) else error.filename
        line = f", line {error.lineno}" if error.lineno else ""
        raise ArenaError(f"{where}{line}: SyntaxError: {error.msg}") from None
    except (Exception, SystemExit) as error:
        lines = [
            f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == source
        ]
        line = f", line {lines[-1]}" if lines else ""
        kind = "" if isinstance(error, ArenaError) else f"{type(error).__name__}: "
        raise ArenaError(f"{shown}{line}: {kind}{printable(str(error), 300)}") from None
    finally:
        LOADING_A_FILE.reset(loading)
    return module


def _find_bot(module: ModuleType, shown: str) -> Bot:
    names = vars(module)
    if isinstance(names.get("bot"), Bot):
        return module.bot  # type: ignore[no-any-return]
    bots = [value for value in names.values() if isinstance(value, Bot)]
    if len(bots) == 1:
        return bots[0]
    if callable(names.get("decide")):
        return Bot(names["decide"])
    functions = [
        value
        for name, value in names.items()
        if inspect.isfunction(value) and value.__module__ == _MODULE_NAME and name[0] != "_"
    ]
    if len(functions) == 1:
        return Bot(functions[0])
    raise ArenaError(
        f"{shown}: no bot here: define a function decide(turn), or bot = Bot(function). A program "
        "that reads its turns on standard input is run by exec:COMMAND, or by a bot.toml"
    )
