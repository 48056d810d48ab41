"""Finding the matches of a list. Each mix of filters walks an index, and stops at a page's end."""

from typing import Any

from sqlalchemy import bindparam, false
from sqlmodel import Session, col, select
from sqlmodel.sql.expression import SelectOfScalar

from arena.store.plain import run
from arena.store.tables import EntrantRow, LeagueRow, MatchRow, PlayerRow, SeatRow

# Matches in play are few, so it is from them that a list of them starts.
_IN_PLAY = select(MatchRow.id).where(col(MatchRow.finished_at).is_(None)).correlate(None)
_PLAYER_KEY = select(PlayerRow.id).where(PlayerRow.public_id == bindparam("id"))


def match_keys(
    session: Session,
    *,
    league: LeagueRow | None,
    player: str | None,
    variant: str | None,
    in_play: bool | None,
    only_listed: bool,
) -> tuple[SelectOfScalar[int], Any]:
    """The query, and the column to page it by. `player` is a stable id."""
    row: type[MatchRow | SeatRow]
    if player is None:
        row, key = MatchRow, col(MatchRow.id)
        query = (
            select(key) if league is None else select(key).where(MatchRow.league_id == league.id)
        )
    else:
        row, key = SeatRow, col(SeatRow.match_id)
        query = _of_player(session, player, league)
    if only_listed:
        query = query.where(col(row.listed))
    if variant is not None and league is None:
        query = query.where(row.variant == variant)
    elif league is not None and variant not in (None, league.variant):
        query = query.where(false())
    if in_play is not None:
        query = query.where(key.in_(_IN_PLAY) if in_play else key.not_in(_IN_PLAY))
    return query, key


def _of_player(session: Session, public_id: str, league: LeagueRow | None) -> SelectOfScalar[int]:
    player_key = run(session, _PLAYER_KEY, id=public_id).scalar()
    # One bot can fill several seats of a match.
    query = select(SeatRow.match_id).where(SeatRow.player_id == player_key).distinct()
    if league is None:
        return query
    # By its seats and not by today's line-ups, which a substitution changes.
    sat_for = query.where(SeatRow.entrant_id == EntrantRow.id).exists()
    entrants = select(EntrantRow.id).where(EntrantRow.league_id == league.id, sat_for)
    keys = session.exec(entrants).all()
    return query.where(col(SeatRow.entrant_id).in_(keys) if keys else false())
