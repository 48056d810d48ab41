"""Joining a league, following an invitation to one, and leaving."""

from typing import Any

from litestar import Response, get, post
from litestar.params import FromPath

from arena.accounts.pages import identity
from arena.accounts.pages.signing_in import Credentials
from arena.authors.views import my_bots
from arena.core import house
from arena.core.context import Arena
from arena.core.errors import Forbidden
from arena.games import get_variant
from arena.leagues.browsing import LeagueSummary, get_league
from arena.leagues.entrants import entries, invitations, withdrawal
from arena.leagues.entrants.entries import Entry
from arena.leagues.entrants.lineups import Member
from arena.leagues.pages.forms import entrant_in
from arena.leagues.pages.terms_form import Fields
from arena.site.access import asker, somebody
from arena.site.addresses import AnyRequest, client_address
from arena.site.errors import REFUSALS
from arena.site.form_pages import form_page
from arena.site.forms import read_form, see_other, typed_in
from arena.site.handlers import TheArena, Viewer
from arena.site.viewer import current_viewer, refuse_suspended


@get("/leagues/{slug:str}/join")
async def join_page(arena: TheArena, slug: FromPath[str]) -> Response[Any]:
    return await _join_page(arena, slug, {})


@post("/leagues/{slug:str}/join")
async def join(request: AnyRequest, arena: TheArena, slug: FromPath[str]) -> Response[Any]:
    person, fields = asker(), await typed_in(request)
    members = [Member("bot", bot) if (bot := fields.get("bot")) else Member("person", person.name)]
    for seat in ("partner", "third"):
        kind, _, name = fields.get(seat, "").partition(":")
        if kind == "bot":
            members.append(Member("bot", name))
        elif kind == "invitee":
            members.append(Member("invitee", ""))
    try:
        await entries.join_league(arena, person, slug, Entry(tuple(members), fields.get("team")))
    except REFUSALS as error:
        return await _join_page(arena, slug, fields, error)
    return see_other(f"/leagues/{slug}")


@get("/invitations/{token:str}")
async def invitation_page(arena: TheArena, token: FromPath[str]) -> Response[Any]:
    return await _invitation_page(arena, token)


@post("/invitations/{token:str}")
async def accept(
    request: AnyRequest, arena: TheArena, viewer: Viewer, token: FromPath[str]
) -> Response[Any]:
    refuse_suspended()
    form, bot = await read_form(request, Credentials), (await typed_in(request)).get("bot")
    try:
        if viewer is not None and not viewer.is_guest:
            slug = await entries.accept_invitation(arena, viewer, token, bot or None)
        else:
            signed_in, slug = await invitations.sign_up_by_invitation(
                arena, viewer, token, form.name, form.new_password, client_address(request)
            )
            await identity.enter_account(request, signed_in)
    except REFUSALS as error:
        return await _invitation_page(arena, token, form.name, error)
    return see_other(f"/leagues/{slug}")


@get("/leagues/{slug:str}/entrants/{entrant_id:str}/withdraw")
async def withdrawal_page(
    arena: TheArena, slug: FromPath[str], entrant_id: FromPath[str]
) -> Response[Any]:
    return await _withdrawal_page(arena, slug, entrant_id, {})


@post("/leagues/{slug:str}/entrants/{entrant_id:str}/withdraw")
async def withdraw(
    request: AnyRequest, arena: TheArena, slug: FromPath[str], entrant_id: FromPath[str]
) -> Response[Any]:
    person, fields = somebody(), await typed_in(request)
    league = await get_league(arena, slug, person)
    try:
        await withdrawal.withdraw(arena, person, slug, entrant_id, fields.get("reason", ""))
    except REFUSALS as error:
        return await _withdrawal_page(arena, slug, entrant_id, fields, error)
    if league.i_organise:
        return see_other(f"/leagues/{slug}/manage#entrants")
    is_shut_out = league.summary.visibility == "members" and league.summary.phase == "entering"
    return see_other("/leagues" if is_shut_out else f"/leagues/{slug}")


async def _join_page(
    arena: Arena, slug: str, typed: Fields, error: Exception | None = None
) -> Response[Any]:
    league = await get_league(arena, slug, current_viewer())
    summary = league.summary
    if error is None and (summary.phase != "entering" or summary.entry == "invitation"):
        return see_other(f"/leagues/{slug}")
    seats = [seat for entrant in league.entrants for seat in entrant.seats if seat.player]
    taken = {seat.player.name for seat in seats if seat.player and seat.player.kind == "bot"}
    return form_page(
        "leagues/entrants/join.html",
        error,
        league=summary,
        typed=typed,
        own_bots=[name for name in await _own_bots(arena, summary) if name not in taken],
        house_bots=house.levels(get_variant(summary.variant)),
    )


async def _invitation_page(
    arena: Arena, token: str, name: str | None = None, error: Exception | None = None
) -> Response[Any]:
    invitation = await invitations.get_invitation(arena, token, current_viewer())
    if invitation.status == "mine":
        return see_other(f"/leagues/{invitation.league.slug}")
    return form_page(
        "leagues/entrants/invitation.html",
        error,
        invitation=invitation,
        league=invitation.league,
        here=f"/invitations/{token}",
        name=name,
        own_bots=await _own_bots(arena, invitation.league),
    )


async def _withdrawal_page(
    arena: Arena, slug: str, entrant_id: str, typed: Fields, error: Exception | None = None
) -> Response[Any]:
    league = await get_league(arena, slug, somebody())
    entrant = entrant_in(league, entrant_id)
    if not (entrant.is_mine or league.i_organise):
        raise Forbidden("only the league's organiser can do that")
    return form_page(
        "leagues/entrants/withdraw.html", error, league=league.summary, entrant=entrant, typed=typed
    )


async def _own_bots(arena: Arena, league: LeagueSummary) -> list[str]:
    viewer = current_viewer()
    if viewer is None or viewer.is_guest or league.players == "people" or league.hand_ins:
        return []
    bots = await my_bots(arena, viewer)
    return [bot.name for bot in bots if league.variant in bot.variants and bot.status != "retired"]
