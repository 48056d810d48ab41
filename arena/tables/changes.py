"""What people do at a table between matches: seats, terms, starting, rematches and leaving."""

from collections.abc import Callable, Collection

from limits import parse
from sqlalchemy import bindparam, update
from sqlmodel import Session, col

from arena.authors.admission import call_up
from arena.core.changes import table_topic
from arena.core.context import Arena
from arena.core.errors import Forbidden, Refused
from arena.core.person import Person
from arena.errors import Phrase
from arena.games import get_variant
from arena.store import locks
from arena.store.plain import run
from arena.store.tables import TableRow
from arena.tables import queries
from arena.tables.company import Company, Phase, announce_company, company_at, company_in
from arena.tables.dealing import deal_match
from arena.tables.opening import checked_terms, columns_of, count_deal
from arena.tables.presence import note_presence
from arena.tables.seats import fit_seats, remove_from_table, take_seat, vacate
from arena.tables.views import TableTerms, phase_of, table_row, terms_of
from arena.tables.visitors import Standing, set_standing

_CHANGES_PER_PERSON = parse("120/minute")
# It locks the table's row too.
_TOUCH = update(TableRow.__table__).where(col(TableRow.id) == bindparam("key"))

_Change = Callable[[Session, TableRow, Company], None]


async def sit(arena: Arena, person: Person, table_id: str, seat: int) -> None:
    """Take a free seat of a room, giving up any other. A newcomer may also after a match."""

    def change(session: Session, table: TableRow, company: Company) -> None:
        is_new = company.seat_of(person.key) is None
        if not (is_new and table.kind == "room" and company.phase == "over"):
            _require_phase(company, "gathering")
        _require_not_removed(company, person)
        if not company.may_sit(person.key):
            raise Forbidden("the host must let you in first")
        take_seat(session, company, person.key, seat)

    await _change(arena, person, table_id, change)


async def ask_in(arena: Arena, person: Person, table_id: str) -> None:
    """At a room where newcomers must be let in."""

    def change(session: Session, table: TableRow, company: Company) -> None:
        _require_phase(company, "gathering", "playing", "over")
        _require_not_removed(company, person)
        if not company.may_sit(person.key):
            set_standing(session, table.id, person.key, "asking")

    await _change(arena, person, table_id, change)


async def answer_door(
    arena: Arena, person: Person, table_id: str, player_id: str, *, let_in: bool
) -> None:
    """Let in, or turn away, somebody who has asked or was removed."""

    def change(session: Session, table: TableRow, company: Company) -> None:
        _require_in_charge(company, person)
        for player in company.who_stand("asking", "removed"):
            if player.public_id == player_id:
                set_standing(session, table.id, player.id, "welcome" if let_in else "removed")

    await _change(arena, person, table_id, change)


async def free_seat(arena: Arena, person: Person, table_id: str, seat: int) -> None:
    """Stand up from one's own seat or, being in charge, remove somebody until they are let in."""

    def change(session: Session, table: TableRow, company: Company) -> None:
        _require_phase(company, "gathering")
        if (sitter := company.seated.get(seat)) is None:
            return
        standing: Standing = "welcome"
        if sitter.id != person.key:
            _require_in_charge(company, person)
            standing = "missed" if sitter.id == table.host_id else "removed"
        vacate(session, table.id, sitter.id, standing)

    await _change(arena, person, table_id, change)


async def change_terms(arena: Arena, person: Person, table_id: str, terms: TableTerms) -> None:
    terms = checked_terms(terms)

    def change(session: Session, table: TableRow, company: Company) -> None:
        _require_in_charge(company, person)
        _require_phase(company, "gathering")
        _set_terms(session, table, terms)

    await _change(arena, person, table_id, change)


async def set_listed(arena: Arena, person: Person, table_id: str, listed: bool) -> None:
    """Show or hide the table's matches, past ones too. It works after the table has closed."""

    def change(session: Session, table: TableRow, _: Company) -> None:
        if table.host_id != person.key:
            raise Forbidden("only the host can do that")
        table.listed = listed
        queries.list_matches_at(session, table.id, listed)

    await _change(arena, person, table_id, change)


async def start(
    arena: Arena,
    person: Person,
    table_id: str,
    terms: TableTerms | None = None,
    without: Collection[str] = (),
) -> None:
    """Deal, with the computer in empty seats. Asked twice, it deals once.

    `terms` are those on the dealer's screen. If others have been shown different ones, they are
    saved and nothing is dealt. Those whose ids are in `without` lose their seats, if still away.
    """
    terms = None if terms is None else checked_terms(terms)
    count_deal(arena, person)
    is_held_back = False

    def change(session: Session, table: TableRow, company: Company) -> None:
        nonlocal is_held_back
        _require_in_charge(company, person)
        if company.phase == "playing":
            return
        _require_phase(company, "gathering")
        if terms is not None and terms != terms_of(table):
            _set_terms(session, table, terms)
            if is_held_back := any(each.id != person.key for each in company.seated.values()):
                return
        _unseat_the_absent(session, table, company, without)
        company = company_in(session, table_id, arena.clock.now_ms())
        if not company.seated:
            raise Refused("somebody must take a seat first")
        deal_match(arena, session, company)

    await _change(arena, person, table_id, change)
    if is_held_back:
        raise Refused("the others had not seen these terms, and now can: deal again to play them")


async def ask_rematch(arena: Arena, person: Person, table_id: str) -> None:
    """The next match is dealt once everybody seated has asked, and is still there.

    It follows most matches, so unlike the other changes it does without the ORM.
    """
    count_deal(arena, person)
    _count_change(arena, person)
    table = (await company_at(arena, table_id)).table
    if table.rival_id is not None and table.host_id == person.key:
        await call_up(arena, table.rival_id)

    def write(session: Session) -> bool:
        now = arena.clock.now_ms()
        run(session, _TOUCH, key=table.id, active_at=now)
        company = company_in(session, table_id, now)
        _require_seat(company, person)
        has_come = note_presence(session, company, person, now)
        if company.phase == "playing":
            return has_come
        _require_phase(company, "over")
        if company.table.host_id is None:
            raise Refused("there is no rematch at this table")
        if all(m.id == person.key or company.wants_rematch(m) for m in company.seated.values()):
            deal_match(arena, session, company)
        else:
            queries.want_rematch(session, table.id, person.key, True)
        return has_come

    about = [] if table.rival_id is None else [locks.player(table.rival_id)]
    if await arena.database.write(write, about=about):
        announce_company(arena, table.id)
    else:
        arena.changes.publish(table_topic(table.id))


async def withdraw_rematch(arena: Arena, person: Person, table_id: str) -> None:
    def change(session: Session, table: TableRow, company: Company) -> None:
        _require_seat(company, person)
        if company.phase == "playing":
            raise Refused("too late: the rematch has been dealt")
        queries.want_rematch(session, table.id, person.key, False)

    await _change(arena, person, table_id, change)


async def back_to_room(arena: Arena, person: Person, table_id: str) -> None:
    """After a match, open the room again so that seats and terms can change."""

    def change(session: Session, table: TableRow, company: Company) -> None:
        if table.host_id != person.key:
            _require_seat(company, person)
        if table.kind != "room":
            raise Refused("this table is not a room")
        _require_phase(company, "over", "gathering")
        table.gathering = True

    await _change(arena, person, table_id, change)


async def leave(arena: Arena, person: Person, table_id: str) -> None:
    """Leave between matches. A host who leaves hands the room on, or if alone closes it."""

    def change(session: Session, table: TableRow, company: Company) -> None:
        _require_phase(company, "gathering", "over")
        remove_from_table(session, table, person.key, arena.clock.now_ms(), "left")

    await _change(arena, person, table_id, change)


async def carry_rooms_over(arena: Arena, guest: Person, account: Person) -> None:
    """A guest has signed in. A seat in a match that is being played stays the guest's."""

    def write(session: Session) -> list[int]:
        now = arena.clock.now_ms()
        rooms = [t for t in queries.open_tables_of(session, guest.key) if t.kind == "room"]
        for room in rooms:
            if room.host_id == guest.key:
                room.host_id = account.key
            elif company_in(session, room.public_id, now).standing(account.key) == "removed":
                continue
            set_standing(session, room.id, account.key, "welcome")
            chair = queries.chair_of(session, room.id, guest.key)
            if chair is not None:
                if phase_of(session, room) == "playing":
                    set_standing(session, room.id, account.key, "was_guest")
                elif queries.chair_of(session, room.id, account.key) is None:
                    chair.player_id = account.key
                else:
                    vacate(session, room.id, guest.key, "welcome")
            note_presence(session, company_in(session, room.public_id, now), account, now)
        return [room.id for room in rooms]

    for key in await arena.database.write(write):
        announce_company(arena, key)


def _count_change(arena: Arena, person: Person) -> None:
    arena.rates.spend(_CHANGES_PER_PERSON, "table change", person.key)


async def _change(arena: Arena, person: Person, table_id: str, change: _Change) -> None:
    _count_change(arena, person)

    def write(session: Session) -> int:
        table = table_row(session, table_id, to_change=True)
        now = arena.clock.now_ms()
        before = company_in(session, table_id, now)
        if note_presence(session, before, person, now):
            before = company_in(session, table_id, now)
        change(session, table, before)
        after = company_in(session, table_id, now)
        # The change may have been what made them known here.
        note_presence(session, after, person, now)
        # A stranger who leaves, or frees an empty seat, must not keep the table from being cleared.
        if _is_at(before, person) or _is_at(after, person):
            run(session, _TOUCH, key=table.id, active_at=now)
        return table.id

    announce_company(arena, await arena.database.write(write, about=()))


def _is_at(company: Company, person: Person) -> bool:
    return company.table.host_id == person.key or company.seat_of(person.key) is not None


def _set_terms(session: Session, table: TableRow, terms: TableTerms) -> None:
    fit_seats(session, table, get_variant(terms.variant).players)
    # Not the other way about: matches that were played unlisted are not published by a tick.
    if not terms.listed:
        queries.list_matches_at(session, table.id, False)
    table.sqlmodel_update(columns_of(terms))


def _unseat_the_absent(
    session: Session, table: TableRow, company: Company, without: Collection[str]
) -> None:
    for player in company.seated.values():
        if company.is_here(player.id):
            continue
        if player.public_id in without:
            vacate(session, table.id, player.id, "missed")
        elif table.turn_ms is not None:
            raise Refused(Phrase("%(name)s is away, and would lose on the clock", name=player.name))


def _require_in_charge(company: Company, person: Person) -> None:
    if company.in_charge() != person.key:
        raise Forbidden("only the host can do that")


def _require_not_removed(company: Company, person: Person) -> None:
    if company.standing(person.key) == "removed":
        raise Forbidden("the host has removed you from this room")


def _require_seat(company: Company, person: Person) -> None:
    if company.phase == "closed":
        raise Refused("this table has been cleared away")
    if company.seat_of(person.key) is None:
        raise Forbidden("you have no seat at this table")


def _require_phase(company: Company, *allowed: Phase) -> None:
    phase = company.phase
    if phase in allowed:
        return
    if phase == "closed":
        raise Refused("this table has been cleared away")
    if phase == "playing":
        raise Refused("a match is being played at this table")
    if phase == "over":
        raise Refused("the players must first go back to the room")
    raise Refused("the players have gone back to the room")
