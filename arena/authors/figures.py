"""How a submitted bot has done: its results for anybody, and its faults and times for its owner."""

import math
from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct
from sqlalchemy import bindparam
from sqlmodel import Session, col, func, select

from arena.authors.results import bot_results_seen
from arena.authors.views import bot_row, own_bot_row
from arena.competition.intervals import wilson_interval
from arena.core.context import Arena
from arena.core.paging import DEFAULT_LIMIT, Page, page_of
from arena.core.person import Person
from arena.store.plain import run
from arena.store.tables import BotFaultRow, EntryRow, MatchRow, PlayerRow, SeatRow
from arena.times import moment

LATENCY_MATCHES = 50
_MAX_RESULT_ROWS = 500

_LATEST_SEATS = (
    select(SeatRow.match_id, SeatRow.seat)
    .where(SeatRow.player_id == bindparam("key"), col(SeatRow.score).is_not(None))
    .order_by(col(SeatRow.match_id).desc())
    .limit(bindparam("most"))
    .subquery()
)
_TIMES = (
    select(EntryRow.took_ms, func.count())
    .join(
        _LATEST_SEATS,
        (_LATEST_SEATS.c.match_id == EntryRow.match_id) & (_LATEST_SEATS.c.seat == EntryRow.seat),
    )
    .where(col(EntryRow.fault).is_distinct_from("unreachable"))
    .group_by(col(EntryRow.took_ms))
    .order_by(col(EntryRow.took_ms))
)
_FAULTS = (
    select(BotFaultRow, MatchRow, EntryRow, SeatRow.version)
    .join(MatchRow, col(BotFaultRow.match_id) == MatchRow.id)
    .join(
        EntryRow,
        (col(BotFaultRow.match_id) == EntryRow.match_id) & (EntryRow.number == BotFaultRow.entry),
    )
    .join(
        SeatRow, (col(BotFaultRow.match_id) == SeatRow.match_id) & (SeatRow.seat == EntryRow.seat)
    )
    .where(col(BotFaultRow.id).in_(bindparam("keys")))
    .order_by(col(BotFaultRow.id).desc())
)
_NAMES = select(PlayerRow.public_id, PlayerRow.name).where(
    col(PlayerRow.public_id).in_(bindparam("ids"))
)


class BotResult(Struct, frozen=True):
    version: str
    variant: str
    opponent_id: str | None
    """None for people, who are counted together."""
    opponent: str | None
    played: int
    won: int
    win_rate: float
    win_rate_low: float
    win_rate_high: float
    last_played_at: datetime


class BotFault(Struct, frozen=True):
    match_id: str
    variant: str
    version: str | None
    seat: int
    hand: int
    action: int
    """With `hand`, the move in the record. The table before it is what the bot was sent."""
    reason: str
    cause: str
    took_ms: int | None
    at: datetime


class Latency(Struct, frozen=True):
    """From sending a turn to having its answer, in milliseconds. Late turns count as they took."""

    turns: int
    p50: int
    p90: int
    p99: int
    max: int


async def bot_results(arena: Arena, name: str, viewer: Person | None = None) -> list[BotResult]:
    """By version, variant and opponent, the latest played first."""

    def read(session: Session) -> list[BotResult]:
        key = bot_row(session, name).player_id
        rows = bot_results_seen(arena, session, key, viewer)[:_MAX_RESULT_ROWS]
        names = dict(session.exec(_NAMES, params={"ids": [row.opponent for row in rows]}).all())
        return [
            BotResult(
                row.version,
                row.variant,
                row.opponent or None,
                names.get(row.opponent),
                row.played,
                row.won,
                row.won / row.played,
                *wilson_interval(row.won, row.played),
                moment(row.last_at),
            )
            for row in rows
        ]

    return await arena.database.read(read)


async def bot_faults(
    arena: Arena,
    person: Person,
    name: str,
    *,
    cursor: str | None = None,
    limit: int = DEFAULT_LIMIT,
) -> Page[BotFault]:
    """Every fault in its finished matches, the latest first."""

    def read(session: Session) -> Page[BotFault]:
        key = own_bot_row(session, person, name).player_id
        query = select(BotFaultRow).where(BotFaultRow.bot_id == key)
        return page_of(session, query, BotFaultRow.id, cursor, limit, faults_of)

    return await arena.database.read(read)


async def bot_latency(arena: Arena, person: Person, name: str) -> Latency | None:
    """Over the finished among its latest matches. In one still in play, timing is a tell."""

    def read(session: Session) -> Sequence[tuple[int | None, int]]:
        key = own_bot_row(session, person, name).player_id
        return [
            (ms, turns) for ms, turns in run(session, _TIMES, key=key, most=LATENCY_MATCHES).all()
        ]

    counts = await arena.database.read(read)
    times = [ms for ms, turns in counts if ms is not None for _ in range(turns)]
    if not times:
        return None
    return Latency(
        len(times), *(times[math.ceil(len(times) * p / 100) - 1] for p in (50, 90, 99, 100))
    )


def faults_of(session: Session, rows: Sequence[BotFaultRow]) -> list[BotFault]:
    found = session.exec(_FAULTS, params={"keys": [row.id for row in rows]})
    return [
        BotFault(
            match_id=match.public_id,
            variant=match.variant,
            version=version,
            seat=entry.seat,
            hand=row.hand,
            action=row.action,
            reason=entry.fault or "",
            cause=entry.note or "",
            took_ms=entry.took_ms,
            at=moment(match.started_at + entry.elapsed_ms),
        )
        for row, match, entry, version in found
    ]
