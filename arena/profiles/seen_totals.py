"""Running totals as one viewer may see them: without the matches that are hidden from them.

The stored totals hold every match. They are counted again only where the player has played in a
league that is for members, or that withholds its cards.
"""

import contextlib
from collections.abc import Sequence
from copy import deepcopy
from functools import lru_cache

from msgspec.structs import replace
from sqlalchemy import case, func
from sqlalchemy import select as select_columns
from sqlmodel import Session, col, select

from arena.core.person import Person
from arena.matches.access import Sight, hidden_entrants
from arena.profiles.queries import Career, load_career
from arena.profiles.statistics import add_to_career
from arena.store.matches import Unplayable, load_match
from arena.store.tables import BotResultRow, CareerMatchRow, MatchRow, PlayerRow, SeatRow

_MATCH, _PLAYER = MatchRow.__table__, PlayerRow.__table__
_OWN, _RIVAL = SeatRow.__table__.alias(), SeatRow.__table__.alias()
_RECOUNTS_KEPT = 1000


class _Recount:
    """Only a shortcut: a career as far as it has been counted, so that a match is replayed once."""

    def __init__(self, player_key: int) -> None:
        self.so_far = 0, Career(player_key)


def career_seen(session: Session, player: PlayerRow, viewer: Person | None) -> Career:
    # A house bot's totals are of everybody who plays it, and tell of nobody.
    if player.kind == "house":
        return load_career(session, player.id)
    without_cards = hidden_entrants(session, player.id, viewer, Sight.RECORD)
    # A figure such as a bluff tells of cards that nobody was shown, and so can an achievement.
    career = _career_without(session, player, without_cards)
    if not without_cards:
        return career
    without_results = hidden_entrants(session, player.id, viewer, Sight.RESULT)
    return replace(career, tallies=_career_without(session, player, without_results).tallies)


def _career_without(session: Session, player: PlayerRow, hidden: tuple[int, ...]) -> Career:
    if not hidden:
        return load_career(session, player.id)
    recount = _recount(player.public_id, player.id, hidden)
    last, career = recount.so_far
    its_seat = select(SeatRow).where(
        SeatRow.match_id == MatchRow.id,
        SeatRow.player_id == player.id,
        col(SeatRow.entrant_id).in_(hidden),
    )
    later = session.exec(
        select(CareerMatchRow.number, MatchRow)
        .join(MatchRow)
        .where(CareerMatchRow.player_id == player.id, CareerMatchRow.number > last)
        .where(~its_seat.exists())
        .order_by(col(CareerMatchRow.number))
    ).all()
    if later:
        # Another thread may be reading the one that is kept.
        career = deepcopy(career)
        for _, row in later:
            with contextlib.suppress(Unplayable):
                add_to_career(career, load_match(session, row), row.finished_at or 0)
        recount.so_far = later[-1][0], career
    return career


@lru_cache(maxsize=_RECOUNTS_KEPT)
def _recount(_player_id: str, player_key: int, _hidden: tuple[int, ...]) -> _Recount:
    return _Recount(player_key)


def bot_results_seen(session: Session, bot_key: int, viewer: Person | None) -> list[BotResultRow]:
    """The latest played come first."""
    if hidden := hidden_entrants(session, bot_key, viewer, Sight.RESULT):
        rows = _bot_results_without(session, bot_key, hidden)
    else:
        rows = session.exec(select(BotResultRow).where(BotResultRow.bot_id == bot_key)).all()
    return sorted(rows, key=lambda row: (-row.last_at, row.version, row.variant, row.opponent))


def _bot_results_without(
    session: Session, bot_key: int, entrant_keys: Sequence[int]
) -> Sequence[BotResultRow]:
    own, rival = _OWN.c, _RIVAL.c
    # Only in pairs is there a seat 3, and there partners sit two apart.
    seat_3 = select(SeatRow).where(SeatRow.match_id == own.match_id, SeatRow.seat == 3).exists()
    is_partner = (func.abs(own.seat - rival.seat) == 2) & seat_3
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
