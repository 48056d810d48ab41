"""Turning a roster into invitations, and what somebody who follows one finds."""

from typing import Literal

from msgspec import Struct
from sqlmodel import Session

from arena.competition.names import name_key
from arena.competition.roster import Pairs, RosterError, on_line, read_roster
from arena.errors import Phrase, quoted
from arena.games import get_variant
from arena.service import accounts
from arena.service.browsing_entrants import Lineup, lineups
from arena.service.browsing_leagues import LeagueSummary, summary_of
from arena.service.context import Arena
from arena.service.errors import Forbidden, Invalid
from arena.service.league_access import organised_league
from arena.service.league_entries import BadEntry, Entry, enter_all, invitation_rows, take_seat
from arena.service.league_lineups import Member, owner_of
from arena.service.league_terms import organised_terms
from arena.service.passwords import hash_new_password
from arena.service.person import Person, person_of
from arena.service.person_names import checked_name
from arena.service.sessions import SignedIn, open_session
from arena.store.leagues import terms_of
from arena.store.tables import EntrantRow, LeagueRow, PlayerRow, SwitchRow

MAX_PROBLEMS = 20


class BadRoster(Invalid):
    def __init__(self, *problems: Phrase) -> None:
        self.problems = problems[:MAX_PROBLEMS]
        super().__init__("; ".join(self.problems))


class Invitation(Struct, frozen=True):
    league: LeagueSummary
    status: Literal["open", "mine", "used", "closed"]
    invitee: str | None
    """What the inviter called them."""
    team: str | None
    partner: str | None
    can_sign_up: bool
    """Whether a newcomer can make an account. An organiser's invitation opens a closed site."""


async def import_roster(arena: Arena, person: Person, slug: str, data: bytes) -> list[str]:
    """Invite everybody in it, or nobody. Returns the entrants' ids."""
    terms = await organised_terms(arena, person, slug)
    variant = get_variant(terms.variant)
    pairs: Pairs = "allowed" if terms.players == "bots" else "always"
    try:
        roster = read_roster(data, "never" if variant.players == variant.sides else pairs)
    except RosterError as error:
        raise BadRoster(*error.problems) from None
    entries = [
        Entry(tuple(Member("invitee", one.name, one.outside_id) for one in row.people), row.team)
        for row in roster
    ]

    def write(session: Session) -> list[str]:
        league = organised_league(session, slug, person)
        # With no ids, nothing else would stop the same list being sent twice.
        known = {
            name_key(seat.roster_name): seat.outside_id
            for lineup in lineups(session, EntrantRow.league_id == league.id).values()
            for seat, _ in lineup.seats
            if seat.roster_name
        }
        if again := [
            on_line(row.line, Phrase("%(name)s is already in this league", name=quoted(one.name)))
            for row in roster
            for one in row.people
            if (key := name_key(one.name)) in known and not (one.outside_id and known[key])
        ]:
            raise BadRoster(*again)
        try:
            return enter_all(session, league, entries)
        except BadEntry as error:
            raise BadRoster(on_line(roster[error.index].line, error.args[0])) from None

    return await arena.database.write(write)


async def get_invitation(arena: Arena, token: str, viewer: Person | None) -> Invitation:
    """Its holder sees the league's terms even if that is for members only."""

    def read(session: Session) -> Invitation:
        seat, entrant, league = invitation_rows(session, token)
        lineup = lineups(session, EntrantRow.id == entrant.id)[entrant.id]
        summary = summary_of(session, league)
        if seat.player_id is not None:
            owner = owner_of(session, session.get_one(PlayerRow, seat.player_id))
            if viewer is not None and viewer.key == owner:
                return Invitation(summary, "mine", None, None, None, False)
            return Invitation(summary, "used", None, None, None, False)
        if not league.taking_entries:
            return Invitation(summary, "closed", None, None, None, False)
        partners = [p.name if p else s.roster_name for s, p in lineup.seats if s is not seat]
        return Invitation(
            summary,
            "open",
            seat.roster_name,
            entrant.name or None,
            partners[0] if partners else None,
            _may_sign_up(session, league, lineup),
        )

    return await arena.database.read(read)


async def sign_up_by_invitation(
    arena: Arena, guest: Person | None, token: str, name: str, password: str, address: str
) -> tuple[SignedIn, str]:
    """Make an account and take the seat, or do neither. Also returns the league's slug."""
    await arena.database.read(lambda session: invitation_rows(session, token))
    name = checked_name(name)
    accounts.spend_sign_up(arena, address)
    password_hash = await hash_new_password(password, name)

    def write(session: Session) -> tuple[SignedIn, str]:
        _, entrant, league = invitation_rows(session, token)
        lineup = lineups(session, EntrantRow.id == entrant.id)[entrant.id]
        if not _may_sign_up(session, league, lineup):
            raise Forbidden("sign-up is closed on this site")
        now = arena.clock.now_ms()
        rows = accounts.add_account(session, guest, name, password_hash, "player", now)
        slug = take_seat(session, person_of(*rows), token)
        return open_session(session, *rows, now), slug

    return await arena.database.write(write)


def _may_sign_up(session: Session, league: LeagueRow, lineup: Lineup) -> bool:
    """Or else anybody in an open league could make accounts by inviting partners."""
    if session.get(SwitchRow, accounts.SIGN_UP_CLOSED) is None:
        return True
    terms = terms_of(league)
    is_approved = terms.entry != "open" and lineup.entrant.status != "applied"
    return terms.players != "bots" and (is_approved or lineup.is_from_roster)
