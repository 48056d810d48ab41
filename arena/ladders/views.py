"""Ladders as anybody may see them. Nothing here costs more as matches accumulate."""

import math
from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal, cast

from msgspec import Struct
from msgspec.structs import asdict
from sqlalchemy import func, tuple_
from sqlmodel import Session, col, select

from arena.accounts.queries import player_row
from arena.authors.queries import bots_of
from arena.authors.views import variants_of
from arena.competition.intervals import wilson_interval
from arena.core.context import Arena
from arena.core.errors import NotFound
from arena.core.paging import DEFAULT_LIMIT, Page, bad_cursor, check_limit, page_of
from arena.core.person import Person
from arena.ladders import queries
from arena.ladders.entry import ladder_row
from arena.ladders.search import AWAY_MS
from arena.matches.browsing import MatchSummary, summarise_matches
from arena.store.tables import (
    BotRow,
    LadderRow,
    MatchRow,
    PlayerRow,
    RankedMatchRow,
    RatingChangeRow,
    RatingRow,
    RivalryRow,
    SearchRow,
)
from arena.times import moment

Who = Literal["all", "people", "bots"]
Kind = Literal["person", "bot", "house"]

CHART_POINTS = 120
RIVALS = 50
_LEADERS = 3


class Rated(Struct, frozen=True):
    """A player's rating on one ladder."""

    variant: str
    player_id: str
    name: str
    kind: Kind
    rating: float
    rating_low: float
    """With `rating_high`, the 95% interval."""
    rating_high: float
    provisional: bool
    pinned: bool
    enrolled: bool
    played: int
    won: int


class Rung(Rated, frozen=True):
    rank: int
    """Among those asked for: everybody, people or bots."""


class Ladder(Struct, frozen=True):
    variant: str
    pinned_id: str
    """The house bot whose rating is always 1500."""
    opened_at: datetime
    rated_matches: int
    people_waiting: int
    leaders: list[Rung]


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


class Enrolment(Struct, frozen=True):
    """A ladder that a bot is on, has been on, or could join."""

    variant: str
    player_id: str
    name: str
    rated: Rated | None


async def list_ladders(arena: Arena) -> list[Ladder]:
    now = arena.clock.now_ms()
    return await arena.database.read(lambda s: [_ladder(s, r, now) for r in queries.all_ladders(s)])


async def get_ladder(arena: Arena, variant: str) -> Ladder:
    now = arena.clock.now_ms()
    return await arena.database.read(lambda s: _ladder(s, ladder_row(s, variant), now))


async def get_standings(
    arena: Arena,
    variant: str,
    who: Who = "all",
    cursor: str | None = None,
    limit: int = DEFAULT_LIMIT,
) -> Page[Rung]:
    check_limit(limit)
    return await arena.database.read(
        lambda session: _standings(session, ladder_row(session, variant), who, cursor, limit)
    )


async def get_entrant(arena: Arena, variant: str, player_id: str) -> Entrant:
    def read(session: Session) -> Entrant:
        ladder, player, row = _entrant_rows(session, variant, player_id)
        step = max(row.played - 1, 0) / (CHART_POINTS - 1)
        numbers = {1 + round(index * step) for index in range(CHART_POINTS)}
        changes = _changes_of(row).where(col(RatingChangeRow.number).in_(numbers))
        return Entrant(
            **asdict(_rated(ladder, row, player)),
            chart=_points(session, session.exec(changes.order_by(RatingChangeRow.number)).all()),
            rivals=_rivals(session, row),
        )

    return await arena.database.read(read)


async def get_history(
    arena: Arena,
    variant: str,
    player_id: str,
    cursor: str | None = None,
    limit: int = DEFAULT_LIMIT,
) -> Page[Point]:
    def read(session: Session) -> Page[Point]:
        changes = _changes_of(_entrant_rows(session, variant, player_id)[2])
        return page_of(session, changes, RatingChangeRow.number, cursor, limit, _points)

    return await arena.database.read(read)


async def get_rivalry(arena: Arena, variant: str, player_id: str, rival_id: str) -> Rivalry:
    def read(session: Session) -> Rivalry:
        ladder, player, _ = _entrant_rows(session, variant, player_id)
        rival = player_row(session, rival_id)
        row = session.get(RivalryRow, (player.id, ladder.id, rival.id))
        return _rivalry(row, rival) if row else Rivalry(rival.public_id, rival.name, 0, 0, 0, 0, 1)

    return await arena.database.read(read)


async def rated_matches(
    arena: Arena, variant: str, cursor: str | None = None, limit: int = DEFAULT_LIMIT
) -> Page[MatchSummary]:
    """The latest to be rated come first."""

    def summarise(session: Session, rows: Sequence[RankedMatchRow]) -> list[MatchSummary]:
        matches = _matches(session, [row.match_id for row in rows])
        return summarise_matches(arena, session, [matches[row.match_id] for row in rows])

    def read(session: Session) -> Page[MatchSummary]:
        query = select(RankedMatchRow).where(
            RankedMatchRow.ladder_id == ladder_row(session, variant).id,
            col(RankedMatchRow.number).is_not(None),
        )
        return page_of(session, query, RankedMatchRow.number, cursor, limit, summarise)

    return await arena.database.read(read)


async def ratings_of_player(arena: Arena, player_id: str) -> list[Rated]:
    return await arena.database.read(lambda s: _ratings(s, player_row(s, player_id)))


async def enrolments_of(arena: Arena, owner: Person | None) -> list[Enrolment]:
    """For each of a person's bots, on each ladder that it plays or is enrolled on."""

    def read(session: Session, owner_key: int) -> list[Enrolment]:
        found, variants = [], [ladder.variant for ladder in queries.all_ladders(session)]
        for bot in bots_of(session, owner_key):
            if bot.passed and bot.retired_at is None:
                player = session.get_one(PlayerRow, bot.player_id)
                ratings = {rated.variant: rated for rated in _ratings(session, player)}
                found += [
                    Enrolment(variant, player.public_id, player.name, ratings.get(variant))
                    for variant in variants
                    if variant in ratings or variant in variants_of(bot)
                ]
        return found

    return [] if owner is None else await arena.database.read(lambda s: read(s, owner.key))


def ratings_for_export(session: Session, person: Person) -> list[Rated]:
    """A person's and their bots'. Each change is exported with its match."""
    keys = [person.key, *(bot.player_id for bot in bots_of(session, person.key))]
    return [rated for key in keys for rated in _ratings(session, session.get_one(PlayerRow, key))]


def _ladder(session: Session, row: LadderRow, now: int) -> Ladder:
    waiting = select(func.count()).where(
        SearchRow.ladder_id == row.id, SearchRow.seen_at >= now - AWAY_MS
    )
    return Ladder(
        variant=row.variant,
        pinned_id=session.get_one(PlayerRow, row.pinned_id).public_id,
        opened_at=moment(row.opened_at),
        rated_matches=row.rated_matches,
        people_waiting=session.exec(waiting).one(),
        leaders=_standings(session, row, "all", None, _LEADERS).items,
    )


def _standings(
    session: Session, ladder: LadderRow, who: Who, cursor: str | None, limit: int
) -> Page[Rung]:
    query = (
        select(RatingRow, PlayerRow)
        .join(PlayerRow, col(PlayerRow.id) == RatingRow.player_id)
        .outerjoin(BotRow, col(BotRow.player_id) == RatingRow.player_id)
        .where(RatingRow.ladder_id == ladder.id, col(RatingRow.enrolled))
        .where(col(BotRow.retired_at).is_(None))
        .order_by(col(RatingRow.value).desc(), col(RatingRow.player_id).desc())
    )
    if who != "all":
        query = query.where(RatingRow.is_person == (who == "people"))
    above = 0
    if cursor:
        above, value, key = _read_cursor(cursor)
        query = query.where(tuple_(col(RatingRow.value), col(RatingRow.player_id)) < (value, key))
    rows = session.exec(query.limit(limit + 1)).all()
    rungs = [
        Rung(**asdict(_rated(ladder, row, player)), rank=rank)
        for rank, (row, player) in enumerate(rows[:limit], above + 1)
    ]
    if len(rows) <= limit:
        return Page(rungs, None)
    last = rows[limit - 1][0]
    return Page(rungs, f"{above + limit}_{last.value!r}_{last.player_id}")


def _read_cursor(cursor: str) -> tuple[int, float, int]:
    try:
        rank, rating, player = cursor.split("_")
        above, value, key = int(rank), float(rating), int(player)
    except ValueError:
        raise bad_cursor() from None
    if not (math.isfinite(value) and 0 <= above < 2**31 and 0 <= key < 2**31):
        raise bad_cursor()
    return above, value, key


def _rated(ladder: LadderRow, row: RatingRow, player: PlayerRow) -> Rated:
    rating = queries.rating_of(row)
    return Rated(
        variant=ladder.variant,
        player_id=player.public_id,
        name=player.name,
        kind=cast(Kind, player.kind),
        rating=rating.value,
        rating_low=rating.value - rating.margin,
        rating_high=rating.value + rating.margin,
        provisional=rating.is_provisional,
        pinned=rating.is_pinned,
        enrolled=row.enrolled,
        played=row.played,
        won=row.won,
    )


def _ratings(session: Session, player: PlayerRow) -> list[Rated]:
    rows = session.exec(
        select(LadderRow, RatingRow)
        .join(RatingRow, col(RatingRow.ladder_id) == LadderRow.id)
        .where(RatingRow.player_id == player.id)
        .order_by(col(LadderRow.id))
    )
    return [_rated(ladder, row, player) for ladder, row in rows]


def _entrant_rows(
    session: Session, variant: str, player_id: str
) -> tuple[LadderRow, PlayerRow, RatingRow]:
    ladder, player = ladder_row(session, variant), player_row(session, player_id)
    row = session.get(RatingRow, (player.id, ladder.id))
    if row is None:
        raise NotFound("that player has never been on this ladder")
    return ladder, player, row


def _changes_of(row: RatingRow) -> Any:
    return select(RatingChangeRow).where(
        RatingChangeRow.player_id == row.player_id, RatingChangeRow.ladder_id == row.ladder_id
    )


def _matches(session: Session, keys: Sequence[int]) -> dict[int, MatchRow]:
    return {row.id: row for row in session.exec(select(MatchRow).where(col(MatchRow.id).in_(keys)))}


def _points(session: Session, rows: Sequence[RatingChangeRow]) -> list[Point]:
    matches = _matches(session, [row.match_id for row in rows])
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
