"""What the site hands to bot authors: the protocol's files, and Naipes Arena itself as a wheel.

The project is on no package index. The wheel is put together from the files that this server
runs, so an author's rules and checklist are the arena's own.
"""

import base64
import csv
import io
import zipfile
from collections.abc import Mapping
from functools import cache
from hashlib import sha256
from importlib import metadata, resources
from pathlib import Path

from arena import shipped

_DISTRIBUTION = "naipes-arena"
_PACKAGES = ("arena", "arena_bots")
_SHIPPED = "arena/_shipped"
_WHEEL = "Wheel-Version: 1.0\nGenerator: naipes-arena\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
_LEFT_BEHIND = ("__pycache__", "node_modules", "_shipped")
_STARTER_DOTFILES = (".dockerignore", ".gitignore")
# A starter may have been run where it lies, and what that wrote is not ours to hand out.
_STARTER_ENDINGS = (
    *(".py", ".js", ".java", ".cpp", ".hpp", ".go", ".md", ".toml"),
    *("package.json", "go.mod", "Dockerfile", *_STARTER_DOTFILES),
)


@cache
def protos() -> dict[str, bytes]:
    """By their paths below the import root."""
    return {name: text for name, text in _files(shipped.PROTOS).items() if name.endswith(".proto")}


@cache
def protos_zip() -> bytes:
    return _zipped(_under("protos", protos()))


def wheel_name() -> str:
    return f"{_stem()}-py3-none-any.whl"


@cache
def wheel() -> bytes:
    files: dict[str, bytes] = {}
    for package in _PACKAGES:
        files |= _under(package, _files(Path(str(resources.files(package)))))
    starters = {n: c for n, c in _files(shipped.STARTERS).items() if n.endswith(_STARTER_ENDINGS)}
    files |= _under(f"{_SHIPPED}/bots/starters", starters)
    files |= _under(f"{_SHIPPED}/protos", protos())
    files |= _under(f"{_SHIPPED}/web", _files(shipped.WEB))
    info = f"{_stem()}.dist-info"
    files |= _under(info, _metadata_files())
    files[f"{info}/RECORD"] = _record_of(files, f"{info}/RECORD")
    return _zipped(files)


@cache
def _stem() -> str:
    return f"{_DISTRIBUTION.replace('-', '_')}-{metadata.version(_DISTRIBUTION)}"


def _metadata_files() -> dict[str, bytes]:
    """Without what the installer added, which tells of this machine."""
    installed = metadata.distribution(_DISTRIBUTION)
    licences = [f"licenses/{name}" for name in installed.metadata.get_all("License-File") or ()]
    texts = {n: installed.read_text(n) for n in ("METADATA", "entry_points.txt", *licences)}
    return {name: text.encode() for name, text in {**texts, "WHEEL": _WHEEL}.items() if text}


def _files(root: Path) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    for path in sorted(root.iterdir()):
        is_hidden = path.name.startswith(".") and path.name not in _STARTER_DOTFILES
        if is_hidden or path.name in _LEFT_BEHIND:
            continue
        files |= (
            _under(path.name, _files(path)) if path.is_dir() else {path.name: path.read_bytes()}
        )
    return files


def _under(folder: str, files: Mapping[str, bytes]) -> dict[str, bytes]:
    return {f"{folder}/{name}": content for name, content in files.items()}


def _record_of(files: Mapping[str, bytes], own_name: str) -> bytes:
    record = io.StringIO()
    rows = csv.writer(record, lineterminator="\n")
    for name, content in files.items():
        digest = base64.urlsafe_b64encode(sha256(content).digest()).rstrip(b"=").decode()
        rows.writerow([name, f"sha256={digest}", len(content)])
    rows.writerow([own_name, "", ""])
    return record.getvalue().encode()


def _zipped(files: Mapping[str, bytes]) -> bytes:
    """With no times in it, so that every process of one server gives the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
