"""Static files, under an address that changes whenever any of them does.

The version is a folder, not a query, so that the relative imports of ES modules carry it too.
"""

from functools import cache
from hashlib import sha256
from pathlib import PurePath

from litestar import Response, get
from litestar.exceptions import NotFoundException
from litestar.params import FromPath

from arena.games import GAMES
from arena.shipped import WEB
from arena.site import looks

# Not `mimetypes`: it reads the machine's own table, which on Windows often has .js wrong.
_MEDIA_TYPES = {
    ".css": "text/css",
    ".js": "text/javascript",
    ".png": "image/png",
    ".svg": "image/svg+xml",
}


@cache
def _files() -> dict[str, bytes]:
    root = WEB / "static"
    paths = sorted(path for path in root.rglob("*") if path.suffix in _MEDIA_TYPES)
    files = {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}
    files["css/games.css"] = b"".join((looks.FOLDER / g / "style.css").read_bytes() for g in GAMES)
    for game in GAMES:
        files[f"badges/{game}.svg"] = (looks.FOLDER / game / "badges.svg").read_bytes()
    return files


@cache
def _version() -> str:
    digest = sha256()
    for name, content in _files().items():
        digest.update(name.encode() + sha256(content).digest())
    return f"v-{digest.hexdigest()[:10]}"


def static_url(name: str) -> str:
    if name not in _files():
        raise LookupError(f"there is no static file {name}")
    return f"/static/{_version()}/{name}"


@get("/static/{path:path}", include_in_schema=False)
async def static_file(path: FromPath[str]) -> Response[bytes]:
    name = path.lstrip("/")
    folder, _, rest = name.partition("/")
    # A page from before an upgrade still gets its files, but they are not kept as that version.
    if folder.startswith("v-"):
        name = rest
    if name not in _files():
        raise NotFoundException
    keep = "public, max-age=31536000, immutable" if folder == _version() else "no-cache"
    media_type = _MEDIA_TYPES[PurePath(name).suffix]
    return Response(_files()[name], media_type=media_type, headers={"cache-control": keep})
