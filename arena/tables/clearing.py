"""Clearing away abandoned tables, and taking a person away from all of theirs."""

import contextlib
from collections.abc import Sequence
from functools import partial

from sqlalchemy import delete
from sqlmodel import Session, col, select

from arena.core.context import Arena
from arena.core.errors import Forbidden
from arena.core.person import Person
from arena.matches.moves import append_composed, resign
from arena.referee.match import Entry
from arena.store.matches import StoredMatch, Unplayable
from arena.store.tables import ChatLineRow, TableRow, VoiceSignalRow
from arena.tables import queries
from arena.tables.company import announce_company
from arena.tables.seats import remove_from_table
from arena.tables.views import my_tables, phase_of
from arena.times import DAY_MS

IDLE_MATCH_MS = 7 * DAY_MS
"""An untimed match with no move for this long is cancelled."""
IDLE_TABLE_MS = DAY_MS
"""A table with no match in play and no change for this long is closed."""
_SIGNAL_KEEPS_MS = 60_000


async def clear_abandoned_tables(arena: Arena) -> None:
    now = arena.clock.now_ms()

    def idle_tables(session: Session) -> Sequence[int]:
        return session.exec(
            select(TableRow.id).where(
                col(TableRow.closed_at).is_(None), TableRow.active_at < now - IDLE_TABLE_MS
            )
        ).all()

    def cancel(stored: StoredMatch) -> Entry | None:
        match = stored.match
        if match.outcome is not None or match.last_action_ms > now - IDLE_MATCH_MS:
            return None
        return Entry(match.next_number, "cancelled", 0, now)

    for key in await arena.database.read(idle_tables):
        abandoned = await arena.database.write(partial(_clear, table_key=key, now=now))
        if abandoned is not None:
            # One that does not replay has been handed to a runner, to be set aside.
            with contextlib.suppress(Unplayable):
                await append_composed(arena, abandoned, cancel)
        announce_company(arena, key)
    stale = delete(VoiceSignalRow).where(col(VoiceSignalRow.at_ms) < now - _SIGNAL_KEEPS_MS)
    await arena.database.write(lambda session: session.exec(stale))


def _clear(session: Session, table_key: int, now: int) -> str | None:
    """Close the table if it is abandoned, or return the id of a match to cancel first."""
    table = session.get_one(TableRow, table_key, with_for_update=True)
    idle_ms = now - queries.last_activity(session, table)
    match = queries.latest_match(session, table.id)
    if match is not None and phase_of(session, table) == "playing":
        # A timed match ends by itself, and time that the server was down must not count.
        is_abandoned = match.person_turn_ms is None and idle_ms > IDLE_MATCH_MS
        return match.public_id if is_abandoned else None
    if table.closed_at is None and idle_ms > IDLE_TABLE_MS:
        queries.close_table(session, table, now)
    return None


async def withdraw_from_tables(arena: Arena, person: Person) -> None:
    """For an account that is deleted or suspended: resign, leave, and take back what was said."""
    for table in await my_tables(arena, person):
        if table.phase == "playing" and table.match_id is not None:
            # A host may have no seat in the match.
            with contextlib.suppress(Forbidden):
                await resign(arena, person, table.match_id)

    def write(session: Session) -> list[int]:
        for row in (ChatLineRow, VoiceSignalRow):
            session.exec(delete(row).where(col(row.player_id) == person.key))
        tables = queries.open_tables_of(session, person.key)
        for table in tables:
            remove_from_table(session, table, person.key, arena.clock.now_ms(), "withdrawn")
        return [table.id for table in tables]

    for key in await arena.database.write(write):
        announce_company(arena, key)
