"""The guide for bot authors, and the files that it has them fetch."""

import asyncio

from litestar import MediaType, Response, get
from litestar.params import FromPath

from arena.authors import practice, submission
from arena.authors.gateway.server_key import server_key
from arena.authors.pages import kit
from arena.authors.pages.commands import STARTER_PORT, commands_for, site_host
from arena.core.context import Arena
from arena.core.errors import NotFound
from arena.protocol.messages import MAX_CALLS, MAX_NOTE_CHARS, MAX_REPLY_BYTES
from arena.protocol.transport import PINNED_NAME, is_loopback
from arena.referee.match import DEFAULTS_TO_LEAVE
from arena.seats.addresses import Address
from arena.seats.guard import NotAllowed
from arena.site.addresses import AnyRequest
from arena.site.handlers import TheArena, Viewer
from arena.site.rendering import page

_LIMITS = {
    "bots": submission.MAX_BOTS_PER_ACCOUNT,
    "new_bots": submission.NEW_BOTS_PER_ACCOUNT.amount,
    "checks": submission.CHECKS_PER_ACCOUNT.amount,
    "at_once": submission.MAX_AT_ONCE,
    "usual_at_once": submission.DEFAULT_AT_ONCE,
    "per_day": submission.MAX_PER_DAY,
    "usual_per_day": submission.DEFAULT_PER_DAY,
    "practices": practice.PRACTICES_PER_ACCOUNT.amount,
    "faults": DEFAULTS_TO_LEAVE,
    "calls": MAX_CALLS,
    "reply_kib": MAX_REPLY_BYTES // 1024,
    "note": MAX_NOTE_CHARS,
}


@get("/bots/guide")
async def guide_page(request: AnyRequest, arena: TheArena, viewer: Viewer) -> Response[str]:
    owner = None if viewer is None or viewer.is_guest else viewer.name
    is_local = is_loopback(site_host(request)) and await _dials_loopback(arena)
    return page(
        "authors/guide.html",
        owner=owner,
        commands=commands_for(request, owner or "ACCOUNT"),
        example_address=f"127.0.0.1:{STARTER_PORT}" if is_local else "tls://bot.example.org:443",
        pinned_name=PINNED_NAME,
        is_local=is_local,
        protos=list(kit.protos()),
        limits=_LIMITS,
        turn_seconds=arena.settings.bot_turn_seconds,
        wake_seconds=arena.settings.wake_seconds,
    )


@get("/bots/kit/{path:path}")
async def kit_file(arena: TheArena, path: FromPath[str]) -> Response[bytes]:
    name = path.lstrip("/")
    if name == kit.wheel_name():
        return Response(await asyncio.to_thread(kit.wheel), media_type="application/zip")
    if name == "arena.pem":
        return Response((await server_key(arena.database)).certificate, media_type=MediaType.TEXT)
    if name == "protos.zip":
        return Response(kit.protos_zip(), media_type="application/zip")
    if name.startswith("protos/") and (text := kit.protos().get(name.removeprefix("protos/"))):
        return Response(text, media_type=MediaType.TEXT)
    raise NotFound("there is no such file: the guide for bots links to those that there are")


async def _dials_loopback(arena: Arena) -> bool:
    try:
        await arena.bot_lines.guard.resolve(Address("127.0.0.1", STARTER_PORT))
    except NotAllowed:
        return False
    return True
