"""The demo's standing invitation: a league that a visitor can join, and play in minutes later."""

import asyncio
import contextlib
import secrets
from datetime import timedelta

from sqlmodel import Session

from arena.accounts.names import account_named
from arena.accounts.signing_up import create_account
from arena.competition.terms import Terms
from arena.core import house
from arena.core.context import Arena
from arena.core.errors import Invalid, NotFound, Refused, TooMany
from arena.core.person import Person, person_of
from arena.games import get_variant
from arena.leagues.browsing import get_league, list_leagues
from arena.leagues.entrants.entries import BadEntry, Entry, add_entries
from arena.leagues.entrants.lineups import Member
from arena.leagues.setup import change_league, create_league
from arena.leagues.terms import checked_terms
from arena.store.players import HOUSE
from arena.times import moment

_ORGANISER = "Demo Club"
_NAME = "Visitors' Cup"
_VARIANT = "truco-2p-15"
_REGULARS = ("Don Ramón", "La Negra", "El Tano")
_LEAST_NOTICE = timedelta(seconds=45)
_LOOK_SECONDS = 2


async def host_visitors(arena: Arena) -> None:
    """Until it is cancelled."""
    organiser = await demo_organiser(arena)
    while organiser.has_role("organiser"):
        # The league may start, or an admin change it, between one step and the next.
        with contextlib.suppress(Invalid, NotFound, Refused, TooMany):
            await keep_a_league_open(arena, organiser)
        await asyncio.sleep(_LOOK_SECONDS)


async def demo_organiser(arena: Arena) -> Person:
    """An account whose password nobody knows."""

    def read(session: Session) -> Person | None:
        rows = account_named(session, _ORGANISER)
        return None if rows is None else person_of(*rows)

    return await arena.database.read(read) or await create_account(
        arena, _ORGANISER, secrets.token_hex(24), "organiser"
    )


async def keep_a_league_open(arena: Arena, organiser: Person) -> None:
    """Its start is put off until somebody joins, so an idle demo does not pile leagues up."""
    latest = (await list_leagues(arena, of=organiser, limit=1)).items
    if not latest or latest[0].phase != "entering":
        number = latest[0].name.rpartition(" ")[2] if latest else "0"
        season = int(number) + 1 if number.isdecimal() else 2
        name = _NAME if season == 1 else f"{_NAME} {season}"
        slug = await create_league(arena, organiser, _terms(arena, name))
        for place, regular in enumerate(_REGULARS):
            await _add_regular(arena, organiser, slug, regular, place)
        return
    league = await get_league(arena, latest[0].slug, organiser)
    summary, soon = league.summary, moment(arena.clock.now_ms()) + _LEAST_NOTICE
    if all(player.id.startswith(HOUSE) for row in league.standings for player in row.players):
        if summary.entries_close_at is None or summary.entries_close_at < soon:
            await change_league(arena, organiser, summary.slug, _terms(arena, summary.name))
    elif summary.entrants % 2:
        # With an odd number, a visitor might sit out the first round.
        await _add_regular(arena, organiser, summary.slug, f"Parroquiano {summary.entrants}", 1)


async def _add_regular(arena: Arena, organiser: Person, slug: str, name: str, place: int) -> None:
    levels = house.levels(get_variant(_VARIANT))[:3]
    bot = (Member("bot", levels[-1 - place % len(levels)]),)
    try:
        await add_entries(arena, organiser, slug, [Entry(bot, name)])
    except BadEntry:
        # A visitor has signed up under that name.
        await add_entries(arena, organiser, slug, [Entry(bot)])


def _terms(arena: Arena, name: str) -> Terms:
    start = (moment(arena.clock.now_ms()) + timedelta(minutes=2)).replace(second=0, microsecond=0)
    return checked_terms(
        {
            "name": name,
            "variant": _VARIANT,
            "players": "both",
            "entry": "open",
            "schedule": {"timezone": "UTC", "first_round": start, "every": "30 minutes"},
        }
    )
