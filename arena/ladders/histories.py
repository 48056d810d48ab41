"""One player's season on a ladder: the rating's chart, its changes, and their rivals."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict
from sqlmodel import Session, col, select

from arena.accounts.queries import player_row
from arena.competition.intervals import wilson_interval
from arena.core.context import Arena
from arena.core.errors import NotFound
from arena.core.paging import DEFAULT_LIMIT, Page, page_of
from arena.core.person import Person
from arena.ladders.access import ladder_row
from arena.ladders.views import Rated, matches_by_key, rated_on
from arena.store.tables import LadderRow, PlayerRow, RatingChangeRow, RatingRow, RivalryRow
from arena.times import moment

CHART_POINTS = 120
RIVALS = 50


class Point(Struct, frozen=True):
    number: int
    """Which of the player's rated matches it was, from 1."""
    match_id: str
    at: datetime
    before: float
    rating: float
    rating_low: float
    rating_high: float


class Rivalry(Struct, frozen=True):
    player_id: str
    name: str
    played: int
    won: int
    lost: int
    win_rate_low: float
    win_rate_high: float


class Entrant(Rated, frozen=True):
    chart: list[Point]
    """Evenly spaced from the first rated match to the latest."""
    rivals: list[Rivalry]
    """Those met most often."""


async def get_entrant(
    arena: Arena,
    address: str,
    player_id: str,
    *,
    viewer: Person | None = None,
    season: int | None = None,
) -> Entrant:
    def read(session: Session) -> Entrant:
        ladder = ladder_row(arena, session, address, viewer, season)
        player, row = _entrant_rows(session, ladder, player_id)
        step = max(row.played - 1, 0) / (CHART_POINTS - 1)
        numbers = {1 + round(index * step) for index in range(CHART_POINTS)}
        changes = _changes_of(row).where(col(RatingChangeRow.number).in_(numbers))
        return Entrant(
            **asdict(rated_on(address, ladder, row, player)),
            chart=_points(session, session.exec(changes.order_by(RatingChangeRow.number)).all()),
            rivals=_rivals(session, row),
        )

    return await arena.database.read(read)


async def get_history(
    arena: Arena,
    address: str,
    player_id: str,
    cursor: str | None = None,
    limit: int = DEFAULT_LIMIT,
    *,
    viewer: Person | None = None,
    season: int | None = None,
) -> Page[Point]:
    def read(session: Session) -> Page[Point]:
        ladder = ladder_row(arena, session, address, viewer, season)
        changes = _changes_of(_entrant_rows(session, ladder, player_id)[1])
        return page_of(session, changes, RatingChangeRow.number, cursor, limit, _points)

    return await arena.database.read(read)


async def get_rivalry(
    arena: Arena,
    address: str,
    player_id: str,
    rival_id: str,
    *,
    viewer: Person | None = None,
    season: int | None = None,
) -> Rivalry:
    def read(session: Session) -> Rivalry:
        ladder = ladder_row(arena, session, address, viewer, season)
        player, _ = _entrant_rows(session, ladder, player_id)
        rival = player_row(session, rival_id)
        row = session.get(RivalryRow, (player.id, ladder.id, rival.id))
        return _rivalry(row, rival) if row else Rivalry(rival.public_id, rival.name, 0, 0, 0, 0, 1)

    return await arena.database.read(read)


def _entrant_rows(
    session: Session, ladder: LadderRow, player_id: str
) -> tuple[PlayerRow, RatingRow]:
    player = player_row(session, player_id)
    row = session.get(RatingRow, (player.id, ladder.id))
    if row is None:
        raise NotFound("that player has never been on this ladder")
    return player, row


def _changes_of(row: RatingRow) -> Any:
    return select(RatingChangeRow).where(
        RatingChangeRow.player_id == row.player_id, RatingChangeRow.ladder_id == row.ladder_id
    )


def _points(session: Session, rows: Sequence[RatingChangeRow]) -> list[Point]:
    matches = matches_by_key(session, [row.match_id for row in rows])
    return [
        Point(
            number=row.number,
            match_id=matches[row.match_id].public_id,
            at=moment(matches[row.match_id].finished_at or 0),
            before=row.before,
            rating=row.after,
            rating_low=row.after - row.margin,
            rating_high=row.after + row.margin,
        )
        for row in rows
    ]


def _rivals(session: Session, own: RatingRow) -> list[Rivalry]:
    rows = session.exec(
        select(RivalryRow, PlayerRow)
        .join(PlayerRow, col(PlayerRow.id) == RivalryRow.rival_id)
        .where(RivalryRow.player_id == own.player_id, RivalryRow.ladder_id == own.ladder_id)
        .order_by(col(RivalryRow.played).desc(), col(RivalryRow.rival_id).desc())
        .limit(RIVALS)
    )
    return [_rivalry(row, rival) for row, rival in rows]


def _rivalry(row: RivalryRow, rival: PlayerRow) -> Rivalry:
    interval = wilson_interval(row.won, row.played)
    return Rivalry(rival.public_id, rival.name, row.played, row.won, row.lost, *interval)
