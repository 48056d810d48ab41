"""Getting into a league before it starts: joining, being added or invited, and approval."""

import secrets
from collections.abc import Sequence

from limits import parse
from msgspec import Struct
from sqlalchemy import delete, func
from sqlmodel import Session, col, select

from arena.accounts.queries import find_person
from arena.competition.names import clean_name
from arena.competition.terms import MAX_ENTRANTS
from arena.core.context import Arena
from arena.core.errors import Forbidden, Invalid, NotFound, Refused, as_invalid
from arena.core.person import Person, require_account
from arena.errors import ArenaError, Phrase, quoted
from arena.games import get_variant
from arena.leagues.access import entrant_row, league_row, organised_league
from arena.leagues.entrants.consent import admit, ask_owners, drop_requests
from arena.leagues.entrants.guests import new_code, seat_guest
from arena.leagues.entrants.lineups import KnownGuest, Member, check_lineup, owner_of, player_for
from arena.leagues.entrants.names import name_newcomer, names_in, tell_apart
from arena.leagues.queries import lineup_of, terms_of
from arena.referee.match import new_id
from arena.store.tables import EntrantPlayerRow, EntrantRow, LeagueRow, PlayerRow

_JOINS_PER_ACCOUNT = parse("30/minute")


class Entry(Struct, frozen=True, forbid_unknown_fields=True):
    """An entrant to be. In pairs it has two members, or one bot that fills both seats."""

    members: tuple[Member, ...]
    name: str | None = None
    """Without one, it goes by its players' names."""


class BadEntry(Invalid):
    """One of several entries was refused, and so none was added."""

    def __init__(self, index: int, cause: ArenaError) -> None:
        super().__init__(*cause.args)
        self.index = index
        self.cause = cause.args[0] if isinstance(cause.args[0], Phrase) else Phrase(cause.args[0])


async def add_entries(
    arena: Arena, person: Person, slug: str, entries: Sequence[Entry]
) -> list[str]:
    """The organiser adds all of these or none. Returns the entrants' ids."""
    return await arena.database.write(
        lambda session: enter_all(session, organised_league(session, slug, person), entries)
    )


def enter_all(session: Session, league: LeagueRow, entries: Sequence[Entry]) -> list[str]:
    _require_taking_entries(league)
    ids, names = [], names_in(session, league.id)
    for index, entry in enumerate(entries):
        try:
            entrant = _add_entrant(session, league, entry, names)
        except (Invalid, Refused) as error:
            raise BadEntry(index, error) from None
        ask_owners(session, league, entrant)
        admit(session, entrant)
        ids.append(entrant.public_id)
    return ids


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
        entrant = _add_entrant(session, league, entry, names_in(session, league.id))
        if terms.entry == "approval":
            entrant.status = "applied"
        else:
            admit(session, entrant)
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
    if player.kind == "bot":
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
    session.delete(entrant)


def _require_taking_entries(league: LeagueRow) -> None:
    if not league.taking_entries:
        raise Refused("entries to this league have closed")


def _add_entrant(session: Session, league: LeagueRow, entry: Entry, names: set[str]) -> EntrantRow:
    terms, members = terms_of(league), list(entry.members)
    variant = get_variant(terms.variant)
    seats = variant.players // variant.sides
    fills_both = len(members) == 1 and (members[0].kind == "bot" or terms.players == "bots")
    if len(members) != seats and not fills_both:
        if seats == 2:
            raise Invalid("this league is played in pairs: give two players, or one bot")
        raise Invalid("this league is not played in pairs: give one player")
    in_league = col(EntrantRow.league_id) == league.id
    count, last = session.exec(
        select(func.count(), func.max(EntrantRow.position)).where(in_league)
    ).one()
    if count >= MAX_ENTRANTS:
        raise Refused(Phrase("a league takes up to %(limit)s entrants", limit=MAX_ENTRANTS))
    name = _cleaned(entry.name) or ""
    position = 0 if last is None else last + 1
    entrant = EntrantRow(public_id=new_id(), league_id=league.id, position=position, name=name)
    entrant.code = None if terms.players == "bots" else new_code()
    session.add(entrant)
    session.flush()
    for place in range(seats):
        _add_seat(
            session, league, entrant, place, members[place % len(members)], place < len(members)
        )
    check_lineup(session, league, entrant)
    name_newcomer(session, entrant, names)
    return entrant


def _add_seat(
    session: Session, league: LeagueRow, entrant: EntrantRow, place: int, member: Member, own: bool
) -> None:
    """A seat that is not the member's `own` is the second of a bot that fills both."""
    player = player_for(session, terms_of(league), member)
    key = None if player is None else player.id
    seat = EntrantPlayerRow(entrant_id=entrant.id, position=place, player_id=key)
    if own:
        seat.outside_id = checked_outside_id(session, league, member)
        if member.kind == "guest":
            seat_guest(session, league, seat, member)
        elif player is None:
            seat.roster_name, seat.invitation = _cleaned(member.name), secrets.token_hex(12)
    session.add(seat)


def checked_outside_id(session: Session, league: LeagueRow, member: Member) -> str | None:
    outside_id = _cleaned(member.outside_id)
    same = select(EntrantPlayerRow.entrant_id).join(EntrantRow)
    same = same.where(EntrantRow.league_id == league.id, EntrantPlayerRow.outside_id == outside_id)
    if outside_id is not None and session.exec(same).first() is not None:
        raise Refused(Phrase("the id %(id)s is already in this league", id=quoted(outside_id)))
    return outside_id


def _cleaned(text: str | None) -> str | None:
    with as_invalid():
        return clean_name(text) if text and text.strip() else None
