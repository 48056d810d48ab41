"""Entrants with no accounts: the guest who stands for each of their people, and their codes."""

import secrets

from sqlmodel import Session

from arena.accounts.names import is_reserved
from arena.accounts.signing_up import add_guest
from arena.competition.names import clean_name
from arena.competition.terms import Terms
from arena.core.errors import Invalid, as_invalid
from arena.leagues.entrants.lineups import KnownGuest, Member
from arena.leagues.queries import terms_of
from arena.store.tables import EntrantPlayerRow, LeagueRow
from arena.tables.opening import CODE_ALPHABET

CODE_LENGTH = 8


def new_code() -> str:
    return "".join(secrets.choice(CODE_ALPHABET) for _ in range(CODE_LENGTH))


def takes_guests(terms: Terms) -> bool:
    """Whether a roster's people are entered as they are, unless the organiser says otherwise."""
    return terms.real_cards or terms.is_evening


def guest_name(terms: Terms, member: Member) -> str:
    """A guest's seat goes by this, whoever comes to hold it."""
    if terms.players == "bots":
        raise Invalid("this league is for bots only")
    with as_invalid():
        name = clean_name(member.name)
    if is_reserved(name):
        raise Invalid("that name is kept for the site and its bots: choose another")
    return name


def seat_guest(session: Session, league: LeagueRow, seat: EntrantPlayerRow, member: Member) -> int:
    """Returns the guest's key."""
    seat.roster_name = guest_name(terms_of(league), member)
    if isinstance(member, KnownGuest):
        key = member.key
    else:
        key = add_guest(session, seat.roster_name, league.created_at)[0].id
    seat.player_id = seat.guest_id = key
    return key
