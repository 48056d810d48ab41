"""What people do at a table between matches: seats, terms, starting, rematches and leaving."""

from collections.abc import Callable

from limits import parse
from sqlalchemy import update
from sqlmodel import Session, col, select

from arena.games import get_variant
from arena.service.bot_admission import call_up
from arena.service.changes import table_topic
from arena.service.context import Arena
from arena.service.errors import Forbidden, Invalid, Refused
from arena.service.person import Person
from arena.service.table_matches import deal_match
from arena.service.table_opening import apply_terms, checked_terms, count_deal
from arena.service.table_views import Phase, TableTerms, phase_of, table_row
from arena.store import card_tables
from arena.store.tables import ChairRow, MatchRow, SeatRow, TableRow

_CHANGES_PER_PERSON = parse("120/minute")

_Change = Callable[[Session, TableRow], None]


async def sit(arena: Arena, person: Person, table_id: str, seat: int) -> None:
    """Take a free seat of a room, giving up any other."""

    def change(session: Session, table: TableRow) -> None:
        _require_phase(session, table, "gathering")
        if not 0 <= seat < get_variant(table.variant).players:
            raise Invalid("this table has no such seat")
        taken = session.get(ChairRow, (table.id, seat))
        if taken is not None and taken.player_id != person.key:
            raise Refused("somebody else has just taken that seat")
        _vacate(session, card_tables.chair_of(session, table.id, person.key))
        session.add(ChairRow(table_id=table.id, seat=seat, player_id=person.key))

    await _change(arena, person, table_id, change)


async def free_seat(arena: Arena, person: Person, table_id: str, seat: int) -> None:
    """Stand up from one's own seat or, as the host, give anybody's to the computer."""

    def change(session: Session, table: TableRow) -> None:
        _require_phase(session, table, "gathering")
        chair = next(
            (c for c, _ in card_tables.chairs_of(session, table.id) if c.seat == seat), None
        )
        if chair is not None and chair.player_id != person.key:
            _require_host(table, person)
        _vacate(session, chair)

    await _change(arena, person, table_id, change)


async def change_terms(arena: Arena, person: Person, table_id: str, terms: TableTerms) -> None:
    """With fewer seats than before, people move down into those that are free."""
    terms = checked_terms(terms)

    def change(session: Session, table: TableRow) -> None:
        _require_host(table, person)
        _require_phase(session, table, "gathering")
        _set_terms(session, table, terms)

    await _change(arena, person, table_id, change)


async def set_listed(arena: Arena, person: Person, table_id: str, listed: bool) -> None:
    """Show or hide the table's matches, past ones too. It works after the table has closed."""

    def change(session: Session, table: TableRow) -> None:
        _require_host(table, person)
        table.listed = listed
        is_its = col(MatchRow.table_id) == table.id
        in_its = col(SeatRow.match_id).in_(select(MatchRow.id).where(is_its))
        session.exec(update(MatchRow).where(is_its).values(listed=listed))
        session.exec(update(SeatRow).where(in_its).values(listed=listed))

    await _change(arena, person, table_id, change)


async def start(
    arena: Arena, person: Person, table_id: str, terms: TableTerms | None = None
) -> None:
    """Deal, on any new terms, with the computer in empty seats. Asked twice, it deals once."""
    terms = None if terms is None else checked_terms(terms)
    count_deal(arena, person)

    def change(session: Session, table: TableRow) -> None:
        _require_host(table, person)
        if phase_of(session, table) == "playing":
            return
        _require_phase(session, table, "gathering")
        if not card_tables.chairs_of(session, table.id):
            raise Refused("somebody must take a seat first")
        if terms is not None:
            _set_terms(session, table, terms)
        deal_match(arena, session, table)

    await _change(arena, person, table_id, change)


async def ask_rematch(arena: Arena, person: Person, table_id: str) -> None:
    """The next match is dealt once everybody seated has asked."""
    count_deal(arena, person)
    table = await arena.database.read(lambda session: table_row(session, table_id))
    if table.rival_id is not None and table.host_id == person.key:
        await call_up(arena, table.rival_id)

    def change(session: Session, table: TableRow) -> None:
        chair = _require_chair(session, table, person)
        if phase_of(session, table) == "playing":
            return
        _require_phase(session, table, "over")
        if table.host_id is None:
            raise Refused("there is no rematch at this table")
        chair.wants_rematch = True
        if all(chair.wants_rematch for chair, _ in card_tables.chairs_of(session, table.id)):
            deal_match(arena, session, table)

    await _change(arena, person, table_id, change)


async def back_to_room(arena: Arena, person: Person, table_id: str) -> None:
    """After a match, open the room again so that seats and terms can change."""

    def change(session: Session, table: TableRow) -> None:
        if table.host_id != person.key:
            _require_chair(session, table, person)
        if table.kind != "room":
            raise Refused("this table is not a room")
        _require_phase(session, table, "over", "gathering")
        table.gathering = True

    await _change(arena, person, table_id, change)


async def leave(arena: Arena, person: Person, table_id: str) -> None:
    """Leave between matches. A host who leaves hands the room on, or if alone closes it."""

    def change(session: Session, table: TableRow) -> None:
        _require_phase(session, table, "gathering", "over")
        remove_from_table(session, table, person.key, arena.clock.now_ms())

    await _change(arena, person, table_id, change)


def remove_from_table(session: Session, table: TableRow, player_key: int, now: int) -> None:
    chair = card_tables.chair_of(session, table.id, player_key)
    _vacate(session, chair)
    playing = phase_of(session, table) == "playing"
    if chair is not None and not playing and table.host_id is not None:
        # Those who stay should see the empty seat before they play on without it.
        table.gathering = True
    if table.host_id == player_key:
        if staying := card_tables.chairs_of(session, table.id):
            table.host_id = staying[0][0].player_id
        elif not playing:
            card_tables.close_table(session, table, now)


async def _change(arena: Arena, person: Person, table_id: str, change: _Change) -> None:
    arena.rates.spend(_CHANGES_PER_PERSON, "table change", person.key)

    def write(session: Session) -> int:
        table = table_row(session, table_id, to_change=True)
        was_there = _is_at(session, table, person)
        change(session, table)
        # A stranger who leaves, or frees an empty seat, must not keep the table from being cleared.
        if was_there or _is_at(session, table, person):
            table.active_at = arena.clock.now_ms()
        return table.id

    arena.changes.publish(table_topic(await arena.database.write(write)))


def _is_at(session: Session, table: TableRow, person: Person) -> bool:
    is_host = table.host_id == person.key
    return is_host or card_tables.chair_of(session, table.id, person.key) is not None


def _set_terms(session: Session, table: TableRow, terms: TableTerms) -> None:
    players = get_variant(terms.variant).players
    chairs = [chair for chair, _ in card_tables.chairs_of(session, table.id)]
    if len(chairs) > players:
        raise Refused("more people are seated than that game has seats")
    free = sorted(set(range(players)) - {chair.seat for chair in chairs})
    for chair in chairs:
        if chair.seat >= players:
            chair.seat = free.pop(0)
    apply_terms(table, terms)


def _vacate(session: Session, chair: ChairRow | None) -> None:
    if chair is not None:
        session.delete(chair)
        session.flush()


def _require_host(table: TableRow, person: Person) -> None:
    if table.host_id != person.key:
        raise Forbidden("only the host can do that")


def _require_chair(session: Session, table: TableRow, person: Person) -> ChairRow:
    if table.closed_at is not None:
        raise Refused("this table has been cleared away")
    chair = card_tables.chair_of(session, table.id, person.key)
    if chair is None:
        raise Forbidden("you have no seat at this table")
    return chair


def _require_phase(session: Session, table: TableRow, *allowed: Phase) -> None:
    phase = phase_of(session, table)
    if phase in allowed:
        return
    if phase == "closed":
        raise Refused("this table has been cleared away")
    if phase == "playing":
        raise Refused("a match is being played at this table")
    if phase == "over":
        raise Refused("the players must first go back to the room")
    raise Refused("the players have gone back to the room")
