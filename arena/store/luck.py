"""Keeping finished matches' luck, in whole millionths so that running totals are exact."""

from collections.abc import Mapping, Sequence

from sqlalchemy import update
from sqlmodel import Session

from arena.games.chances import CERTAIN
from arena.referee.luck import LUCK_EDITION, luck_of_matches
from arena.referee.match import Match
from arena.store.plain import change_rows
from arena.store.tables import MatchRow, SeatRow

_MATCH = MatchRow.__table__
UNMEASURED = (_MATCH.c.luck_edition < LUCK_EDITION) & _MATCH.c.finished_at.is_not(None)
"""Of a match whose luck is missing, or is an earlier edition's."""


def luck_by_seat(match: Match) -> list[int]:
    return luck_of_seats([match])[0]


def luck_of_seats(matches: Sequence[Match]) -> list[list[int]]:
    return [
        [round(luck[match.variant.side_of(seat)] * CERTAIN) for seat in range(len(match.players))]
        for match, luck in zip(matches, luck_of_matches(matches), strict=True)
    ]


def replace_luck(session: Session, by_match: Mapping[int, Sequence[int]]) -> None:
    """A match that cannot be replayed has no figures, and keeps what it had."""
    of_matches = update(_MATCH).where(_MATCH.c.id.in_(by_match))
    session.connection().execute(of_matches.values(luck_edition=LUCK_EDITION))
    seats = [
        {"match_id": key, "seat": seat, "deal_luck": own}
        for key, luck in by_match.items()
        for seat, own in enumerate(luck)
    ]
    change_rows(session, SeatRow, seats)
