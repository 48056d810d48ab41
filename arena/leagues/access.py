"""Who may see a league, and who may organise it. `match_access` builds on this for its matches."""

from collections.abc import Sequence

from sqlalchemy import func, or_
from sqlmodel import Session, col, select
from sqlmodel.sql.expression import SelectOfScalar

from arena.core.errors import Forbidden, NotFound, Refused
from arena.core.person import Person
from arena.errors import Phrase, quoted
from arena.leagues.fixtures.queries import find_fixture
from arena.leagues.queries import find_league, terms_of
from arena.store import locks
from arena.store.tables import (
    AssistantRow,
    BotRow,
    EntrantPlayerRow,
    EntrantRow,
    FixtureRow,
    LeagueRow,
)

_MEMBER_STATUSES = ("invited", "entered", "absent", "withdrawn", "annulled")


def league_row(session: Session, slug: str, viewer: Person | None = None) -> LeagueRow:
    """To an outsider, a members-only league does not exist."""
    row = find_league(session, slug)
    if row is None or not may_see(session, row, viewer):
        raise NotFound(Phrase("there is no league %(slug)s", slug=quoted(slug)))
    return row


def hold_league(session: Session, slug: str) -> None:
    """First of all, in a write that changes one league and nothing else."""
    if (row := find_league(session, slug)) is not None:
        locks.hold(session, locks.league(row.id))


def organised_league(session: Session, slug: str, person: Person) -> LeagueRow:
    """The league, for somebody who may change it."""
    row = league_row(session, slug, person)
    if not may_organise(row, person):
        raise Forbidden("only the league's organiser can do that")
    if row.organiser_id is None:
        raise Refused("this league is played from the command line, and cannot be changed here")
    return row


def require_played_here(league: LeagueRow) -> None:
    if league.played_elsewhere:
        raise Refused("this league is played on its organiser’s machine, and then published")


def fixture_row(session: Session, league: LeagueRow, number: int) -> FixtureRow:
    row = find_fixture(session, league.id, number)
    if row is None:
        raise NotFound("this league has no such fixture")
    return row


def entrant_row(session: Session, league: LeagueRow, entrant_id: str) -> EntrantRow:
    row = session.exec(select(EntrantRow).where(EntrantRow.public_id == entrant_id)).first()
    if row is None or row.league_id != league.id:
        raise NotFound("this league has no such entrant")
    return row


def may_organise(league: LeagueRow, viewer: Person | None) -> bool:
    if viewer is None:
        return False
    is_own = viewer.key == league.organiser_id and viewer.has_role("organiser")
    return is_own or viewer.has_role("admin")


def may_score(session: Session, league: LeagueRow, viewer: Person | None) -> bool:
    """Whether they organise the league, or assist at it."""
    if viewer is None:
        return False
    return may_organise(league, viewer) or bool(session.get(AssistantRow, (league.id, viewer.key)))


def may_see(session: Session, league: LeagueRow, viewer: Person | None) -> bool:
    if league.visibility != "members" or may_score(session, league, viewer):
        return True
    if viewer is None:
        return False
    membership = entrants_of(viewer).where(
        EntrantRow.league_id == league.id, col(EntrantRow.status).in_(_MEMBER_STATUSES)
    )
    return session.exec(membership.limit(1)).first() is not None


def members_of(
    session: Session, league_key: int, statuses: Sequence[str] = _MEMBER_STATUSES
) -> frozenset[int]:
    """The keys of the accounts that have a place in it, themselves or through a bot."""
    seats = (
        select(func.coalesce(BotRow.owner_id, EntrantPlayerRow.player_id))
        .select_from(EntrantPlayerRow)
        .join(EntrantRow)
        .outerjoin(BotRow, col(BotRow.player_id) == EntrantPlayerRow.player_id)
        .where(EntrantRow.league_id == league_key, col(EntrantPlayerRow.player_id).is_not(None))
        .where(col(EntrantRow.status).in_(statuses))
    )
    return frozenset(session.exec(seats))


def withholds_replays(league: LeagueRow, viewer: Person | None) -> bool:
    if league.finished_at is not None or may_organise(league, viewer):
        return False
    return terms_of(league).withhold_replays


def entrants_of(person: Person) -> SelectOfScalar[EntrantRow]:
    """The entrants, in any league, that a person plays in or that a bot of theirs does."""
    player = col(EntrantPlayerRow.player_id)
    bots = select(BotRow.player_id).where(BotRow.owner_id == person.key)
    seats = select(EntrantPlayerRow.entrant_id).where(or_(player == person.key, player.in_(bots)))
    return select(EntrantRow).where(col(EntrantRow.id).in_(seats))
