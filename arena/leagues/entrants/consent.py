"""A bot plays in a league only on terms that its owner has agreed to."""

from collections.abc import Sequence

from sqlalchemy import delete
from sqlmodel import Session, col, select

from arena.competition.terms import Terms
from arena.competition.timetable import Schedule, Spacing, parse_every, round_opens
from arena.leagues.queries import entrants_in, lineup_of
from arena.referee.match import new_id
from arena.store.tables import (
    BotRequestRow,
    BotRow,
    EntrantRow,
    LeagueRow,
    PlayerRow,
)

_MOST_PRIVATE_FIRST = ("members", "unlisted", "public")


def needs_consent(session: Session, league: LeagueRow, player: PlayerRow) -> bool:
    """Whether it is a bot of somebody other than the league's organiser."""
    bot = session.get(BotRow, player.id)
    return bot is not None and bot.owner_id != league.organiser_id


def ask_owners(session: Session, league: LeagueRow, entrant: EntrantRow) -> None:
    """For an entrant of a league that has not started. One who has declined is not pestered."""
    earlier = {request.bot_id: request for request in _requests_of(session, entrant)}
    for player in lineup_of(session, entrant.id).distinct_players:
        if player.id in earlier:
            earlier[player.id].public_id = new_id()
        elif needs_consent(session, league, player):
            session.add(BotRequestRow(public_id=new_id(), entrant_id=entrant.id, bot_id=player.id))


def ask_again(session: Session, league: LeagueRow, old: Terms, new: Terms) -> None:
    """Terms that ask more of a bot undo its owner's agreement."""
    if not asks_more(old, new):
        return
    for entrant in entrants_in(session, league):
        ask_owners(session, league, entrant)
        if entrant.status == "entered":
            admit(session, entrant)


def asks_more(old: Terms, new: Terms) -> bool:
    """Whether a bot would have less time, more to play, other hours or less privacy."""
    exposure = _MOST_PRIVATE_FIRST.index
    return (
        new.turn_seconds < old.turn_seconds
        or new.legs > old.legs
        or new.matches_per_fixture > old.matches_per_fixture
        or new.all_stages != old.all_stages
        or new.most_extra_matches > old.most_extra_matches
        or exposure(new.visibility) > exposure(old.visibility)
        or new.withhold_replays < old.withhold_replays
        or new.lock_versions > old.lock_versions
        or not _is_same_or_put_off(old.schedule, new.schedule)
    )


def admit(session: Session, entrant: EntrantRow) -> None:
    """It is in as soon as every seat is taken and every owner has agreed."""
    is_waiting = lineup_of(session, entrant.id).open_seats or _requests_of(session, entrant)
    entrant.status = "invited" if is_waiting else "entered"


def drop_requests(session: Session, entrant: EntrantRow, position: int | None = None) -> None:
    """Those for its entry, or else those for a substitute in that seat."""
    these = (col(BotRequestRow.entrant_id) == entrant.id, col(BotRequestRow.position) == position)
    session.exec(delete(BotRequestRow).where(*these))


def _requests_of(session: Session, entrant: EntrantRow) -> Sequence[BotRequestRow]:
    return session.exec(select(BotRequestRow).where(BotRequestRow.entrant_id == entrant.id)).all()


def _is_same_or_put_off(old: Schedule | None, new: Schedule | None) -> bool:
    if old is None or new is None:
        return old is new
    return round_opens(new, 1) >= round_opens(old, 1) and _rhythm(new) == _rhythm(old)


def _rhythm(schedule: Schedule) -> tuple[Spacing, Spacing]:
    return parse_every(schedule.every), parse_every(schedule.window or schedule.every)
