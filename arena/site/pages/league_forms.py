"""What the forms of a league's pages have in common."""

from litestar.datastructures import UploadFile
from msgspec import Struct

from arena.competition.roster import MAX_BYTES
from arena.service.browsing_entrants import EntrantSummary
from arena.service.browsing_leagues import League, get_league
from arena.service.context import Arena
from arena.service.errors import Invalid, NotFound
from arena.service.league_terms import organised_terms
from arena.service.person import Person, require_account
from arena.site.addresses import AnyRequest
from arena.site.forms import read_form
from arena.site.identity import current_viewer, refuse_suspended

MAX_UPLOAD_BYTES = 4 * MAX_BYTES
"""Room for a workbook sent by mistake, which then gets advice and not just a refusal."""


class _Pasted(Struct):
    text: str = ""


def asker() -> Person:
    refuse_suspended()
    return require_account(current_viewer())


async def organised(arena: Arena, slug: str) -> League:
    """The league, if the asker may change it."""
    await organised_terms(arena, asker(), slug)
    return await get_league(arena, slug, asker())


def entrant_in(league: League, entrant_id: str) -> EntrantSummary:
    for entrant in league.entrants:
        if entrant.id == entrant_id:
            return entrant
    raise NotFound("this league has no such entrant")


async def pasted_or_uploaded(request: AnyRequest) -> bytes:
    text = (await read_form(request, _Pasted)).text
    upload = (await request.form()).get("file")
    if isinstance(upload, UploadFile) and (data := await upload.read()):
        return data
    if not text.strip():
        raise Invalid("paste the text or choose a file")
    return text.encode()
