"""What is due in the site's leagues. The tables say so; whoever asks first gets the work.

A claim waits for no league. It passes over a row that is being changed, and whoever gets the work
looks again under the league's lock.
"""

from typing import Any

from sqlalchemy import BigInteger, bindparam, update
from sqlmodel import Session, col, select

from arena.core.context import Arena
from arena.core.errors import Invalid, Refused
from arena.leagues.fixtures.queries import log_event
from arena.leagues.setup import begin
from arena.store.plain import run
from arena.store.tables import FixtureRow, LeagueRow

# If the process that took a fixture dies, the fixture falls due again after this.
_LEASE_MS = 120_000
_FIXTURES_AT_ONCE = 200

# Built once: these are asked at every change to any league.
_NOW: Any = bindparam("now", type_=BigInteger)
_STARTING = select(LeagueRow.id).where(col(LeagueRow.entries_close_at) <= _NOW)
_DRAWING = select(LeagueRow.id).where(
    col(LeagueRow.draw_due_at) <= _NOW, col(LeagueRow.organiser_id).is_not(None)
)
_DUE = select(FixtureRow.id).where(col(FixtureRow.due_at) <= _NOW)
_ANYTHING_DUE = select(_STARTING.exists(), _DUE.exists())
_TAKE = (
    _DUE.order_by(col(FixtureRow.due_at), col(FixtureRow.id))
    .limit(_FIXTURES_AT_ONCE)
    .with_for_update(key_share=True, skip_locked=True)
)
_LEASE = update(FixtureRow.__table__).where(col(FixtureRow.id).in_(bindparam("keys")))


async def take_due_fixtures(arena: Arena) -> list[int]:
    """Start the leagues whose entries have closed, and claim the fixtures that need a look."""
    now = arena.clock.now_ms()

    def start(session: Session) -> None:
        for key in run(session, _STARTING, now=now).scalars().all():
            league = session.get_one(LeagueRow, key)
            try:
                begin(arena, session, league, now)
            except (Invalid, Refused) as error:
                # It goes on taking entries, and its organiser can start it or move its dates.
                league.entries_close_at = None
                log_event(session, league.id, "not-started", now, {"cause": str(error)})

    def claim(session: Session) -> list[int]:
        keys = list(run(session, _TAKE, now=now).scalars())
        run(session, _LEASE, keys=keys, due_at=now + _LEASE_MS)
        return keys

    ((any_starts, any_is_due),) = await arena.database.glance(_ANYTHING_DUE, now=now)
    if any_starts:
        await arena.database.write(start)
    return await arena.database.write(claim, about=()) if any_starts or any_is_due else []


async def take_due_draws(arena: Arena) -> list[int]:
    """Claim the leagues that may have a round to draw. `arena league run` draws its own."""
    now = arena.clock.now_ms()

    def write(session: Session) -> list[int]:
        due = _DRAWING.with_for_update(key_share=True, skip_locked=True)
        keys = list(run(session, due, now=now).scalars())
        leased = update(LeagueRow).where(col(LeagueRow.id).in_(keys))
        session.exec(leased.values(draw_due_at=now + _LEASE_MS))
        return keys

    is_any_due = await arena.database.glance(_DRAWING, now=now)
    return await arena.database.write(write, about=()) if is_any_due else []


async def release_fixtures(arena: Arena) -> None:
    """For a server that starts alone: what was claimed when the last one stopped is due now."""
    now = arena.clock.now_ms()
    claimed = update(FixtureRow).where(col(FixtureRow.due_at) <= now + _LEASE_MS)
    drawing = update(LeagueRow).where(col(LeagueRow.draw_due_at) > now)

    def write(session: Session) -> None:
        session.exec(claimed.values(due_at=now))
        session.exec(drawing.values(draw_due_at=now))

    await arena.database.write(write)
