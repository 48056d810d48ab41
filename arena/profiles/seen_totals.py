"""Running totals as one viewer may see them: without the matches that are hidden from them.

The stored totals hold every match. They are counted again only where the player has played in a
league that is for members, or that withholds its cards.
"""

import contextlib
from copy import deepcopy
from functools import lru_cache

from msgspec.structs import replace
from sqlmodel import Session, col, select

from arena.core.hooks import Sight
from arena.core.person import Person
from arena.leagues.sight import hidden_entrants
from arena.profiles.queries import Career, load_career
from arena.profiles.statistics import add_to_career
from arena.store.matches import Unplayable, load_match
from arena.store.tables import CareerMatchRow, MatchRow, PlayerRow, SeatRow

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
