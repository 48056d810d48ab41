"""Getting into a league before it starts: joining, being added or invited, and approval."""

from collections.abc import Sequence

from limits import parse
from sqlalchemy import delete
from sqlmodel import Session, col, select

from arena.accounts.queries import find_person
from arena.core.context import Arena
from arena.core.errors import Forbidden, NotFound, Refused
from arena.core.person import Person, require_account
from arena.leagues.access import entrant_row, league_row, organised_league
from arena.leagues.entrants.adding import BadEntry as BadEntry
from arena.leagues.entrants.adding import Entry as Entry
from arena.leagues.entrants.adding import add_entrants
from arena.leagues.entrants.consent import admit, drop_requests
from arena.leagues.entrants.lineups import KnownGuest, Member, check_lineup, owner_of, player_for
from arena.leagues.entrants.names import tell_apart
from arena.leagues.queries import lineup_of, terms_of
from arena.store.tables import EntrantPlayerRow, EntrantRow, HandInRow, LeagueRow, PlayerRow

_JOINS_PER_ACCOUNT = parse("30/minute")


async def add_entries(
    arena: Arena, person: Person, slug: str, entries: Sequence[Entry]
) -> list[str]:
    """The organiser adds all of these or none. Returns the entrants' ids."""
    return await arena.database.write(
        lambda session: enter_all(session, organised_league(session, slug, person), entries)
    )


def enter_all(session: Session, league: LeagueRow, entries: Sequence[Entry]) -> list[str]:
    _require_taking_entries(league)
    return [entrant.public_id for entrant in add_entrants(session, league, entries)]


def known_member(session: Session, name: str, key: int | None) -> Member:
    """The account or the guest with that key. With none, or one that is gone, a new guest."""
    rows = None if key is None else find_person(session, key)
    if rows is None:
        return Member("guest", name)
    player, person = rows
    if person.password_hash is not None:
        return Member("person", player.name)
    return KnownGuest("guest", name, key=player.id)


async def join_league(arena: Arena, person: Person, slug: str, entry: Entry) -> str:
    """Enter oneself or one's own bots. A partner is a house bot, one's own, or an invitee."""
    require_account(person)
    arena.rates.spend(_JOINS_PER_ACCOUNT, "join", person.key)

    def write(session: Session) -> str:
        league = league_row(session, slug, person)
        _require_taking_entries(league)
        terms = terms_of(league)
        if terms.entry == "invitation":
            raise Forbidden("this league is by invitation")
        # Outside ids are the organiser's, and being told that one is taken would give it away.
        if any(member.outside_id for member in entry.members):
            raise Forbidden("only the league's organiser can give an outside id")
        players = [player_for(session, terms, member) for member in entry.members]
        owners = {owner_of(session, player) for player in players if player is not None}
        if owners - {None} != {person.key} or any(m.kind == "guest" for m in entry.members):
            raise Forbidden("you can enter only yourself or your own bots: invite a partner")
        try:
            (entrant,) = add_entrants(session, league, [entry], by_owners=True)
        except BadEntry as error:
            raise error.refusal from None
        if terms.entry == "approval":
            entrant.status = "applied"
        return entrant.public_id

    return await arena.database.write(write)


async def approve_entrant(arena: Arena, person: Person, slug: str, entrant_id: str) -> None:
    def write(session: Session) -> None:
        league = organised_league(session, slug, person)
        _require_taking_entries(league)
        admit(session, entrant_row(session, league, entrant_id))

    await arena.database.write(write)


async def accept_invitation(
    arena: Arena, person: Person, token: str, bot: str | None = None
) -> str:
    """Take an invited seat, oneself or with a bot of one's own. Returns the league's slug."""
    require_account(person)
    return await arena.database.write(lambda session: take_seat(session, person, token, bot))


def take_seat(session: Session, person: Person, token: str, bot: str | None = None) -> str:
    seat, entrant, league = invitation_rows(session, token)
    if seat.player_id is not None:
        if owner_of(session, session.get_one(PlayerRow, seat.player_id)) == person.key:
            return league.slug
        raise Refused("somebody else has already used this invitation")
    _require_taking_entries(league)
    member = Member("bot", bot) if bot else Member("person", person.name)
    player = player_for(session, terms_of(league), member)
    if player is None or owner_of(session, player) != person.key:
        raise Forbidden("you can enter only yourself or your own bots: invite a partner")
    seat.player_id = player.id
    if player.kind == "bot" or terms_of(league).hand_ins:
        # As anywhere, a bot that was invited alone fills both seats of its side.
        for twin in lineup_of(session, entrant.id).open_seats:
            if twin.invitation is None:
                twin.player_id = player.id
    check_lineup(session, league, entrant)
    tell_apart(session, entrant)
    if entrant.status == "invited":
        admit(session, entrant)
    return league.slug


def invitation_rows(session: Session, token: str) -> tuple[EntrantPlayerRow, EntrantRow, LeagueRow]:
    """Looking uses nothing up, so a chat app's preview does no harm."""
    seat = session.exec(
        select(EntrantPlayerRow).where(EntrantPlayerRow.invitation == token)
    ).first()
    if seat is None:
        raise NotFound("this invitation does not exist, or has been taken back")
    entrant = session.get_one(EntrantRow, seat.entrant_id)
    return seat, entrant, session.get_one(LeagueRow, entrant.league_id)


def remove_entrant(session: Session, entrant: EntrantRow) -> None:
    """Before the start, which leaves no trace."""
    drop_requests(session, entrant)
    session.exec(delete(EntrantPlayerRow).where(col(EntrantPlayerRow.entrant_id) == entrant.id))
    session.exec(delete(HandInRow).where(col(HandInRow.entrant_id) == entrant.id))
    session.delete(entrant)


def _require_taking_entries(league: LeagueRow) -> None:
    if not league.taking_entries:
        raise Refused("entries to this league have closed")
