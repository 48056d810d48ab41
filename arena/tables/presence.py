"""Who is at a room. It is kept in the store, so every process gives the same answer."""

import contextlib
from collections.abc import AsyncIterator
from functools import partial

from sqlalchemy import bindparam, delete, insert, update
from sqlmodel import Session, col, or_, select

from arena.core.context import Arena
from arena.core.errors import NotFound
from arena.core.person import Person
from arena.errors import StorageError
from arena.store.plain import first_row, run
from arena.store.tables import ListenerRow, TableRow, VisitorRow, VoiceSignalRow
from arena.tables import queries
from arena.tables.company import Company, Setting, announce_company, company_at, company_in
from arena.tables.visitors import change_visitor, note_visitor

CALL_IN_SECONDS = 10
"""How often a page without scripts says that it is still open."""
RENEW_SECONDS = 30
_RENEWED_AT_ONCE = 500
_EXPECTED_MS = 25_000
_LOST_MS = 3000 * RENEW_SECONDS
_LOCK_TABLE = select(TableRow.id).where(TableRow.id == bindparam("key")).with_for_update()
_ARE = col(ListenerRow.id).in_(bindparam("keys"))
_RENEW = update(ListenerRow.__table__).where(_ARE)
_LISTENER = ListenerRow.__table__
_LISTEN = insert(_LISTENER).returning(_LISTENER.c.id)
_STOP_LISTENING = (
    delete(_LISTENER).where(_LISTENER.c.id == bindparam("key")).returning(*_LISTENER.c)
)


async def call_in(arena: Arena, person: Person | None, table_id: str) -> None:
    """Somebody has asked for a table's page, and is taken to be there for a little while."""
    if person is None:
        return
    now = arena.clock.now_ms()

    def is_due(company: Company) -> bool:
        if not company.is_room_of(person.key):
            return False
        expected_until = company.members[person.key].expected_until or 0
        # Some pages reload every two seconds.
        return expected_until - now < _EXPECTED_MS - CALL_IN_SECONDS * 500

    def write(session: Session, table_key: int) -> bool:
        run(session, _LOCK_TABLE, key=table_key).all()
        company = company_in(session, table_id, now)
        return is_due(company) and _arrive(session, company, person.key, now, now + _EXPECTED_MS)

    # A page can be read while the disk is full.
    with contextlib.suppress(NotFound, StorageError):
        if is_due(company := await company_at(arena, table_id)):
            key = company.table.id
            if await arena.database.write(partial(write, table_key=key), about=()):
                announce_company(arena, key)


def note_presence(session: Session, company: Company, person: Person, now: int) -> bool:
    """Whoever does something at their room is there, even if no page of theirs has said so.

    True if that is news, and so `company` is out of date.
    """
    is_missed = company.is_room_of(person.key) and not company.is_here(person.key)
    return is_missed and _arrive(session, company, person.key, now, now + _EXPECTED_MS)


@contextlib.asynccontextmanager
async def attending(arena: Arena, person: Person, room: Setting) -> AsyncIterator[int]:
    """For the length of the block this person is at the room. Yields their listener's key.

    It stays in `arena.listeners` unless the connection is given up for lost.
    """

    def arrive(session: Session) -> tuple[int, bool]:
        run(session, _LOCK_TABLE, key=room.id).all()
        now = arena.clock.now_ms()
        company = company_in(session, room.public_id, now)
        if is_known := person.key in company.members:
            # The page has scripts, so the closing of its connection will tell when it goes.
            _arrive(session, company, person.key, now, expected_until=0)
        added = run(session, _LISTEN, table_id=room.id, player_id=person.key, seen_at=now)
        return added.scalar_one(), is_known

    def depart(session: Session) -> bool:
        run(session, _LOCK_TABLE, key=room.id).all()
        now = arena.clock.now_ms()
        _see_off(session, key, now)
        return person.key in company_in(session, room.public_id, now).members

    key, is_news = await arena.database.write(arrive, about=())
    try:
        arena.listeners.add(key)
        if is_news:
            announce_company(arena, room.id)
        yield key
    finally:
        arena.listeners.discard(key)
        if await arena.database.write(depart, about=()):
            announce_company(arena, room.id)


async def renew_listeners(arena: Arena) -> None:
    """All of this process's, so that no other takes them for those of a dead server."""
    keys, now = sorted(arena.listeners), arena.clock.now_ms()

    def renew(session: Session, some: list[int]) -> set[int]:
        if run(session, _RENEW, keys=some, seen_at=now).rowcount == len(some):
            return set()
        return set(some) - set(
            session.exec(select(ListenerRow.id).where(_ARE), params={"keys": some})
        )

    for start in range(0, len(keys), _RENEWED_AT_ONCE):
        some = keys[start : start + _RENEWED_AT_ONCE]
        arena.listeners -= await arena.database.write_rows(partial(renew, some=some))


async def forget_lost_listeners(arena: Arena) -> None:
    """Those whose server stopped without seeing them off."""
    now = arena.clock.now_ms()

    def write(session: Session) -> set[int]:
        lost = session.exec(select(ListenerRow).where(ListenerRow.seen_at < now - _LOST_MS)).all()
        for row in lost:
            _see_off(session, row.id, now)
        return {row.table_id for row in lost}

    for table_key in await arena.database.write(write):
        announce_company(arena, table_key)


async def excuse_absences(arena: Arena) -> None:
    """As a site starts. Nobody could come while it was down, so that time does not count."""
    afresh = update(VisitorRow).values(seen_at=arena.clock.now_ms())
    await arena.database.write(lambda session: session.exec(afresh))


def end_voice(session: Session, row: ListenerRow) -> None:
    """Its signals go at once, since they hold network addresses."""
    _drop_signals(session, row)
    row.voice_id, row.muted, row.speaking = None, False, False


def _drop_signals(session: Session, row: ListenerRow) -> None:
    if row.voice_id is not None:
        ends = (col(VoiceSignalRow.from_voice), col(VoiceSignalRow.to_voice))
        session.exec(
            delete(VoiceSignalRow).where(
                col(VoiceSignalRow.table_id) == row.table_id,
                or_(*(end == row.voice_id for end in ends)),
            )
        )


def _arrive(
    session: Session, company: Company, player_key: int, now: int, expected_until: int
) -> bool:
    """False if they were there already."""
    key = company.table.id
    if company.is_here(player_key):
        note_visitor(session, key, player_key, expected_until=expected_until)
        return False
    note_visitor(session, key, player_key, expected_until=expected_until, seen_at=now)
    # A request for a rematch lapsed when they went.
    if company.members[player_key].wants_rematch:
        queries.want_rematch(session, key, player_key, False)
    return True


def _see_off(session: Session, listener_key: int, now: int) -> None:
    if (row := first_row(session, ListenerRow, _STOP_LISTENING, key=listener_key)) is not None:
        change_visitor(session, row.table_id, row.player_id, seen_at=now)
        _drop_signals(session, row)
