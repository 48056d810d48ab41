"""A person's unfinished matches and open rooms, with enough of each to tell them apart."""

from datetime import datetime

from msgspec import Struct
from sqlmodel import Session

from arena.core.context import Arena
from arena.core.person import Person
from arena.games import get_variant
from arena.matches.moves import seat_in
from arena.store.matches import Unplayable, find_match, load_match
from arena.store.tables import TableRow
from arena.tables import queries
from arena.tables.views import Table, my_tables
from arena.times import moment


class Progress(Struct, frozen=True):
    score: list[int]
    """The person's own side first."""
    hand: int
    """From 1."""
    is_my_turn: bool
    have_moved: bool


class OpenTable(Struct, frozen=True):
    table: Table
    last_active: datetime
    progress: Progress | None
    """Of a match that the person is playing there."""

    def is_unfinished(self, game: str) -> bool:
        """A deal against the computer that was never played in is no game to come back to."""
        if self.progress is None or get_variant(self.table.terms.variant).game != game:
            return False
        return self.progress.have_moved or self.table.kind != "computer"


async def open_tables(arena: Arena, person: Person | None) -> list[OpenTable]:
    """Matches before rooms, and of each the last played first."""
    if person is None:
        return []
    tables = await my_tables(arena, person)

    def read(session: Session, table: Table) -> OpenTable:
        last_ms = queries.last_activity(session, session.get_one(TableRow, table.key))
        return OpenTable(table, moment(last_ms), _progress(session, table, person))

    found = await arena.database.read(lambda session: [read(session, each) for each in tables])
    return sorted(found, key=lambda t: (t.progress is not None, t.last_active), reverse=True)


def _progress(session: Session, table: Table, person: Person) -> Progress | None:
    if table.phase != "playing" or not (row := find_match(session, table.match_id or "")):
        return None
    try:
        stored = load_match(session, row)
    except Unplayable:
        return None
    match, seat = stored.match, seat_in(stored, person)
    if seat is None:
        return None
    score, side = list(match.state.score), match.variant.side_of(seat)
    return Progress(
        score=score[side:] + score[:side],
        hand=len(match.deals),
        is_my_turn=match.state.to_act == seat and seat not in match.taken_over,
        have_moved=any(entry.seat == seat for entry in match.entries),
    )
