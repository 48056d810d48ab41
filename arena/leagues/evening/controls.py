"""What the organiser of an evening does to the tables that are still out."""

from collections.abc import Collection

from sqlmodel import Session

from arena.core.changes import LEAGUES_TOPIC
from arena.core.context import Arena
from arena.core.errors import Invalid, Refused
from arena.core.person import Person
from arena.errors import Phrase
from arena.leagues.access import fixture_row, organised_league
from arena.leagues.evening.rounds import add_time, tables_out
from arena.leagues.fixtures import queries
from arena.leagues.queries import terms_of
from arena.leagues.stages.progress import move_on
from arena.store.tables import FixtureRow, LeagueRow

MOST_MINUTES = 120


async def give_time(
    arena: Arena, person: Person, slug: str, minutes: int, number: int | None = None
) -> None:
    """To one fixture, or to every table that is out."""

    def write(session: Session) -> None:
        league, now = organised_league(session, slug, person), arena.clock.now_ms()
        if not 1 <= minutes <= MOST_MINUTES:
            raise Invalid(Phrase("give from 1 to %(limit)s minutes", limit=MOST_MINUTES))
        chosen = _out(session, league, number)
        for fixture in chosen:
            add_time(fixture, minutes * 60_000, league.paused_at or now, now)
        queries.log_event(
            session,
            league.id,
            "more-time",
            now,
            {"minutes": minutes},
            actor_id=person.key,
            stage=chosen[0].stage,
            round=chosen[0].round,
            fixture_id=None if number is None else chosen[0].id,
        )

    await arena.database.write(write)
    arena.changes.publish(LEAGUES_TOPIC)


async def stop_waiting(
    arena: Arena, person: Person, slug: str, number: int, absent: Collection[int]
) -> None:
    """A walkover against these sides, by their places, unless the table has begun meanwhile."""

    def write(session: Session) -> None:
        league, now = organised_league(session, slug, person), arena.clock.now_ms()
        [fixture] = _out(session, league, number)
        places = {side.side for side in queries.fixture_sides(session, fixture)}
        if not absent or not set(absent) <= places:
            raise Invalid("say which of the fixture's sides are absent")
        if queries.matches_in_play(session, fixture):
            raise Refused("they have come, and their match has begun")
        queries.walk_over(session, fixture, places - set(absent), now, actor_id=person.key)
        move_on(session, league, now)

    await arena.database.write(write)
    arena.changes.publish(LEAGUES_TOPIC)


def _out(session: Session, league: LeagueRow, number: int | None) -> list[FixtureRow]:
    if not terms_of(league).is_evening:
        raise Refused("this league has set times, and no round clock")
    if number is None:
        chosen = list(tables_out(session, league))
    else:
        fixture = fixture_row(session, league, number)
        chosen = [] if fixture.done or fixture.held else [fixture]
    if not chosen:
        raise Refused("there is nothing left to play there")
    return chosen
