"""What a confined bot sees of this machine: its toolchains, Python and the SDK, read-only."""

import os
import shutil
import site
import sys
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path

from msgspec import Struct

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")
# The rest of /etc may hold passwords, as a proxy's or a package index's.
_SETTINGS = ("alternatives", "ld.so.*", "localtime", "java*", "crypto-policies", "mono", "R")
_TOOLS = ("java", "javac", "go", "g++", "gcc", "clang++", "node")
# Not the whole prefix: `python -m venv .` makes one of the folder that somebody works in.
_OF_A_PYTHON = ("bin", "lib", "lib64", "pyvenv.cfg")
_PACKAGES = ("arena", "arena_bots")


class Sight(Struct, frozen=True):
    mounts: list[str]
    """As arguments of `bwrap`."""
    shown: list[Path]
    path: str
    python_path: str


def sight_without(secrets: Iterable[Path]) -> Sight:
    """`secrets`, the home and the current folder are covered if they lie within what is shown."""
    tools = list(_tool_folders())
    libraries = [Path(each) for each in site.getsitepackages()]
    own = [Path(each) for each in sys.path if each == site.getusersitepackages()]
    packages = list(_package_folders())
    prefixes = {Path(sys.prefix), Path(sys.base_prefix), Path(sys.base_prefix).resolve()}
    wanted = {
        *map(Path, _SYSTEM),
        *(path for pattern in _SETTINGS for path in Path("/etc").glob(pattern)),
        *(folder.parent for folder in tools),
        *(prefix / part for prefix in prefixes for part in _OF_A_PYTHON),
        *libraries,
        *own,
        *packages,
    }
    shown = sorted(path for path in wanted if path.exists())
    mounts = _mounts(shown, [*secrets, Path.home(), Path.cwd()])
    python = Path(sys.executable)
    for link in _links_from(python):
        if not any(map(link.is_relative_to, shown)):
            mounts += ["--symlink", str(python.resolve()), str(link)]
    programs = [python.parent, *tools, *map(Path, ("/usr/local/bin", "/usr/bin", "/bin"))]
    imports = [each for each in (*own, *(p.parent for p in packages)) if each not in libraries]
    return Sight(mounts, shown, _joined(programs), _joined(imports))


def _mounts(shown: list[Path], secrets: list[Path]) -> list[str]:
    """From the outside in, since either kind may lie within the other."""
    hidden = {
        path / secret.resolve().relative_to(path.resolve())
        for secret in secrets
        for path in shown
        if secret.exists() and secret.resolve().is_relative_to(path.resolve())
    }
    is_shown: dict[Path, bool] = {}
    mounts, sealing = [], []
    for path in sorted({*shown, *hidden}):
        around = next((is_shown[each] for each in path.parents if each in is_shown), False)
        is_shown[path] = path in shown
        if is_shown[path] == around:
            continue
        if is_shown[path] or not path.is_dir():
            mounts += ["--ro-bind", str(path) if is_shown[path] else os.devnull, str(path)]
        else:
            mounts += ["--tmpfs", str(path)]
            sealing += ["--remount-ro", str(path)]
    return mounts + sealing


def _tool_folders() -> Iterator[Path]:
    """The `bin` of each toolchain that has a folder to itself, as under /opt or ~/.sdkman."""
    home = Path.home().resolve()
    for found in filter(None, map(shutil.which, _TOOLS)):
        folder = Path(found).resolve().parent
        is_personal = home.is_relative_to(folder.parent) or folder.parent == home / ".local"
        if folder.name == "bin" and not is_personal and folder.parent != Path("/usr"):
            yield folder


def _package_folders() -> Iterator[Path]:
    for spec in filter(None, map(find_spec, _PACKAGES)):
        yield from map(Path, spec.submodule_search_locations or ())


def _links_from(path: Path) -> Iterator[Path]:
    yield path
    while path.is_symlink():
        yield (path := Path(os.path.normpath(path.parent / path.readlink())))


def _joined(paths: Iterable[Path]) -> str:
    return os.pathsep.join(dict.fromkeys(map(str, paths)))
