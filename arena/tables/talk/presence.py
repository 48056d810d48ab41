"""Who may talk at a room."""

import contextlib
from collections.abc import AsyncIterator, Callable
from typing import Annotated

from limits import parse
from msgspec import Meta, Struct
from sqlmodel import Session

from arena.core.context import Arena
from arena.core.errors import Forbidden, Refused
from arena.core.person import Person
from arena.store.tables import ChairRow, ListenerRow, TableRow
from arena.tables import queries
from arena.tables.company import company_at, talk_topic
from arena.tables.presence import attending

_CONNECTIONS_PER_PERSON = parse("60/minute")

RandomId = Annotated[str, Meta(pattern=r"\A[0-9a-f]{16,32}\Z")]
"""A name that a browser makes up for a line or for its voice."""


class Listener(Struct, frozen=True):
    """A person's connection to a room. It carries talk while they are seated."""

    key: int
    table_key: int
    person: Person


class Disconnected(Refused):
    """The connection was given up for lost. A new one will work."""


@contextlib.asynccontextmanager
async def connected(
    arena: Arena, person: Person | None, table_id: str
) -> AsyncIterator[Listener | None]:
    """For the length of the block, a room sees this person as connected. None elsewhere."""
    table = (await company_at(arena, table_id)).table
    if person is None or table.kind != "room" or table.closed_at is not None:
        yield None
        return
    arena.rates.spend(_CONNECTIONS_PER_PERSON, "room connection", person.key)
    async with attending(arena, person, table) as key:
        yield Listener(key, table.id, person)


async def change_talk(
    arena: Arena, listener: Listener, change: Callable[[Session, ListenerRow], None]
) -> None:
    """Make a change for somebody who is still seated, and have the table look."""

    def write(session: Session) -> None:
        # With the table locked, its lines and signals are committed in the order of their ids.
        session.get_one(TableRow, listener.table_key, with_for_update=True)
        change(session, seated_row(session, listener))

    await arena.database.write(write, about=())
    arena.changes.publish(talk_topic(listener.table_key))


def seated_row(session: Session, listener: Listener) -> ListenerRow:
    require_seat(session, listener.table_key, listener.person)
    row = session.get(ListenerRow, listener.key)
    if row is None:
        raise Disconnected("the connection was lost")
    return row


def require_seat(session: Session, table_key: int, person: Person) -> ChairRow:
    chair = queries.chair_of(session, table_key, person.key)
    if chair is None:
        raise not_seated()
    return chair


def not_seated() -> Forbidden:
    return Forbidden("only those who are seated can talk")
