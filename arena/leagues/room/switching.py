"""Moving a fixture, or a whole league, between real cards and phones.

What has been played stays, and a match in play on phones is played out.
"""

from typing import Any

import msgspec
from msgspec.structs import replace
from sqlmodel import Session

from arena.core.changes import LEAGUES_TOPIC
from arena.core.context import Arena
from arena.core.errors import Refused
from arena.core.person import Person
from arena.leagues.access import fixture_row, organised_league
from arena.leagues.fixtures import queries
from arena.leagues.fixtures.due import has_real_cards
from arena.leagues.fixtures.times import move_time
from arena.leagues.queries import lineup_of, terms_of
from arena.store.tables import FixtureRow, LeagueRow


async def choose_cards(
    arena: Arena, person: Person, slug: str, real_cards: bool, number: int | None = None
) -> None:
    """For one fixture, or else for all that have not been chosen for singly."""

    def write(session: Session) -> None:
        league, now = organised_league(session, slug, person), arena.clock.now_ms()
        about: dict[str, Any] = {}
        if number is None:
            changed = _choose_for_league(session, league, real_cards)
        else:
            fixture = fixture_row(session, league, number)
            changed = _choose_for_fixture(session, league, fixture, real_cards)
            about = {"fixture_id": fixture.id}
        if changed is None or league.taking_entries:
            return
        for fixture in changed:
            _start_afresh(session, league, fixture, now)
        kind: queries.EventKind = "real-cards" if real_cards else "phones"
        queries.log_event(session, league.id, kind, now, actor_id=person.key, **about)

    await arena.database.write(write)
    arena.changes.publish(LEAGUES_TOPIC)


def _choose_for_league(session: Session, league: LeagueRow, real: bool) -> list[FixtureRow] | None:
    terms = terms_of(league)
    if terms.real_cards == real:
        return None
    if league.finished_at is not None:
        raise Refused("this league is over")
    if terms.players != "people":
        raise Refused("bots cannot play with real cards")
    league.terms = msgspec.json.encode(replace(terms, real_cards=real)).decode()
    return [f for f in queries.unsettled_fixtures(session, league.id) if f.real_cards is None]


def _choose_for_fixture(
    session: Session, league: LeagueRow, fixture: FixtureRow, real: bool
) -> list[FixtureRow] | None:
    if has_real_cards(league, fixture) == real:
        return None
    lineups = [lineup_of(session, s.entrant_id) for s in queries.fixture_sides(session, fixture)]
    if real and any(len(lineup.people) < len(lineup.seats) for lineup in lineups):
        raise Refused("bots cannot play with real cards")
    fixture.real_cards = real
    return [fixture]


def _start_afresh(session: Session, league: LeagueRow, fixture: FixtureRow, now: int) -> None:
    """Nobody loses by walkover for the time that they spent over real cards."""
    queries.clear_ready(session, fixture)
    if not fixture.to_deal or fixture.held:
        return
    fixture.due_at = now
    if has_real_cards(league, fixture):
        return
    if terms_of(league).is_evening:
        queries.set_time(session, fixture, now)
    elif (fixture.set_at or fixture.closes_at or now) < now:
        move_time(session, fixture, now, now)
