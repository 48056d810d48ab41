"""What `arena league publish` calls."""

from litestar import delete, post
from litestar.params import FromPath, JSONBody

from arena.leagues.pages.forms import its_organiser_only
from arena.leagues.publishing import beginning, replaying, taking_back
from arena.leagues.publishing.messages import MAX_BODY_BYTES, Published, Run, Steps
from arena.site.access import asker, organisers_only
from arena.site.api_conventions import with_token
from arena.site.handlers import TheArena

_SENDING = {
    "status_code": 200,
    "request_max_body_size": MAX_BODY_BYTES,
    **with_token(403, 404, 409, 413, 429),
}


@post("/publications", guards=[organisers_only], **_SENDING)
async def begin_publishing(arena: TheArena, data: JSONBody[Run]) -> Published:
    """Begin to publish a league that was played elsewhere, or learn how far that has got."""
    return await beginning.begin_publishing(arena, asker(), data)


@post("/leagues/{slug:str}/publication", guards=[its_organiser_only], **_SENDING)
async def publish_steps(arena: TheArena, slug: FromPath[str], data: JSONBody[Steps]) -> Published:
    """Send more of its records. Each is verified, and the site counts the standings itself."""
    return await replaying.publish_steps(arena, asker(), slug, data)


@delete("/leagues/{slug:str}/publication", **with_token(403, 404, 409))
async def take_publication_back(arena: TheArena, slug: FromPath[str]) -> None:
    """Delete the published matches and standings. Entrants and their hand-ins stay."""
    await taking_back.take_back(arena, asker(), slug)
