"""What somebody who follows an invitation finds."""

from typing import Literal

from msgspec import Struct
from sqlmodel import Session

from arena.accounts import signing_up
from arena.accounts.names import checked_name
from arena.accounts.passwords import hash_new_password
from arena.accounts.sessions import SignedIn, open_session
from arena.core.context import Arena
from arena.core.errors import Forbidden
from arena.core.person import Person, person_of
from arena.leagues.browsing import LeagueSummary, summary_of
from arena.leagues.entrants.entries import invitation_rows, take_seat
from arena.leagues.entrants.lineups import owner_of
from arena.leagues.queries import Lineup, lineup_of, terms_of
from arena.store.tables import LeagueRow, PlayerRow, SwitchRow


class Invitation(Struct, frozen=True):
    league: LeagueSummary
    status: Literal["open", "mine", "used", "closed"]
    invitee: str | None
    """What the inviter called them."""
    team: str | None
    partner: str | None
    """In a trio, both names as "Ana & Bruno"."""
    can_sign_up: bool
    """Whether a newcomer can make an account. An organiser's invitation opens a closed site."""


async def get_invitation(arena: Arena, token: str, viewer: Person | None) -> Invitation:
    """Its holder sees the league's terms even if that is for members only."""

    def read(session: Session) -> Invitation:
        seat, entrant, league = invitation_rows(session, token)
        lineup = lineup_of(session, entrant.id)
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
            " & ".join(filter(None, partners)) or None,
            _may_sign_up(session, league, lineup),
        )

    return await arena.database.read(read)


async def sign_up_by_invitation(
    arena: Arena, guest: Person | None, token: str, name: str, password: str, address: str
) -> tuple[SignedIn, str]:
    """Make an account and take the seat, or do neither. Also returns the league's slug."""
    await arena.database.read(lambda session: invitation_rows(session, token))
    name = checked_name(name)
    signing_up.spend_sign_up(arena, address)
    password_hash = await hash_new_password(password, name)

    def write(session: Session) -> tuple[SignedIn, str]:
        _, entrant, league = invitation_rows(session, token)
        lineup = lineup_of(session, entrant.id)
        if not _may_sign_up(session, league, lineup):
            raise Forbidden("sign-up is closed on this site")
        now = arena.clock.now_ms()
        rows = signing_up.add_account(session, guest, name, password_hash, "player", now)
        slug = take_seat(session, person_of(*rows), token)
        return open_session(session, *rows, now), slug

    return await arena.database.write(write)


def _may_sign_up(session: Session, league: LeagueRow, lineup: Lineup) -> bool:
    """Or else anybody in an open league could make accounts by inviting partners."""
    if session.get(SwitchRow, signing_up.SIGN_UP_CLOSED) is None:
        return True
    terms = terms_of(league)
    is_approved = terms.entry != "open" and lineup.entrant.status != "applied"
    seats_people = terms.players != "bots" or terms.hand_ins is not None
    return seats_people and (is_approved or lineup.is_from_roster)
