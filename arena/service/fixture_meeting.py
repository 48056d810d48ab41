"""How people get to a fixture: agreeing on its time, and saying that they are there."""

from limits import parse
from sqlmodel import Session, select

from arena.service.changes import LEAGUES_TOPIC
from arena.service.context import Arena
from arena.service.errors import Forbidden, Invalid, Refused
from arena.service.fixture_times import move_time, notice_ms
from arena.service.league_access import fixture_row, league_row
from arena.service.league_outages import GRACE_MS
from arena.service.person import Person
from arena.store import fixtures
from arena.store.tables import FixtureRow, FixtureSideRow, LeagueRow, ReadyRow

# A browser may run a hidden tab's timers only once a minute.
PRESENCE_MS = 90_000

_PROPOSALS_PER_PERSON = parse("10/minute")
_SIGNS_PER_PERSON = parse("120/minute")


def present_at(session: Session, fixture: FixtureRow, now: int) -> set[int]:
    """The people who are ready, and whose page has said so lately."""
    fresh = select(ReadyRow.player_id).where(
        ReadyRow.fixture_id == fixture.id, ReadyRow.seen_at > now - PRESENCE_MS
    )
    return set(session.exec(fresh))


async def set_ready(arena: Arena, person: Person, slug: str, number: int, ready: bool) -> None:
    """Being ready lapses unless it is said again within `PRESENCE_MS`."""
    arena.rates.spend(_SIGNS_PER_PERSON, "ready", person.key)

    def write(session: Session) -> None:
        now = arena.clock.now_ms()
        fixture, _ = _own_fixture(session, person, slug, number)
        row = session.get(ReadyRow, (fixture.id, person.key))
        if not ready:
            if row is not None:
                session.delete(row)
            return
        if now < (fixture.opens_at or 0):
            raise Refused("this fixture's round has not opened yet")
        # A page that is late with its sign must not make them ready for the match after.
        if fixtures.matches_in_play(session, fixture):
            return
        if person.key not in present_at(session, fixture, now):
            fixture.due_at = now
        session.merge(ReadyRow(fixture_id=fixture.id, player_id=person.key, seen_at=now))

    await arena.database.write(write)
    arena.changes.publish(LEAGUES_TOPIC)


async def propose_time(arena: Arena, person: Person, slug: str, number: int, at_ms: int) -> bool:
    """Speak for one's side. True if that sets the time: every side with people has named it."""
    arena.rates.spend(_PROPOSALS_PER_PERSON, "propose", person.key)

    def write(session: Session) -> bool:
        now = arena.clock.now_ms()
        fixture, own = _own_fixture(session, person, slug, number)
        if at_ms <= now:
            raise Invalid("that time has passed")
        if not (fixture.opens_at or 0) <= at_ms <= (fixture.closes_at or 0) - GRACE_MS:
            raise Invalid("the time must be in the fixture's window, 15 minutes before its end")
        # Whoever proposes a time cannot be held to an answer that comes at the last moment.
        notice = notice_ms(session.get_one(LeagueRow, fixture.league_id))
        own.proposed_at, own.answer_by = at_ms, at_ms - min(notice, (at_ms - now) // 2)
        sides = fixtures.fixture_sides(session, fixture)
        if any(s.proposed_at != at_ms and fixtures.people_of(session, s.entrant_id) for s in sides):
            return False
        in_time = all(now <= (side.answer_by or at_ms) for side in sides)
        move_time(session, fixture, at_ms, now, is_fair=in_time)
        detail: dict[str, object] = {"set_at_ms": at_ms}
        fixtures.log_event(
            session, fixture.league_id, "time-agreed", now, detail, fixture_id=fixture.id
        )
        return True

    return await arena.database.write(write)


def _own_fixture(
    session: Session, person: Person, slug: str, number: int
) -> tuple[FixtureRow, FixtureSideRow]:
    fixture = fixture_row(session, league_row(session, slug, person), number)
    for side in fixtures.fixture_sides(session, fixture):
        if person.key in fixtures.people_of(session, side.entrant_id):
            if not fixture.to_deal:
                raise Refused("this fixture has no match left to begin")
            return fixture, side
    raise Forbidden("you do not play in this fixture")
