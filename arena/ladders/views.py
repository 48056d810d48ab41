"""Ladders as one viewer may see them. Nothing here costs more as matches accumulate."""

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
from arena.core.context import Arena
from arena.core.paging import DEFAULT_LIMIT, Page, bad_cursor, check_limit, page_of
from arena.core.person import Person
from arena.core.sheets import Sheet
from arena.ladders import queries
from arena.ladders.access import class_at, class_of, is_open, ladder_row, require_manager
from arena.ladders.search import AWAY_MS
from arena.ladders.seasons import SeasonPlan, plan_of
from arena.matches.browsing import MatchSummary, summarise_matches
from arena.store.tables import (
    BotRow,
    LadderRow,
    MatchRow,
    PlayerRow,
    RankedMatchRow,
    RatingRow,
    SearchRow,
)
from arena.times import moment, moment_if_any

Who = Literal["all", "people", "bots"]
Kind = Literal["person", "bot", "house"]

_LEADERS = 3
_SHOWN = queries.IS_CURRENT & queries.IS_PUBLIC
_EVERYBODY = 2**30
_COLUMNS = [
    *("season", "rank", "player_id", "name", "kind", "rating", "rating_low", "rating_high"),
    *("provisional", "played", "won"),
]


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
    """With `won`, in this season."""
    won: int
    ladder: str
    """Its address: the variant, or `league-SLUG` or `series-SLUG` for a class's practice."""
    season: int


class Rung(Rated, frozen=True):
    rank: int
    """Among those asked for: everybody, people or bots."""


class Season(Struct, frozen=True):
    number: int
    started_at: datetime
    ended_at: datetime | None
    rated_matches: int
    leaders: list[Rung]


class Ladder(Struct, frozen=True):
    """In one of its seasons."""

    variant: str
    pinned_id: str
    """The house bot whose rating is always 1500."""
    opened_at: datetime
    rated_matches: int
    people_waiting: int
    leaders: list[Rung]
    address: str
    """What stands for `{variant}` in its routes."""
    closed: bool
    season: Season
    ends_at: datetime | None
    """When the current season is set to end."""
    season_plan: SeasonPlan | None


class Enrolment(Struct, frozen=True):
    """A ladder that a bot is on, has been on, or could join."""

    variant: str
    player_id: str
    name: str
    rated: Rated | None


async def list_ladders(arena: Arena) -> list[Ladder]:
    """The public ones, open or closed."""
    return await arena.database.read(
        lambda s: [_ladder(arena, s, row) for row in queries.current_ladders(s, queries.IS_PUBLIC)]
    )


async def get_ladder(
    arena: Arena, address: str, *, viewer: Person | None = None, season: int | None = None
) -> Ladder:
    return await arena.database.read(
        lambda s: _ladder(arena, s, ladder_row(arena, s, address, viewer, season))
    )


async def get_managed_ladder(arena: Arena, address: str, person: Person) -> Ladder:
    """For somebody who may change it."""
    await arena.database.read(
        lambda s: require_manager(class_at(arena, s, address, person), person)
    )
    return await get_ladder(arena, address, viewer=person)


async def list_seasons(arena: Arena, address: str, *, viewer: Person | None = None) -> list[Season]:
    """The latest first."""

    def read(session: Session) -> list[Season]:
        seasons = queries.seasons_of(ladder_row(arena, session, address, viewer))
        rows = session.exec(seasons.order_by(col(LadderRow.season).desc())).all()
        return [_season(arena, session, row) for row in rows]

    return await arena.database.read(read)


async def get_standings(
    arena: Arena,
    address: str,
    who: Who = "all",
    cursor: str | None = None,
    limit: int = DEFAULT_LIMIT,
    *,
    viewer: Person | None = None,
    season: int | None = None,
) -> Page[Rung]:
    check_limit(limit)

    def read(session: Session) -> Page[Rung]:
        ladder = ladder_row(arena, session, address, viewer, season)
        return _standings(arena, session, ladder, who, cursor, limit)

    return await arena.database.read(read)


async def standings_sheet(
    arena: Arena, address: str, who: Who, *, viewer: Person | None, season: int | None
) -> Sheet:
    def read(session: Session) -> Sheet:
        ladder = ladder_row(arena, session, address, viewer, season)
        rungs = _standings(arena, session, ladder, who, None, _EVERYBODY).items
        return Sheet(_COLUMNS, [{name: getattr(r, name) for name in _COLUMNS} for r in rungs])

    return await arena.database.read(read)


async def rated_matches(
    arena: Arena,
    address: str,
    cursor: str | None = None,
    limit: int = DEFAULT_LIMIT,
    *,
    viewer: Person | None = None,
    season: int | None = None,
) -> Page[MatchSummary]:
    """The latest to be rated come first."""

    def summarise(session: Session, rows: Sequence[RankedMatchRow]) -> list[MatchSummary]:
        matches = matches_by_key(session, [row.match_id for row in rows])
        return summarise_matches(arena, session, [matches[row.match_id] for row in rows])

    def read(session: Session) -> Page[MatchSummary]:
        query = select(RankedMatchRow).where(
            RankedMatchRow.ladder_id == ladder_row(arena, session, address, viewer, season).id,
            col(RankedMatchRow.number).is_not(None),
        )
        return page_of(session, query, RankedMatchRow.number, cursor, limit, summarise)

    return await arena.database.read(read)


async def ratings_of_player(arena: Arena, player_id: str) -> list[Rated]:
    """In the current season of each public ladder."""
    return await arena.database.read(lambda s: _ratings(s, player_row(s, player_id), _SHOWN))


async def enrolments_of(
    arena: Arena, owner: Person | None, address: str | None = None
) -> list[Enrolment]:
    """For each of a person's bots, on one ladder or on each public one that is open."""

    def read(session: Session, owner_key: int) -> list[Enrolment]:
        if address is None:
            unclosed = col(LadderRow.closed_at).is_(None)
            ladders = queries.current_ladders(session, queries.IS_PUBLIC, unclosed)
        else:
            ladders = [ladder_row(arena, session, address, owner)]
        found = []
        for bot in bots_of(session, owner_key):
            player = session.get_one(PlayerRow, bot.player_id)
            for ladder in ladders if bot.passed and bot.retired_at is None else ():
                row = session.get(RatingRow, (player.id, ladder.id))
                if row or ladder.variant in variants_of(bot):
                    rated = (
                        rated_on(address or ladder.variant, ladder, row, player) if row else None
                    )
                    found.append(Enrolment(ladder.variant, player.public_id, player.name, rated))
        return found

    return [] if owner is None else await arena.database.read(lambda s: read(s, owner.key))


def ratings_for_export(session: Session, person: Person) -> list[Rated]:
    """A person's and their bots', in every season. Each change is exported with its match."""
    keys = [person.key, *(bot.player_id for bot in bots_of(session, person.key))]
    return [rated for key in keys for rated in _ratings(session, session.get_one(PlayerRow, key))]


def _ladder(arena: Arena, session: Session, row: LadderRow) -> Ladder:
    now, season = arena.clock.now_ms(), _season(arena, session, row)
    first = session.exec(queries.seasons_of(row).where(LadderRow.season == 1)).one()
    waiting = select(func.count()).where(
        SearchRow.ladder_id == row.id, SearchRow.seen_at >= now - AWAY_MS
    )
    return Ladder(
        variant=row.variant,
        pinned_id=session.get_one(PlayerRow, row.pinned_id).public_id,
        opened_at=moment(first.opened_at),
        rated_matches=row.rated_matches,
        people_waiting=session.exec(waiting).one(),
        leaders=season.leaders,
        address=queries.address_of(session, row),
        closed=not is_open(row, class_of(arena, session, row)),
        season=season,
        ends_at=moment_if_any(row.ends_at),
        season_plan=plan_of(row),
    )


def _season(arena: Arena, session: Session, row: LadderRow) -> Season:
    leaders = _standings(arena, session, row, "all", None, _LEADERS).items
    times = moment(row.opened_at), moment_if_any(row.ended_at)
    return Season(row.season, *times, row.rated_matches, leaders)


def _standings(
    arena: Arena, session: Session, ladder: LadderRow, who: Who, cursor: str | None, limit: int
) -> Page[Rung]:
    query = (
        select(RatingRow, PlayerRow)
        .join(PlayerRow, col(PlayerRow.id) == RatingRow.player_id)
        .outerjoin(BotRow, col(BotRow.player_id) == RatingRow.player_id)
        .where(RatingRow.ladder_id == ladder.id, col(RatingRow.enrolled))
        .order_by(col(RatingRow.value).desc(), col(RatingRow.player_id).desc())
    )
    if ladder.ended_at is None:
        query = query.where(col(BotRow.retired_at).is_(None))
        if ladder.season > 1:
            query = query.where(~col(RatingRow.is_person) | (col(RatingRow.played) > 0))
        if group := class_of(arena, session, ladder):
            owner = col(BotRow.owner_id)
            query = query.where(owner.is_(None) | owner.in_(group.accounts))
    if who != "all":
        query = query.where(RatingRow.is_person == (who == "people"))
    above = 0
    if cursor:
        above, value, key = _read_cursor(cursor)
        query = query.where(tuple_(col(RatingRow.value), col(RatingRow.player_id)) < (value, key))
    rows = session.exec(query.limit(limit + 1)).all()
    address = queries.address_of(session, ladder)
    rungs = [
        Rung(**asdict(rated_on(address, ladder, row, player)), rank=rank)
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


def rated_on(address: str, ladder: LadderRow, row: RatingRow, player: PlayerRow) -> Rated:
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
        ladder=address,
        season=ladder.season,
    )


def _ratings(session: Session, player: PlayerRow, *conditions: Any) -> list[Rated]:
    rows = session.exec(
        select(LadderRow, RatingRow)
        .join(RatingRow, col(RatingRow.ladder_id) == LadderRow.id)
        .where(RatingRow.player_id == player.id, *conditions)
        .order_by(col(LadderRow.id))
    ).all()
    return [rated_on(queries.address_of(session, on), on, row, player) for on, row in rows]


def matches_by_key(session: Session, keys: Sequence[int]) -> dict[int, MatchRow]:
    return {row.id: row for row in session.exec(select(MatchRow).where(col(MatchRow.id).in_(keys)))}
