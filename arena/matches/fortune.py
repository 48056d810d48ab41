"""Whether somebody was unlucky: the luck of a run of matches, beside how much luck is ordinary."""

from collections.abc import Sequence
from math import hypot
from typing import Literal

from msgspec import Struct
from sqlalchemy import ColumnElement
from sqlmodel import Session, col, select

from arena.core.context import Arena
from arena.core.person import Person
from arena.games import VARIANTS
from arena.games.chances import CERTAIN
from arena.matches.browsing import MatchSummary, summaries_by_key
from arena.store.players import find_player
from arena.store.tables import MatchRow, SeatRow

SOME_LUCK = 0.1
"""As a part of one win. Less is too little to remark on."""
LATEST = 200
"""The most matches that are read."""

Verdict = Literal["very-unlucky", "unlucky", "even", "lucky", "very-lucky"]


class Fortune(Struct, frozen=True):
    played: int
    won: int
    luck: float
    """In wins, as the two below are."""
    usual_luck: float
    """The standard deviation of `luck`, whose mean is zero."""
    even_share: float
    """What equal players win with average cards."""
    luckiest: MatchSummary | None = None
    unluckiest: MatchSummary | None = None
    picked_from: int | None = None
    """If those two are of only so many of the latest."""

    @property
    def verdict(self) -> Verdict:
        if abs(self.luck) < max(SOME_LUCK, self.usual_luck / 2):
            return "even"
        if abs(self.luck) < 2 * self.usual_luck:
            return "lucky" if self.luck > 0 else "unlucky"
        return "very-lucky" if self.luck > 0 else "very-unlucky"

    @property
    def given_by_cards(self) -> float:
        """What these cards would have won between equal players."""
        return min(max(self.even_share + self.luck, 0), self.played)

    @property
    def without_luck(self) -> float:
        return min(max(self.won - self.luck, 0), self.played)


def fortune_in(
    arena: Arena, session: Session, seats: Sequence[ColumnElement[bool]]
) -> Fortune | None:
    """Of the latest measured matches of these `seats`, whose records the viewer must be allowed."""
    rows = session.exec(
        select(SeatRow.match_id, SeatRow.variant, SeatRow.place, SeatRow.deal_luck)
        .join(MatchRow)
        .where(*seats, col(SeatRow.place).is_not(None), MatchRow.luck_edition > 0)
        .where(col(SeatRow.variant).in_(VARIANTS))
        .distinct()  # Partners have the same luck, which counts once.
        .order_by(col(SeatRow.match_id).desc())
        .limit(LATEST)
    ).all()
    if not rows:
        return None
    luck = {key: millionths / CERTAIN for key, _, _, millionths in rows}

    best, worst = max(luck, key=luck.__getitem__), min(luck, key=luck.__getitem__)
    picked = [key for key, sign in ((best, 1), (worst, -1)) if sign * luck[key] >= SOME_LUCK]
    picked.sort(reverse=True)
    outliers = dict(zip(picked, summaries_by_key(arena, session, picked), strict=True))
    return Fortune(
        played=len(rows),
        won=sum(place == 1 for _, _, place, _ in rows),
        luck=sum(luck.values()),
        usual_luck=hypot(*luck.values()),
        even_share=sum(1 / VARIANTS[variant].sides for _, variant, _, _ in rows),
        luckiest=outliers.get(best) if luck[best] > 0 else None,
        unluckiest=outliers.get(worst) if luck[worst] < 0 else None,
    )


async def fortune_of_person(arena: Arena, viewer: Person | None, player_id: str) -> Fortune | None:
    """Outside leagues and classes, which alone keep records secret. Others count listed matches."""

    def read(session: Session) -> Fortune | None:
        player = find_player(session, player_id)
        if player is None or player.kind != "person":
            return None
        seats = [
            col(SeatRow.player_id) == player.id,
            col(MatchRow.league_id).is_(None),
            col(MatchRow.kind) != "class",
        ]
        if viewer is None or viewer.key != player.id:
            seats.append(col(SeatRow.listed).is_(True))
        return fortune_in(arena, session, seats)

    return await arena.database.read(read)
