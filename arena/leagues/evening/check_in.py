"""Saying who has come: before the draw, or after it where the first stage is Swiss."""

from collections.abc import Sequence

from limits import parse
from sqlmodel import Session, col

from arena.competition.names import name_key
from arena.core.changes import LEAGUES_TOPIC
from arena.core.context import Arena
from arena.core.errors import Forbidden, NotFound, Refused
from arena.core.person import Person
from arena.errors import Phrase
from arena.leagues.access import entrants_of, league_row, organised_league
from arena.leagues.entrants.adding import Entry, add_entrants
from arena.leagues.fixtures.queries import log_event
from arena.leagues.queries import Lineup, lineup_of, lineups, lineups_in, seat_name, terms_of
from arena.leagues.setup import lock_versions
from arena.leagues.stages.progress import admit_late, move_on
from arena.store.tables import EntrantRow, LeagueRow

_CHECK_INS_PER_PERSON = parse("120/minute")


async def check_in(
    arena: Arena, person: Person, slug: str, entrant_ids: Sequence[str] | None, is_here: bool
) -> list[str]:
    """One's own entrant or, for the organiser, these. Returns their ids. Twice is as once."""
    arena.rates.spend(_CHECK_INS_PER_PERSON, "check in", person.key)

    def write(session: Session) -> list[str]:
        now = arena.clock.now_ms()
        if entrant_ids is None:
            league = league_row(session, slug, person)
            chosen = [_own_lineup(session, league, person)]
        else:
            league = organised_league(session, slug, person)
            chosen = _named_lineups(session, league, entrant_ids)
        if not terms_of(league).check_in:
            raise Refused("this league has no check-in")
        for lineup in chosen:
            _mark(session, league, lineup, is_here, person, now)
        return [lineup.entrant.public_id for lineup in chosen]

    ids = await arena.database.write(write)
    arena.changes.publish(LEAGUES_TOPIC)
    return ids


async def enter_late(arena: Arena, person: Person, slug: str, entry: Entry) -> str:
    """The organiser adds somebody to a Swiss stage under way. Returns the entrant's id."""

    def write(session: Session) -> str:
        league = organised_league(session, slug, person)
        if league.taking_entries:
            raise Refused("this league has not started")
        _require_new(session, league, entry)
        return add_late(session, league, [entry], person, arena.clock.now_ms())[0]

    entrant_id = await arena.database.write(write)
    arena.changes.publish(LEAGUES_TOPIC)
    return entrant_id


def add_late(
    session: Session, league: LeagueRow, entries: Sequence[Entry], person: Person, now: int
) -> list[str]:
    entrants = add_entrants(session, league, entries)
    for entrant in entrants:
        if entrant.status != "entered":
            raise Refused("a late entry cannot wait for an invitation, or for a bot's owner")
        _admit(session, league, lineup_of(session, entrant.id), person, now)
    return [entrant.public_id for entrant in entrants]


def _require_new(session: Session, league: LeagueRow, entry: Entry) -> None:
    """A name typed twice would be paired twice, and cost somebody a rival every round."""
    typed = {name_key(member.name) for member in entry.members if member.kind == "guest"}
    for lineup in lineups_in(session, league.id).values() if typed else ():
        names = {name_key(seat_name(seat, row)) for seat, row in lineup.seats if row}
        if typed <= names and lineup.entrant.status in ("entered", "absent"):
            raise Refused(
                Phrase(
                    "%(name)s is on the list already: if this is somebody else, add to the name",
                    name=lineup.name,
                )
            )


def _mark(
    session: Session, league: LeagueRow, lineup: Lineup, is_here: bool, person: Person, now: int
) -> None:
    status = lineup.entrant.status
    if status not in ("entered", "absent"):
        raise Refused("only an entrant that is in the league can check in")
    if league.taking_entries:
        lineup.entrant.checked_in = is_here
    elif is_here and status == "absent":
        _admit(session, league, lineup, person, now)
    elif not is_here and status == "entered":
        raise Refused("the draw has been made: to leave now, withdraw")


def _admit(session: Session, league: LeagueRow, lineup: Lineup, person: Person, now: int) -> None:
    entrant = lineup.entrant
    admit_late(session, league, entrant, now)
    entrant.checked_in = True
    if terms_of(league).lock_versions:
        lock_versions(session, [lineup])
    log_event(session, league.id, "joined-late", now, actor_id=person.key, entrant_id=entrant.id)
    move_on(session, league, now)


def _own_lineup(session: Session, league: LeagueRow, person: Person) -> Lineup:
    own = entrants_of(person).where(EntrantRow.league_id == league.id)
    # Any that they entered earlier has lapsed.
    for entrant in session.exec(own.order_by(col(EntrantRow.position).desc())).all():
        if person.key in (lineup := lineup_of(session, entrant.id)).people:
            return lineup
    raise Forbidden("you do not play in this league")


def _named_lineups(session: Session, league: LeagueRow, ids: Sequence[str]) -> list[Lineup]:
    found = lineups(session, EntrantRow.league_id == league.id, col(EntrantRow.public_id).in_(ids))
    if len(found) < len(set(ids)):
        raise NotFound("this league has no such entrant")
    return list(found.values())
