"""Handing in, and fetching what was handed in."""

from litestar import Response, get, put
from litestar.handlers import BaseRouteHandler
from litestar.params import FromPath
from litestar.response import Stream

from arena.leagues.hand_ins import folder, handing_in, queries
from arena.leagues.hand_ins.handing_in import MAX_BYTES
from arena.leagues.hand_ins.queries import HandIn, HandInList
from arena.site.access import asker
from arena.site.addresses import AnyRequest, Connection, arena_of, is_for_api, site_url
from arena.site.api_conventions import NEEDS_TOKEN, errors, with_token
from arena.site.downloads import file_spec, saved_as
from arena.site.handlers import TheArena

FORM_BYTES = 4096
"""What a form adds to its file."""

_ARCHIVE = "application/octet-stream"


async def may_hand_in(connection: Connection, _handler: BaseRouteHandler) -> None:
    """Before the body is read, by the length that it declares."""
    declared = connection.headers.get("content-length", "")
    size = int(declared) if declared.isascii() and declared.isdigit() else 0
    size -= 0 if is_for_api(connection) else FORM_BYTES
    slug = connection.path_params["slug"]
    await handing_in.check_hand_in(arena_of(connection), asker(), slug, size)


@get("/leagues/{slug:str}/hand-ins", **with_token(404))
async def list_hand_ins(arena: TheArena, slug: FromPath[str]) -> HandInList:
    """The deadline and your entrant's hand-in, or for the organiser everybody's."""
    return await queries.list_hand_ins(arena, slug, asker())


@put(
    "/leagues/{slug:str}/hand-in",
    guards=[may_hand_in],
    request_max_body_size=MAX_BYTES,
    **with_token(403, 404, 409, 413, 429),
)
async def hand_in(request: AnyRequest, arena: TheArena, slug: FromPath[str]) -> HandIn:
    """Hand in the .zip or .tar.gz file that is the request's body, in place of your last."""
    return await handing_in.hand_in(arena, asker(), slug, await request.body())


@get(
    "/leagues/{slug:str}/hand-ins/{id:str}",
    security=NEEDS_TOKEN,
    responses={**file_spec(_ARCHIVE, "The archive as it came."), **errors(401, 403, 404)},
)
async def get_hand_in(arena: TheArena, slug: FromPath[str], id: FromPath[str]) -> Response[bytes]:
    """An entrant's hand-in, for its own people and the organiser."""
    row = await queries.get_archive(arena, asker(), slug, id)
    name = f"{slug}-{row.sha256[:8]}{row.ending}"
    return Response(row.content, media_type=_ARCHIVE, headers=saved_as(name))


@get(
    "/leagues/{slug:str}/hand-ins.zip",
    security=NEEDS_TOKEN,
    responses={**file_spec("application/zip", "One folder."), **errors(401, 403, 404, 429)},
)
async def export_hand_ins(request: AnyRequest, arena: TheArena, slug: FromPath[str]) -> Stream:
    """For the organiser: every hand-in by roster id, the roster, and a league file to play them."""
    pieces = await folder.zipped_folder(arena, asker(), slug, site_url(request))
    return Stream(pieces, media_type="application/zip", headers=saved_as(f"{slug}.zip"))
