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
from arena.store.tables import ChairRow, TableRow
from arena.tables import queries
from arena.tables.company import Company, Phase, company_at, company_in
from arena.tables.dealing import deal_match
from arena.tables.opening import apply_terms, checked_terms, count_deal
from arena.tables.presence import note_presence
from arena.tables.seats import fit_seats, remove_from_table, take_seat, vacate
from arena.tables.views import TableTerms, phase_of, table_row, terms_of
from arena.tables.visitors import set_standing

_CHANGES_PER_PERSON = parse("120/minute")
# It locks the table's row too.
_TOUCH = update(TableRow.__table__).where(col(TableRow.id) == bindparam("key"))
_WANT_REMATCH = (
    update(ChairRow.__table__)
    .where(col(ChairRow.table_id) == bindparam("key"))
    .where(col(ChairRow.player_id) == bindparam("player_key"))
    .values(wants_rematch=True)
)

_Change = Callable[[Session, TableRow, Company], None]


async def sit(arena: Arena, person: Person, table_id: str, seat: int) -> None:
    """Take a free seat of a room, giving up any other. A newcomer may also after a match."""

    def change(session: Session, table: TableRow, company: Company) -> None:
        is_new = queries.chair_of(session, table.id, person.key) is None
        if not (is_new and table.kind == "room" and phase_of(session, table) == "over"):
            _require_phase(session, table, "gathering")
        _require_not_removed(company, person)
        if not company.may_sit(person.key):
            raise Forbidden("the host must let you in first")
        take_seat(session, table, person.key, seat)

    await _change(arena, person, table_id, change)


async def ask_in(arena: Arena, person: Person, table_id: str) -> None:
    """At a room where newcomers must be let in."""

    def change(session: Session, table: TableRow, company: Company) -> None:
        _require_phase(session, table, "gathering", "playing", "over")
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
        _require_phase(session, table, "gathering")
        chair = next((c for c, _ in queries.chairs_of(session, table.id) if c.seat == seat), None)
        if chair is None:
            return
        if chair.player_id == person.key:
            vacate(session, chair, "welcome")
        else:
            _require_in_charge(company, person)
            vacate(session, chair, "missed" if chair.player_id == table.host_id else "removed")

    await _change(arena, person, table_id, change)


async def change_terms(arena: Arena, person: Person, table_id: str, terms: TableTerms) -> None:
    terms = checked_terms(terms)

    def change(session: Session, table: TableRow, company: Company) -> None:
        _require_in_charge(company, person)
        _require_phase(session, table, "gathering")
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
        if phase_of(session, table) == "playing":
            return
        _require_phase(session, table, "gathering")
        if terms is not None and terms != terms_of(table):
            _set_terms(session, table, terms)
            chairs = queries.chairs_of(session, table.id)
            if is_held_back := any(player.id != person.key for _, player in chairs):
                return
        _unseat_the_absent(session, table, company, without)
        if not queries.chairs_of(session, table.id):
            raise Refused("somebody must take a seat first")
        deal_match(arena, session, company_in(session, table_id, arena.clock.now_ms()))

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

    def write(session: Session) -> None:
        now = arena.clock.now_ms()
        run(session, _TOUCH, key=table.id, active_at=now)
        company = company_in(session, table_id, now)
        if company.phase == "closed":
            raise Refused("this table has been cleared away")
        if company.seat_of(person.key) is None:
            raise Forbidden("you have no seat at this table")
        if not company.is_here(person.key):
            note_presence(session, table_row(session, table_id), person, now)
        if company.phase == "playing":
            return
        _require_among(company.phase, "over")
        if company.table.host_id is None:
            raise Refused("there is no rematch at this table")
        if all(m.id == person.key or company.wants_rematch(m) for m in company.seated.values()):
            deal_match(arena, session, company)
        else:
            run(session, _WANT_REMATCH, key=table.id, player_key=person.key)

    about = [] if table.rival_id is None else [locks.player(table.rival_id)]
    await arena.database.write(write, about=about)
    arena.changes.publish(table_topic(table.id))


async def withdraw_rematch(arena: Arena, person: Person, table_id: str) -> None:
    def change(session: Session, table: TableRow, _: Company) -> None:
        chair = _require_chair(session, table, person)
        if phase_of(session, table) == "playing":
            raise Refused("too late: the rematch has been dealt")
        chair.wants_rematch = False

    await _change(arena, person, table_id, change)


async def back_to_room(arena: Arena, person: Person, table_id: str) -> None:
    """After a match, open the room again so that seats and terms can change."""

    def change(session: Session, table: TableRow, _: Company) -> None:
        if table.host_id != person.key:
            _require_chair(session, table, person)
        if table.kind != "room":
            raise Refused("this table is not a room")
        _require_phase(session, table, "over", "gathering")
        table.gathering = True

    await _change(arena, person, table_id, change)


async def leave(arena: Arena, person: Person, table_id: str) -> None:
    """Leave between matches. A host who leaves hands the room on, or if alone closes it."""

    def change(session: Session, table: TableRow, _: Company) -> None:
        _require_phase(session, table, "gathering", "over")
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
                    vacate(session, chair, "welcome")
            note_presence(session, room, account, now)
        return [room.id for room in rooms]

    for key in await arena.database.write(write):
        arena.changes.publish(table_topic(key))


def _count_change(arena: Arena, person: Person) -> None:
    arena.rates.spend(_CHANGES_PER_PERSON, "table change", person.key)


async def _change(arena: Arena, person: Person, table_id: str, change: _Change) -> None:
    _count_change(arena, person)

    def write(session: Session) -> int:
        table = table_row(session, table_id, to_change=True)
        was_there = _is_at(session, table, person)
        now = arena.clock.now_ms()
        note_presence(session, table, person, now)
        change(session, table, company_in(session, table_id, now))
        # The change may have been what made them known here.
        note_presence(session, table, person, now)
        # A stranger who leaves, or frees an empty seat, must not keep the table from being cleared.
        if was_there or _is_at(session, table, person):
            table.active_at = now
        return table.id

    arena.changes.publish(table_topic(await arena.database.write(write, about=())))


def _is_at(session: Session, table: TableRow, person: Person) -> bool:
    is_host = table.host_id == person.key
    return is_host or queries.chair_of(session, table.id, person.key) is not None


def _set_terms(session: Session, table: TableRow, terms: TableTerms) -> None:
    fit_seats(session, table, get_variant(terms.variant).players)
    # Not the other way about: matches that were played unlisted are not published by a tick.
    if not terms.listed:
        queries.list_matches_at(session, table.id, False)
    apply_terms(table, terms)


def _unseat_the_absent(
    session: Session, table: TableRow, company: Company, without: Collection[str]
) -> None:
    for chair, player in queries.chairs_of(session, table.id):
        if company.is_here(player.id):
            continue
        if player.public_id in without:
            vacate(session, chair, "missed")
        elif table.turn_ms is not None:
            raise Refused(Phrase("%(name)s is away, and would lose on the clock", name=player.name))


def _require_in_charge(company: Company, person: Person) -> None:
    if company.in_charge() != person.key:
        raise Forbidden("only the host can do that")


def _require_not_removed(company: Company, person: Person) -> None:
    if company.standing(person.key) == "removed":
        raise Forbidden("the host has removed you from this room")


def _require_chair(session: Session, table: TableRow, person: Person) -> ChairRow:
    if table.closed_at is not None:
        raise Refused("this table has been cleared away")
    chair = queries.chair_of(session, table.id, person.key)
    if chair is None:
        raise Forbidden("you have no seat at this table")
    return chair


def _require_phase(session: Session, table: TableRow, *allowed: Phase) -> None:
    _require_among(phase_of(session, table), *allowed)


def _require_among(phase: Phase, *allowed: Phase) -> None:
    if phase in allowed:
        return
    if phase == "closed":
        raise Refused("this table has been cleared away")
    if phase == "playing":
        raise Refused("a match is being played at this table")
    if phase == "over":
        raise Refused("the players must first go back to the room")
    raise Refused("the players have gone back to the room")
