"""Who is at a room. It is kept in the store, so every process gives the same answer."""

import contextlib
from collections.abc import AsyncIterator
from functools import partial

from sqlalchemy import bindparam, delete, update
from sqlmodel import Session, col, or_, select

from arena.core.changes import table_topic
from arena.core.context import Arena
from arena.core.person import Person
from arena.errors import StorageError
from arena.store.plain import run
from arena.store.tables import ListenerRow, TableRow, VisitorRow, VoiceSignalRow
from arena.tables import queries
from arena.tables.company import Setting
from arena.tables.visitors import here_at, visitor

CALL_IN_SECONDS = 10
"""How often a page without scripts says that it is still open."""
RENEW_SECONDS = 30
_RENEWED_AT_ONCE = 500
_EXPECTED_MS = 25_000
_LOST_MS = 3000 * RENEW_SECONDS
_LOCK_TABLE = select(TableRow.id).where(TableRow.id == bindparam("key")).with_for_update()
_ARE = col(ListenerRow.id).in_(bindparam("keys"))
_RENEW = update(ListenerRow.__table__).where(_ARE)


async def call_in(arena: Arena, person: Person | None, table_id: str) -> None:
    """Somebody has asked for a table's page, and is taken to be there for a little while."""
    if person is None:
        return
    now = arena.clock.now_ms()

    def room_to_tell(session: Session) -> TableRow | None:
        room = _open_room(session, table_id)
        if room is None or not _is_known(session, room, person):
            return None
        row = session.get(VisitorRow, (room.id, person.key))
        # Some pages reload every two seconds.
        is_due = row is None or row.expected_until - now < _EXPECTED_MS - CALL_IN_SECONDS * 500
        return room if is_due else None

    def write(session: Session) -> int | None:
        queries.find_table(session, table_id, to_change=True)
        if (room := room_to_tell(session)) is None:
            return None
        is_news = _arrive(session, room.id, person.key, now)
        visitor(session, room.id, person.key).expected_until = now + _EXPECTED_MS
        return room.id if is_news else None

    if await arena.database.read(room_to_tell):
        # A page can be read while the disk is full.
        with contextlib.suppress(StorageError):
            if (key := await arena.database.write(write, about=())) is not None:
                arena.changes.publish(table_topic(key))


def note_presence(session: Session, table: TableRow, person: Person, now: int) -> None:
    """Whoever does something at their room is there, even if no page of theirs has said so."""
    is_room = table.kind == "room" and table.closed_at is None
    is_theirs = is_room and _is_known(session, table, person)
    if is_theirs and _arrive(session, table.id, person.key, now):
        visitor(session, table.id, person.key).expected_until = now + _EXPECTED_MS


@contextlib.asynccontextmanager
async def attending(arena: Arena, person: Person, room: Setting) -> AsyncIterator[int]:
    """For the length of the block this person is at the room. Yields their listener's key.

    It stays in `arena.listeners` unless the connection is given up for lost.
    """

    def arrive(session: Session) -> tuple[int, bool]:
        run(session, _LOCK_TABLE, key=room.id).all()
        now = arena.clock.now_ms()
        if is_known := _is_known(session, room, person):
            _arrive(session, room.id, person.key, now)
            # The page has scripts, so the closing of its connection will tell when it goes.
            visitor(session, room.id, person.key).expected_until = 0
        session.add(row := ListenerRow(table_id=room.id, player_id=person.key, seen_at=now))
        session.flush()
        return row.id, is_known

    def depart(session: Session) -> bool:
        run(session, _LOCK_TABLE, key=room.id).all()
        if (row := session.get(ListenerRow, key)) is not None:
            _see_off(session, row, arena.clock.now_ms())
        return _is_known(session, room, person)

    key, is_news = await arena.database.write(arrive, about=())
    try:
        arena.listeners.add(key)
        if is_news:
            arena.changes.publish(table_topic(room.id))
        yield key
    finally:
        arena.listeners.discard(key)
        if await arena.database.write(depart, about=()):
            arena.changes.publish(table_topic(room.id))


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
            _see_off(session, row, now)
        return {row.table_id for row in lost}

    for table_key in await arena.database.write(write):
        arena.changes.publish(table_topic(table_key))


async def excuse_absences(arena: Arena) -> None:
    """As a site starts. Nobody could come while it was down, so that time does not count."""
    afresh = update(VisitorRow).values(seen_at=arena.clock.now_ms())
    await arena.database.write(lambda session: session.exec(afresh))


def end_voice(session: Session, row: ListenerRow) -> None:
    """Its signals go at once, since they hold network addresses."""
    if row.voice_id is not None:
        ends = (col(VoiceSignalRow.from_voice), col(VoiceSignalRow.to_voice))
        session.exec(
            delete(VoiceSignalRow).where(
                col(VoiceSignalRow.table_id) == row.table_id,
                or_(*(end == row.voice_id for end in ends)),
            )
        )
    row.voice_id, row.muted, row.speaking = None, False, False


def _open_room(session: Session, table_id: str) -> TableRow | None:
    table = queries.find_table(session, table_id)
    return table if table and table.kind == "room" and table.closed_at is None else None


def _is_known(session: Session, room: TableRow | Setting, person: Person) -> bool:
    """Nothing is kept of those who only watch."""
    return (
        room.host_id == person.key
        or session.get(VisitorRow, (room.id, person.key)) is not None
        or queries.chair_of(session, room.id, person.key) is not None
    )


def _arrive(session: Session, table_key: int, player_key: int, now: int) -> bool:
    """False if they were there already."""
    if player_key in here_at(session, table_key, now):
        return False
    visitor(session, table_key, player_key).seen_at = now
    # A request for a rematch lapsed when they went.
    if (chair := queries.chair_of(session, table_key, player_key)) is not None:
        chair.wants_rematch = False
    return True


def _see_off(session: Session, row: ListenerRow, now: int) -> None:
    if (known := session.get(VisitorRow, (row.table_id, row.player_id))) is not None:
        known.seen_at = now
    end_voice(session, row)
    session.delete(row)
