"""A bot's results as one viewer may see them: without the matches that are hidden from them."""

from collections.abc import Sequence

from sqlalchemy import case, func
from sqlalchemy import select as select_columns
from sqlmodel import Session, select

from arena.core.context import Arena
from arena.core.hooks import Sight
from arena.core.person import Person
from arena.store.tables import BotResultRow, MatchRow, PlayerRow, SeatRow

_MATCH, _PLAYER = MatchRow.__table__, PlayerRow.__table__
_OWN, _RIVAL = SeatRow.__table__.alias(), SeatRow.__table__.alias()


def bot_results_seen(
    arena: Arena, session: Session, bot_key: int, viewer: Person | None
) -> list[BotResultRow]:
    """The latest played come first."""
    if hidden := arena.hooks.hidden_entrants(session, bot_key, viewer, Sight.RESULT):
        rows = _bot_results_without(session, bot_key, hidden)
    else:
        rows = session.exec(select(BotResultRow).where(BotResultRow.bot_id == bot_key)).all()
    return sorted(rows, key=lambda row: (-row.last_at, row.version, row.variant, row.opponent))


def _bot_results_without(
    session: Session, bot_key: int, entrant_keys: Sequence[int]
) -> Sequence[BotResultRow]:
    own, rival = _OWN.c, _RIVAL.c
    # Only pairs and trios have a seat 3, and their sides are the even and the odd seats.
    seat_3 = select(SeatRow).where(SeatRow.match_id == own.match_id, SeatRow.seat == 3).exists()
    is_partner = (own.seat % 2 == rival.seat % 2) & seat_3
    side = case((seat_3, own.seat % 2), else_=own.seat)
    meetings = (
        select_columns(
            own.match_id,
            side.label("side"),
            func.coalesce(own.version, "").label("version"),
            own.variant,
            case((_PLAYER.c.kind == "person", ""), else_=_PLAYER.c.public_id).label("opponent"),
            case((own.place == 1, 1), else_=0).label("won"),
            _MATCH.c.finished_at,
        )
        .join_from(_OWN, _RIVAL, (rival.match_id == own.match_id) & (rival.seat != own.seat))
        .join(_PLAYER, _PLAYER.c.id == rival.player_id)
        .join(_MATCH, _MATCH.c.id == own.match_id)
        .where(own.player_id == bot_key, own.place.is_not(None), ~is_partner)
        .where(_MATCH.c.kind != "class")
        .where(own.entrant_id.is_(None) | own.entrant_id.not_in(entrant_keys))
        .distinct()
        .subquery()
    ).c
    key = meetings.version, meetings.variant, meetings.opponent
    totals = select_columns(
        *key,
        func.count().label("played"),
        func.sum(meetings.won).label("won"),
        func.max(meetings.finished_at).label("last_at"),
    ).group_by(*key)
    found = session.connection().execute(totals).mappings()
    return [BotResultRow(bot_id=bot_key, **row) for row in found]
