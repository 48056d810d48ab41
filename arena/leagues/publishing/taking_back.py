"""Taking a published run off the site. Its league is left as it was before, with its hand-ins."""

import secrets

from sqlalchemy import delete
from sqlmodel import Session, col, select

from arena.core.context import Arena
from arena.core.errors import Refused
from arena.core.person import Person
from arena.leagues.access import organised_league
from arena.leagues.entrants.consent import admit
from arena.leagues.entrants.entries import remove_entrant
from arena.leagues.fixtures.queries import log_event
from arena.leagues.queries import lineups_in
from arena.referee.match import new_id
from arena.store.tables import (
    ByeRow,
    DrawRow,
    EntryRow,
    FixtureRow,
    FixtureSideRow,
    LeagueEventRow,
    LeagueRow,
    MatchRow,
    PlayerRow,
    SeatRow,
    StageEntrantRow,
)

UNNAMED = "#"
"""With the start of its hash, the name of a hand-in that is no account's."""


async def take_back(arena: Arena, person: Person, slug: str) -> None:
    def write(session: Session) -> None:
        league = organised_league(session, slug, person)
        if not league.played_elsewhere:
            raise Refused("this league is played on the site, so nothing can be published in it")
        if not league.taking_entries:
            clear_run(session, league, person, arena.clock.now_ms())

    await arena.database.write(write)


def clear_run(session: Session, league: LeagueRow, person: Person, now: int) -> None:
    """Nothing outside the league counts its matches, so there is nothing else to undo."""
    matches = select(MatchRow.id).where(MatchRow.league_id == league.id)
    fixtures = select(FixtureRow.id).where(FixtureRow.league_id == league.id)
    event = LeagueEventRow
    of_the_run = col(event.fixture_id).is_not(None) | col(event.entrant_id).is_not(None)
    session.exec(delete(event).where(col(event.league_id) == league.id, of_the_run))
    session.exec(delete(EntryRow).where(col(EntryRow.match_id).in_(matches)))
    session.exec(delete(SeatRow).where(col(SeatRow.match_id).in_(matches)))
    session.exec(delete(FixtureSideRow).where(col(FixtureSideRow.fixture_id).in_(fixtures)))
    for kind in (MatchRow, FixtureRow, ByeRow, DrawRow, StageEntrantRow):
        session.exec(delete(kind).where(kind.__table__.c.league_id == league.id))
    lineups = lineups_in(session, league.id).values()
    ids = [lineup.entrant.public_id for lineup in lineups]
    for lineup in lineups:
        entrant = lineup.entrant
        if any(player.kind == "league" for player in lineup.players):
            remove_entrant(session, entrant)
        elif entrant.status != "applied":
            # The run's ids go with it, so that it can be published again anywhere.
            entrant.public_id, entrant.place = new_id(), None
            if not lineup.players and entrant.name.startswith(UNNAMED):
                entrant.name = ""
            admit(session, entrant)
    session.flush()
    session.exec(delete(PlayerRow).where(col(PlayerRow.public_id).in_(ids)))
    league.taking_entries, league.draw_seed = True, secrets.token_hex(32)
    league.finished_at = league.draw_due_at = None
    league.stage = league.matches_total = league.matches_finished = 0
    league.draw_version += 1
    log_event(session, league.id, "unpublished", now, actor_id=person.key)
