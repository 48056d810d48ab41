"""An evening: who has come, which tables are out, and the round's clock."""

from typing import Annotated, Any

from litestar import get, post
from litestar.params import FromPath, JSONBody
from msgspec import Meta, Struct

from arena.competition.stages.stage import MAX_ENTRANTS
from arena.leagues.api.setup import CHANGING, entrants_among
from arena.leagues.entrants.adding import Entry
from arena.leagues.entrants.browsing import EntrantSummary
from arena.leagues.evening import check_in as checking_in
from arena.leagues.evening import controls
from arena.leagues.evening.board import Room, get_desk
from arena.leagues.evening.places import Place, PlaceWatcher
from arena.leagues.pages.forms import its_organiser_only
from arena.site.access import asker
from arena.site.api_conventions import errors, with_token
from arena.site.handlers import TheArena
from arena.site.viewer import current_viewer

_ACTING: dict[str, Any] = {**CHANGING, "status_code": 200}


class CheckIn(Struct, frozen=True, forbid_unknown_fields=True):
    checked_in: bool = True
    entrants: Annotated[list[str], Meta(max_length=MAX_ENTRANTS)] | None = None
    """Their ids, for the organiser. By default your own."""


class MoreTime(Struct, frozen=True, forbid_unknown_fields=True):
    minutes: int
    fixture: int | None = None
    """Its number. By default every table that is out."""


@get("/leagues/{slug:str}/evening", responses=errors(404))
async def get_evening(arena: TheArena, slug: FromPath[str]) -> Room:
    """The round in play: its tables, who is at them, its byes and its clock."""
    return (await get_desk(arena, slug, current_viewer())).board.room


@get("/leagues/{slug:str}/evening/me", **with_token(404))
async def get_my_place(arena: TheArena, slug: FromPath[str]) -> Place:
    """Where you stand, and what you are waiting for."""
    return (await PlaceWatcher(arena, slug, asker()).look())[1]


@post("/leagues/{slug:str}/check-in", **_ACTING)
async def check_in(
    arena: TheArena, slug: FromPath[str], data: JSONBody[CheckIn]
) -> list[EntrantSummary]:
    """Check in, or undo that. After the draw of a Swiss stage, it is a late entry."""
    ids = await checking_in.check_in(arena, asker(), slug, data.entrants, data.checked_in)
    return await entrants_among(arena, slug, *ids)


@post("/leagues/{slug:str}/late-entries", guards=[its_organiser_only], **CHANGING)
async def enter_late(arena: TheArena, slug: FromPath[str], data: JSONBody[Entry]) -> EntrantSummary:
    """Add an entrant to a first stage that is Swiss, from its next round."""
    entrant_id = await checking_in.enter_late(arena, asker(), slug, data)
    return (await entrants_among(arena, slug, entrant_id))[0]


@post("/leagues/{slug:str}/evening/more-time", guards=[its_organiser_only], **_ACTING)
async def give_more_time(arena: TheArena, slug: FromPath[str], data: JSONBody[MoreTime]) -> Room:
    """Lengthen the round's clock, and the wait for those who have not come."""
    await controls.give_time(arena, asker(), slug, data.minutes, data.fixture)
    return (await get_desk(arena, slug, asker())).board.room
