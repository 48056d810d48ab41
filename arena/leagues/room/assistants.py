"""Those whom an organiser lets enter one league's scores, and do nothing else there."""

from sqlalchemy import delete
from sqlmodel import Session, col, select

from arena.accounts.names import account_named
from arena.core.context import Arena
from arena.core.errors import Invalid, Refused
from arena.core.person import Person
from arena.errors import Phrase, quoted
from arena.leagues.access import league_row, may_score, organised_league
from arena.leagues.entrants.browsing import EntrantPlayer, player_of
from arena.store.tables import AssistantRow, LeagueRow, PlayerRow

MAX_ASSISTANTS = 50


async def list_assistants(arena: Arena, person: Person, slug: str) -> list[EntrantPlayer]:
    return await arena.database.read(lambda s: _assistants(s, organised_league(s, slug, person)))


async def keeps_score(arena: Arena, viewer: Person | None, slug: str) -> bool:
    """Whether they assist at the league, or organise it."""
    return viewer is not None and await arena.database.read(
        lambda session: may_score(session, league_row(session, slug, viewer), viewer)
    )


async def add_assistant(arena: Arena, person: Person, slug: str, name: str) -> None:
    def write(session: Session) -> None:
        league = organised_league(session, slug, person)
        account = account_named(session, name)
        if account is None or account[1].suspended_at is not None:
            raise Invalid(Phrase("there is no account %(name)s", name=quoted(name)))
        if len(_assistants(session, league)) >= MAX_ASSISTANTS:
            raise Refused(Phrase("a league has up to %(limit)s assistants", limit=MAX_ASSISTANTS))
        session.merge(AssistantRow(league_id=league.id, player_id=account[0].id))

    await arena.database.write(write)


async def remove_assistant(arena: Arena, person: Person, slug: str, player_id: str) -> None:
    """The scores that they entered stay."""

    def write(session: Session) -> None:
        league = organised_league(session, slug, person)
        named = select(PlayerRow.id).where(PlayerRow.public_id == player_id)
        theirs = col(AssistantRow.league_id) == league.id, col(AssistantRow.player_id).in_(named)
        session.exec(delete(AssistantRow).where(*theirs))

    await arena.database.write(write)


def forget_assistant(session: Session, player_key: int) -> None:
    session.exec(delete(AssistantRow).where(col(AssistantRow.player_id) == player_key))


def exported_assisting(session: Session, person: Person) -> object:
    own = select(LeagueRow).join(AssistantRow).where(AssistantRow.player_id == person.key)
    return [{"slug": row.slug, "name": row.name} for row in session.exec(own)]


def _assistants(session: Session, league: LeagueRow) -> list[EntrantPlayer]:
    named = select(PlayerRow).join(AssistantRow).where(AssistantRow.league_id == league.id)
    return list(map(player_of, session.exec(named.order_by(col(PlayerRow.name)))))
