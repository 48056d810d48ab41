"""Whether each person in a ranked match has been sent their cards. If one never is, it is void."""

import time

from sqlalchemy import bindparam, select, update
from sqlmodel import Session

from arena.core.changes import match_topic, wait_for_change
from arena.core.context import Arena
from arena.store import locks
from arena.store.matches import StoredMatch
from arena.store.plain import run
from arena.store.tables import RankedMatchRow

# A waiting page learns of its table within this long.
ARRIVAL_SECONDS = 4.0

_RANKED = RankedMatchRow.__table__
_UNSEEN = select(_RANKED.c.unseen_seats).where(_RANKED.c.match_id == bindparam("key"))
_SEE = (
    update(_RANKED)
    .where(_RANKED.c.match_id == bindparam("key"))
    .values(unseen_seats=_RANKED.c.unseen_seats.bitwise_and(bindparam("others")))
)


async def note_cards_sent(arena: Arena, stored: StoredMatch, seat: int | None) -> None:
    """Call it before anything that tells of the seat's cards is sent, a refused move included."""
    if seat is None or not await _unseen_seats(arena, stored) >> seat & 1:
        return

    def write(session: Session) -> None:
        run(session, _SEE, key=stored.key, others=~(1 << seat))

    await arena.database.write(write, about=[locks.ladder(stored.match.variant.name)])
    arena.changes.publish(match_topic(stored.key))


async def await_arrivals(arena: Arena, stored: StoredMatch, seat: int | None) -> None:
    """Before a resignation, which must not void a bad deal by beating the others to the table."""
    waited = (arena.clock.now_ms() - stored.started_at) / 1000
    until = time.monotonic() + ARRIVAL_SECONDS - waited
    with arena.changes.listening(match_topic(stored.key)) as changed:
        while seat is not None and (left := until - time.monotonic()) > 0:
            unseen = await _unseen_seats(arena, stored)
            if not unseen or unseen >> seat & 1:
                return
            await wait_for_change(changed, left)


async def _unseen_seats(arena: Arena, stored: StoredMatch) -> int:
    if stored.kind != "ranked" or stored.match.outcome is not None:
        return 0
    return sum(seats for (seats,) in await arena.database.glance(_UNSEEN, key=stored.key))
