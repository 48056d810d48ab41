"""Copying somebody else's archive or folder, so that only plain files and inner links arrive."""

import contextlib
import lzma
import os
import re
import shutil
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from arena.errors import ArenaError, quoted

MAX_MIB = 128
MAX_FILES = 5_000

ARCHIVE = re.compile(r"\.(zip|tgz|tar(\.(gz|bz2|xz))?)$", re.IGNORECASE)
LITTER = re.compile(
    r"__MACOSX|\.DS_Store|\._.*|Thumbs\.db|desktop\.ini|\.git|__pycache__|\.?venv|\.arena-build"
)

_MAX_DEPTH = 32
_LONGEST_LINK = 1024
# A packed virtual environment is not unpacked, but it takes time to read past.
_LITTER_TIMES_THE_LIMIT = 16
_DAMAGED = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, ValueError)


class Unpacker:
    """Its limits are for all that it unpacks, so an archive within an archive gains nothing."""

    def __init__(
        self, unseen: Sequence[Path] = (), max_mib: int = MAX_MIB, max_files: int = MAX_FILES
    ) -> None:
        """`unseen` are the organiser's own, such as the store, and are never copied."""
        self._unseen = [path.resolve() for path in unseen]
        self._max_mib, self._max_files = max_mib, max_files
        self._bytes = self._files = self._litter_bytes = 0
        self._links: dict[Path, str] = {}

    def copy(self, source: Path, target: Path) -> None:
        """A file or a folder. No link within it is followed."""
        with _explained(source):
            self._copy(source.resolve(), target, 0)

    def extract(self, archive: Path, target: Path) -> None:
        with _explained(archive):
            target.mkdir(parents=True, exist_ok=True)
            with archive.open("rb") as file:
                is_zip = file.read(2) == b"PK" and not tarfile.is_tarfile(archive)
            (self._unzip if is_zip else self._untar)(archive, target)

    def finish(self, root: Path) -> None:
        """Makes the links, which come last so that nothing is ever written through one."""
        made = []
        for link, leads_to in self._links.items():
            if link.is_relative_to(root) and not any(map(self._links.get, link.parents)):
                with contextlib.suppress(OSError, ValueError):
                    link.parent.mkdir(parents=True, exist_ok=True)
                    link.symlink_to(leads_to)
                    made.append(link)
        while stray := [link for link in made if not _leads_within(link, root)]:
            for link in stray:
                link.unlink()
                made.remove(link)
        # Archives lose the mark of a program, and the sandbox may read as another user.
        for path in (root, *contents(root)):
            if not path.is_symlink():
                path.chmod(0o755)

    def _copy(self, source: Path, target: Path, depth: int) -> None:
        if source in self._unseen:
            return
        facts = source.lstat()
        self._count(facts.st_size if stat.S_ISREG(facts.st_mode) else 0, depth)
        if stat.S_ISLNK(facts.st_mode):
            self._links[target] = str(source.readlink())
        elif stat.S_ISDIR(facts.st_mode):
            target.mkdir(exist_ok=True)
            for each in source.iterdir():
                if not LITTER.fullmatch(each.name):
                    self._copy(each, target / each.name, depth + 1)
        elif stat.S_ISREG(facts.st_mode):
            shutil.copyfile(source, target)

    def _unzip(self, archive: Path, target: Path) -> None:
        try:
            # macOS writes names in UTF-8 without saying so.
            opened = zipfile.ZipFile(archive, metadata_encoding="utf-8")
        except UnicodeDecodeError:
            opened = zipfile.ZipFile(archive)
        with opened:
            for member in opened.infolist():
                member.filename = member.filename.replace("\\", "/")
                if not self._admits(member.filename, member.file_size):
                    continue
                if member.flag_bits & 1:
                    raise ArenaError("it is locked with a password")
                if stat.S_ISLNK(member.external_attr >> 16):
                    with opened.open(member) as file:
                        self._links[target / member.filename] = os.fsdecode(
                            file.read(_LONGEST_LINK)
                        )
                else:
                    opened.extract(member, target)

    def _untar(self, archive: Path, target: Path) -> None:
        with tarfile.open(archive) as opened:
            for member in opened:
                if not self._admits(member.name, member.size):
                    continue
                path = target / member.name
                if member.issym():
                    self._links[path] = member.linkname
                elif member.islnk():
                    self._links[path] = os.path.relpath(target / member.linkname, path.parent)
                elif member.isfile() or member.isdir():
                    opened.extract(member, target, filter="data")

    def _admits(self, name: str, size: int) -> bool:
        path = PurePosixPath(name)
        if path.is_absolute() or ".." in path.parts or size < 0:
            raise ArenaError(f"{quoted(name)} would be unpacked outside its folder")
        if not any(map(LITTER.fullmatch, path.parts)):
            self._count(size, len(path.parts))
            return True
        self._litter_bytes += size + tarfile.BLOCKSIZE
        if self._litter_bytes > _LITTER_TIMES_THE_LIMIT * self._max_mib << 20:
            raise ArenaError(f"it unpacks to over {self._max_mib:,} MiB")
        return False

    def _count(self, size: int, depth: int) -> None:
        self._bytes, self._files = self._bytes + size, self._files + 1
        if self._bytes > self._max_mib << 20:
            raise ArenaError(f"it unpacks to over {self._max_mib:,} MiB")
        if self._files > self._max_files:
            raise ArenaError(f"it has over {self._max_files:,} files")
        if depth > _MAX_DEPTH:
            raise ArenaError(f"its folders are over {_MAX_DEPTH} deep")


def contents(folder: Path) -> list[Path]:
    """Everything under it, without following links."""
    walk = os.walk(folder)
    return sorted(Path(place, name) for place, folders, files in walk for name in folders + files)


def _leads_within(link: Path, root: Path) -> bool:
    return link.exists() and link.resolve().is_relative_to(root.resolve())


@contextlib.contextmanager
def _explained(source: Path) -> Iterator[None]:
    name = quoted(source.name, 80)
    try:
        yield
    except ArenaError as error:
        raise ArenaError(f"{name}: {error}") from None
    except (*_DAMAGED, NotImplementedError, RecursionError):
        raise ArenaError(f"{name} is damaged, or is no ordinary zip or tar archive") from None
    except OSError as error:
        raise ArenaError(f"{name} cannot be unpacked: {error.strerror or error}") from None
