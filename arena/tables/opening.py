"""Opening a table, against the computer or as a room, and finding a room by its code."""

import re
import secrets

from limits import parse
from sqlmodel import Session

from arena.accounts.guessing import Tally, count_guess, require_guesses_left
from arena.core import house
from arena.core.context import Arena
from arena.core.errors import Invalid, NotFound, Refused
from arena.core.person import Person
from arena.errors import Phrase
from arena.games import get_variant
from arena.referee.match import new_id
from arena.store import locks
from arena.store.entries import read_entries
from arena.store.tables import TableRow
from arena.tables import queries
from arena.tables.company import Company, company_in
from arena.tables.dealing import deal_match
from arena.tables.presence import note_presence
from arena.tables.views import TableTerms, phase_of

# No 0 or O, 1 or I or L, 2 or Z, 5 or S, 6 or G, 8 or B, U or V.
CODE_ALPHABET = "3479ACDEFHJKMNPQRTWXY"
CODE_LENGTH = 6
MIN_TURN_SECONDS = 5
MAX_TURN_SECONDS = 600
MAX_OPEN_TABLES = 30
"""Rooms and unfinished matches that one person may be hosting."""

_MAX_TYPED = 500
_ADDRESS = re.compile("/TABLES/([0-9A-F]+)")
# An unbroken code is tried first: words such as "the" are made of its letters too.
_CODES = [
    re.compile(rf"(?<![^\W_])(?:[{CODE_ALPHABET}]{gap}){{{CODE_LENGTH}}}(?![^\W_])")
    for gap in ("", r"[\W_]*")
]

_DEALS_PER_PERSON = parse("20/minute")
_TABLES_PER_ADDRESS = parse("300/minute")
_WRONG_CODES_PER_ADDRESS = parse("120/minute")


async def play_computer(arena: Arena, person: Person, terms: TableTerms, address: str) -> str:
    """Deal an untimed match against the computer. Returns the table's id."""
    terms = checked_terms(TableTerms(terms.variant, terms.level, None, terms.listed))
    count_opening(arena, person, address)
    return await deal_for_one(arena, person, terms)


async def deal_for_one(
    arena: Arena, person: Person, terms: TableTerms, rival_key: int | None = None
) -> str:
    """A table for one person, against the computer or a submitted bot. Returns its id."""

    def write(session: Session) -> str:
        now = arena.clock.now_ms()
        if (untouched := _untouched_table(session, person, terms, rival_key)) is not None:
            untouched.active_at = now
            return untouched.public_id
        kind = "computer" if rival_key is None else "challenge"
        company = _add_table(session, person, terms, now, kind=kind, rival_id=rival_key)
        deal_match(arena, session, company)
        return company.table.public_id

    players = [person.key] if rival_key is None else [rival_key, person.key]
    return await arena.database.write(write, about=[locks.player(key) for key in players])


async def open_room(arena: Arena, person: Person, terms: TableTerms, address: str) -> str:
    """Open a room with its host in seat 0. Returns the table's id."""
    terms = checked_terms(terms)
    count_opening(arena, person, address)

    def write(session: Session) -> str:
        now = arena.clock.now_ms()
        company = _add_table(session, person, terms, now, kind="room", code=_free_code(session))
        note_presence(session, company, person, now)
        return company.table.public_id

    return await arena.database.write(write, about=[locks.player(person.key)])


async def find_room(arena: Arena, typed: str, address: str) -> str:
    """The id of the room whose code or link is in this text, in any case and however spaced."""
    wrong_codes = Tally(_WRONG_CODES_PER_ADDRESS, "room code", address)
    await require_guesses_left(arena, wrong_codes)
    table = await arena.database.read(lambda session: _room_in(session, typed[:_MAX_TYPED].upper()))
    if table is None:
        await count_guess(arena, wrong_codes)
        raise NotFound("no open room has that code: check its six characters")
    return table.public_id


def checked_terms(terms: TableTerms) -> TableTerms:
    variant = get_variant(terms.variant)
    if terms.level not in house.levels(variant):
        raise Invalid("the computer has no such level for this game")
    seconds = terms.turn_seconds
    if seconds is not None and not MIN_TURN_SECONDS <= seconds <= MAX_TURN_SECONDS:
        raise Invalid(
            Phrase(
                "the time for a turn must be from %(low)s to %(high)s seconds, or none",
                low=MIN_TURN_SECONDS,
                high=MAX_TURN_SECONDS,
            )
        )
    return TableTerms(variant.name, terms.level, seconds, terms.listed)


def columns_of(terms: TableTerms) -> dict[str, object]:
    """Of a `TableRow`."""
    return {
        "variant": terms.variant,
        "level": terms.level,
        "listed": terms.listed,
        "turn_ms": None if terms.turn_seconds is None else terms.turn_seconds * 1000,
    }


def count_deal(arena: Arena, person: Person) -> None:
    arena.rates.spend(_DEALS_PER_PERSON, "deal", person.key)


def count_opening(arena: Arena, person: Person, address: str) -> None:
    count_deal(arena, person)
    arena.rates.spend(_TABLES_PER_ADDRESS, "table", address)


def _room_in(session: Session, text: str) -> TableRow | None:
    if address := _ADDRESS.search(text):
        table = queries.find_table(session, address[1].lower())
        return table if table is not None and table.kind == "room" else None
    text = text.rpartition("/R/")[2]
    found = next(filter(None, (code.search(text) for code in _CODES)), None)
    return found and queries.find_room(session, "".join(filter(str.isalnum, found[0])))


def _untouched_table(
    session: Session, person: Person, terms: TableTerms, rival_key: int | None
) -> TableRow | None:
    """The same game, dealt and not yet played in. So a double click deals once."""
    wanted = (rival_key, terms.variant, terms.level, terms.listed)
    for table in queries.open_tables_of(session, person.key):
        if table.kind not in ("computer", "challenge"):
            continue
        if (table.rival_id, table.variant, table.level, table.listed) != wanted:
            continue
        match = queries.latest_match(session, table.id)
        if match is None or match.finished_at is not None:
            continue
        if all(entry.seat != 0 for entry in read_entries(session, match.id)):
            return table
    return None


def _add_table(
    session: Session, host: Person, terms: TableTerms, now: int, **columns: object
) -> Company:
    hosting = [
        table
        for table in queries.open_tables_of(session, host.key)
        if table.host_id == host.key
        and (table.kind == "room" or phase_of(session, table) == "playing")
    ]
    if len(hosting) >= MAX_OPEN_TABLES:
        raise Refused(
            Phrase("you have %(count)s tables open: finish or leave one first", count=len(hosting))
        )
    table_id = new_id()
    columns |= columns_of(terms)
    key = queries.add_table(session, now, public_id=table_id, host_id=host.key, **columns)
    queries.add_chairs(session, key, {0: host.key})
    return company_in(session, table_id, now)


def _free_code(session: Session) -> str:
    while True:
        code = "".join(secrets.choice(CODE_ALPHABET) for _ in range(CODE_LENGTH))
        locks.hold(session, locks.unique(code))
        if queries.find_room(session, code) is None:
            return code
