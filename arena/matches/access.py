"""Who sees how much of a match. Every list, page and socket asks here."""

from sqlalchemy import bindparam
from sqlmodel import Session, select

from arena.core.context import Arena
from arena.core.hooks import Sight
from arena.core.person import Person
from arena.store.plain import run
from arena.store.tables import BotRow, MatchRow

_BOTS = select(BotRow.player_id).where(BotRow.owner_id == bindparam("owner"))


def sight_of(arena: Arena, session: Session, match: MatchRow, viewer: Person | None) -> Sight:
    """For somebody who has the match's id. Only a league or a class can keep anything from them."""
    if match.kind == "class":
        return arena.hooks.sight_in_class(session, match, viewer)
    if match.league_id is None:
        return Sight.RECORD
    return arena.hooks.sight_in_league(session, match, viewer)


def own_players(session: Session, viewer: Person | None) -> set[int]:
    """The keys of a person and of their bots, whose unlisted matches they can find."""
    if viewer is None:
        return set()
    return {viewer.key, *(key for (key,) in run(session, _BOTS, owner=viewer.key))}
