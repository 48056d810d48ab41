"""An organiser sees how a roster was understood, corrects that, and invites those in it.

The roster's text travels in the form, so nothing is kept until somebody is invited.
"""

from typing import Any

from litestar import Response, get, post
from litestar.params import FromPath
from msgspec import Struct

from arena.competition.roster import Choices, Roster
from arena.competition.roster_columns import Column
from arena.competition.roster_rows import MAX_LINES
from arena.core.context import Arena
from arena.core.errors import Invalid
from arena.leagues.browsing import get_summary
from arena.leagues.entrants.rosters import BadRoster, invite_roster, preview_roster
from arena.leagues.entrants.workbooks import MAX_WORKBOOK_BYTES
from arena.leagues.pages.forms import its_organiser_only
from arena.site.access import asker
from arena.site.addresses import AnyRequest
from arena.site.errors import REFUSALS, sentence_of
from arena.site.form_pages import form_page
from arena.site.forms import MAX_BODY_BYTES, pasted_or_uploaded, read_form, see_other
from arena.site.handlers import TheArena


class _Form(Struct):
    text: str = ""
    columns: list[Column] = []
    shown: str = ""
    """The columns by which the page read its rows."""
    keep: list[int] = []
    invite: bool = False
    guests: bool | None = None

    def choices(self) -> Choices:
        if not self.columns:
            return Choices()
        ticks = dict.fromkeys(range(MAX_LINES + 2), False) | dict.fromkeys(self.keep, True)
        return Choices(self.columns, ticks)


@get("/leagues/{slug:str}/roster", guards=[its_organiser_only])
async def roster_page(arena: TheArena, slug: FromPath[str]) -> Response[Any]:
    return await _page(arena, slug, "", None)


@post(
    "/leagues/{slug:str}/roster",
    guards=[its_organiser_only],
    request_max_body_size=MAX_WORKBOOK_BYTES + MAX_BODY_BYTES,
)
async def send_roster(request: AnyRequest, arena: TheArena, slug: FromPath[str]) -> Response[Any]:
    form = await read_form(request, _Form)
    text, roster = form.text, None
    try:
        sent = await pasted_or_uploaded(request)
        text, roster = await preview_roster(arena, asker(), slug, sent, form.choices())
        if not form.invite or form.shown.split() != roster.columns:
            return await _page(arena, slug, text, roster, is_unseen=form.invite, guests=form.guests)
        await invite_roster(arena, asker(), slug, roster, form.guests)
    except REFUSALS as error:
        return await _page(arena, slug, text, roster, error, guests=form.guests)
    return see_other(f"/leagues/{slug}/manage#entrants")


async def _page(
    arena: Arena,
    slug: str,
    text: str,
    roster: Roster | None,
    error: Exception | None = None,
    *,
    is_unseen: bool = False,
    guests: bool | None = None,
) -> Response[Any]:
    problems = error.problems if isinstance(error, BadRoster) else ()
    return form_page(
        "leagues/entrants/roster.html",
        error,
        league=await get_summary(arena, slug, asker()),
        text=text,
        roster=roster,
        is_unseen=is_unseen,
        guests=guests,
        refused=bool(problems),
        problems=problems,
        sentence=lambda cause: sentence_of(Invalid(cause)),
    )
