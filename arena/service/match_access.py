"""The one rule for who sees how much of a match. Every list, page, socket and total asks here."""

from collections.abc import Sequence
from enum import IntEnum

from sqlmodel import Session, col, select

from arena.service.league_access import may_see, withholds_replays
from arena.service.person import Person
from arena.store.bots import bots_of
from arena.store.tables import EntrantRow, LeagueRow, MatchRow, SeatRow


class Sight(IntEnum):
    """Each includes those before it."""

    NOTHING = 0
    RESULT = 1
    """Who played, when, and how it ended."""
    PLAY = 2
    """Its moves, as the table saw them."""
    RECORD = 3
    """Every card and the seed, once it is over."""


def sight_of(session: Session, match: MatchRow, viewer: Person | None) -> Sight:
    """For somebody who has the match's id. Those who sat at it, or whose bot did, saw its play."""
    if match.league_id is None:
        return Sight.RECORD
    league = session.get_one(LeagueRow, match.league_id)
    is_member, is_withheld = may_see(session, league, viewer), withholds_replays(league, viewer)
    if is_member and not is_withheld:
        return Sight.RECORD
    seated = session.exec(select(SeatRow.player_id).where(SeatRow.match_id == match.id))
    if own_players(session, viewer).intersection(seated.all()):
        return Sight.PLAY if is_withheld else Sight.RECORD
    return Sight.RESULT if is_member else Sight.NOTHING


def own_players(session: Session, viewer: Person | None) -> set[int]:
    """The keys of a person and of their bots, whose unlisted matches they can find."""
    if viewer is None:
        return set()
    return {viewer.key, *(bot.player_id for bot in bots_of(session, viewer.key))}


def hidden_entrants(session: Session, player_key: int, viewer: Person | None) -> Sequence[int]:
    """The entrants that a player has sat for in leagues that do not exist for the viewer."""
    if player_key in own_players(session, viewer):
        return []
    sat_for = select(SeatRow).where(
        SeatRow.player_id == player_key, SeatRow.entrant_id == EntrantRow.id
    )
    entrants = session.exec(
        select(EntrantRow.id, LeagueRow)
        .join(LeagueRow)
        .where(LeagueRow.visibility == "members", sat_for.exists())
        .order_by(col(EntrantRow.id))
    ).all()
    return [key for key, league in entrants if not may_see(session, league, viewer)]
