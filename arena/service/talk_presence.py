"""Who may talk at a room, and who is connected to its talk."""

import contextlib
from collections.abc import AsyncIterator, Callable
from typing import Annotated

from limits import parse
from msgspec import Meta, Struct
from sqlalchemy import bindparam, delete, update
from sqlmodel import Session, col, or_

from arena.service.context import Arena
from arena.service.errors import Forbidden, Refused
from arena.service.person import Person
from arena.service.table_views import table_row
from arena.store import card_tables
from arena.store.tables import ListenerRow, TableRow, VoiceSignalRow

RENEW_MS = 30_000
_LOST_MS = 3 * RENEW_MS
_CONNECTIONS_PER_PERSON = parse("60/minute")
_RENEW = update(ListenerRow.__table__).where(col(ListenerRow.id) == bindparam("key"))

RandomId = Annotated[str, Meta(pattern=r"\A[0-9a-f]{16,32}\Z")]
"""A name that a browser makes up for a line or for its voice."""


class Listener(Struct, frozen=True):
    """One connection of a person who was seated when it opened."""

    key: int
    table_key: int
    person: Person


class Disconnected(Refused):
    """The connection was given up for lost. A new one will work."""


def talk_topic(table_key: int) -> str:
    """Apart from the table's own topic, so that talk draws no table again."""
    return f"talk {table_key}"


@contextlib.asynccontextmanager
async def connected(arena: Arena, person: Person, table_id: str) -> AsyncIterator[Listener]:
    """For the length of the block, the table sees this person as connected."""
    arena.rates.spend(_CONNECTIONS_PER_PERSON, "talk connection", person.key)

    def arrive(session: Session) -> Listener:
        table = table_row(session, table_id)
        if table.kind != "room":
            raise Forbidden("this table is not a room")
        _require_seat(session, table.id, person)
        row = ListenerRow(table_id=table.id, player_id=person.key, seen_at=arena.clock.now_ms())
        session.add(row)
        session.flush()
        return Listener(row.id, table.id, person)

    def depart(session: Session) -> None:
        if (row := session.get(ListenerRow, listener.key)) is not None:
            end_voice(session, row)
            session.delete(row)

    listener = await arena.database.write(arrive)
    try:
        arena.changes.publish(talk_topic(listener.table_key))
        yield listener
    finally:
        await arena.database.write(depart)
        arena.changes.publish(talk_topic(listener.table_key))


async def change_talk(
    arena: Arena, listener: Listener, change: Callable[[Session, ListenerRow], None]
) -> None:
    """Make a change for somebody who is still seated, and have the table look."""

    def write(session: Session) -> None:
        # With the table locked, its lines and signals are committed in the order of their ids.
        session.get_one(TableRow, listener.table_key, with_for_update=True)
        change(session, seated_row(session, listener))

    await arena.database.write(write)
    arena.changes.publish(talk_topic(listener.table_key))


def seated_row(session: Session, listener: Listener) -> ListenerRow:
    _require_seat(session, listener.table_key, listener.person)
    row = session.get(ListenerRow, listener.key)
    if row is None:
        raise Disconnected("the connection was lost")
    return row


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


async def renew(arena: Arena, listener: Listener) -> None:
    renewal = {"key": listener.key, "seen_at": arena.clock.now_ms()}
    await arena.database.write_rows(lambda session: session.connection().execute(_RENEW, renewal))


async def forget_lost_listeners(arena: Arena) -> None:
    """Those whose server stopped without seeing them off."""
    lost = (
        delete(ListenerRow)
        .where(col(ListenerRow.seen_at) < arena.clock.now_ms() - _LOST_MS)
        .returning(col(ListenerRow.table_id))
    )
    for table_key in await arena.database.write(lambda s: set(s.exec(lost).scalars())):
        arena.changes.publish(talk_topic(table_key))


def _require_seat(session: Session, table_key: int, person: Person) -> None:
    if card_tables.chair_of(session, table_key, person.key) is None:
        raise Forbidden("only those who are seated can talk")
