"""What is due in the site's leagues. The tables say so; whoever asks first gets the work.

A claim waits for no league. It passes over a row that is being changed, and whoever gets the work
looks again under the league's lock.
"""

from sqlalchemy import update
from sqlmodel import Session, col, select

from arena.core.context import Arena
from arena.core.errors import Invalid, Refused
from arena.leagues.fixtures.queries import log_event
from arena.leagues.setup import begin
from arena.store.tables import FixtureRow, LeagueRow

# If the process that took a fixture dies, the fixture falls due again after this.
_LEASE_MS = 120_000
_FIXTURES_AT_ONCE = 200


async def take_due_fixtures(arena: Arena) -> list[int]:
    """Start the leagues whose entries have closed, and claim the fixtures that need a look."""
    now = arena.clock.now_ms()
    leagues = select(LeagueRow).where(col(LeagueRow.entries_close_at) <= now)
    fixtures = select(FixtureRow.id).where(col(FixtureRow.due_at) <= now)

    def look(session: Session) -> tuple[bool, bool]:
        starts, due = (
            session.exec(leagues.limit(1)).first(),
            session.exec(fixtures.limit(1)).first(),
        )
        return starts is not None, due is not None

    def start(session: Session) -> None:
        for league in session.exec(leagues).all():
            try:
                begin(arena, session, league, now)
            except (Invalid, Refused) as error:
                # It goes on taking entries, and its organiser can start it or move its dates.
                league.entries_close_at = None
                log_event(session, league.id, "not-started", now, {"cause": str(error)})

    def claim(session: Session) -> list[int]:
        due = fixtures.order_by(col(FixtureRow.due_at), col(FixtureRow.id)).limit(_FIXTURES_AT_ONCE)
        keys = list(session.exec(due.with_for_update(key_share=True, skip_locked=True)))
        session.exec(
            update(FixtureRow).where(col(FixtureRow.id).in_(keys)).values(due_at=now + _LEASE_MS)
        )
        return keys

    any_starts, any_is_due = await arena.database.read(look)
    if any_starts:
        await arena.database.write(start)
    return await arena.database.write(claim, about=()) if any_starts or any_is_due else []


async def take_due_draws(arena: Arena) -> list[int]:
    """Claim the leagues that may have a round to draw. `arena league run` draws its own."""
    now = arena.clock.now_ms()
    due = select(LeagueRow).where(
        col(LeagueRow.draw_due_at) <= now, col(LeagueRow.organiser_id).is_not(None)
    )

    def write(session: Session) -> list[int]:
        leagues = session.exec(due.with_for_update(key_share=True, skip_locked=True)).all()
        for league in leagues:
            league.draw_due_at = now + _LEASE_MS
        return [league.id for league in leagues]

    is_any_due = await arena.database.read(lambda session: session.exec(due.limit(1)).first())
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
