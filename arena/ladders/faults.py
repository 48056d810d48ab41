"""A class's faults, for its teacher: those in its leagues and its practice, and no others.

A fault's cause is left out. It is the bot's own words, and may hold its address or its code.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from msgspec import Struct
from sqlalchemy import func, or_
from sqlmodel import Session, col, select

from arena.authors.figures import faults_of
from arena.authors.views import BotStatus, bot_row, summary_of
from arena.core.context import Arena
from arena.core.hooks import Class
from arena.core.paging import DEFAULT_LIMIT, Page, page_of
from arena.core.person import Person, require_account
from arena.ladders.access import class_at, no_ladder, require_manager
from arena.store.tables import (
    BotFaultRow,
    BotRow,
    EntrantPlayerRow,
    EntrantRow,
    EntryRow,
    LadderRow,
    MatchRow,
    PlayerRow,
    RankedMatchRow,
    RatingRow,
)


class ClassBot(Struct, frozen=True):
    name: str
    owner: str
    status: BotStatus
    in_league: int
    """With `in_practice`, how many faults it has had."""
    in_practice: int
    reasons: dict[str, int]
    """How many were `late`, `illegal`, `unreachable` or an `error`."""


class ClassFault(Struct, frozen=True):
    bot: str
    match_id: str
    in_practice: bool
    version: str | None
    seat: int
    hand: int
    action: int
    reason: str
    took_ms: int | None
    at: datetime


async def class_bots(arena: Arena, viewer: Person | None, address: str) -> list[ClassBot]:
    """Every bot that is entered or has practised, those with the most faults first."""

    def read(session: Session) -> list[ClassBot]:
        group = _taught(arena, session, address, viewer)
        counts: dict[int, Counter[str]] = defaultdict(Counter)
        kinds = col(BotFaultRow.bot_id), col(MatchRow.kind), col(EntryRow.fault)
        entry = (col(EntryRow.match_id) == MatchRow.id) & (
            col(EntryRow.number) == BotFaultRow.entry
        )
        counted = _in_class(select(*kinds, func.count()), group).join(EntryRow, entry)
        places: Counter[tuple[int, bool]] = Counter()
        for key, kind, reason, number in session.exec(counted.group_by(*kinds)):
            counts[key][reason] += number
            places[key, kind == "class"] += number
        found = []
        for bot in session.exec(select(BotRow).where(_is_of(group, list(counts)))).all():
            key, seen = bot.player_id, summary_of(session, bot)
            totals = places[key, False], places[key, True], dict(counts[key])
            found.append(ClassBot(seen.name, seen.owner, seen.status, *totals))
        return sorted(
            found, key=lambda bot: (-bot.in_league - bot.in_practice, bot.name.casefold())
        )

    return await arena.database.read(read)


async def class_faults(
    arena: Arena,
    viewer: Person | None,
    address: str,
    bot: str | None = None,
    cursor: str | None = None,
    limit: int = DEFAULT_LIMIT,
) -> Page[ClassFault]:
    """In finished matches, the latest first."""

    def describe(session: Session, rows: Sequence[BotFaultRow]) -> list[ClassFault]:
        shared = set(ClassFault.__struct_fields__) - {"bot", "in_practice"}
        return [
            ClassFault(
                bot=session.get_one(PlayerRow, row.bot_id).name,
                in_practice=session.get_one(MatchRow, row.match_id).kind == "class",
                **{name: getattr(fault, name) for name in shared},
            )
            for row, fault in zip(rows, faults_of(session, rows), strict=True)
        ]

    def read(session: Session) -> Page[ClassFault]:
        query = _in_class(select(BotFaultRow), _taught(arena, session, address, viewer))
        if bot:
            query = query.where(BotFaultRow.bot_id == bot_row(session, bot).player_id)
        return page_of(session, query, BotFaultRow.id, cursor, limit, describe)

    return await arena.database.read(read)


def _taught(arena: Arena, session: Session, address: str, viewer: Person | None) -> Class:
    if (group := class_at(arena, session, address, require_account(viewer))) is None:
        raise no_ladder(address)
    require_manager(group, viewer)
    return group


def _ladders_of(group: Class) -> Any:
    own = (col(LadderRow.league_id) == group.league_key) & (
        col(LadderRow.series_id) == group.series_key
    )
    return select(LadderRow.id).where(own)


def _in_class(query: Any, group: Class) -> Any:
    practice = select(RankedMatchRow).where(
        RankedMatchRow.match_id == MatchRow.id,
        col(RankedMatchRow.ladder_id).in_(_ladders_of(group)),
    )
    return (
        query.select_from(BotFaultRow)
        .join(MatchRow, col(MatchRow.id) == BotFaultRow.match_id)
        .where(or_(col(MatchRow.league_id).in_(group.league_keys), practice.exists()))
    )


def _is_of(group: Class, at_fault: list[int]) -> Any:
    entered = select(EntrantPlayerRow.player_id).join(EntrantRow)
    entered = entered.where(col(EntrantRow.league_id).in_(group.league_keys))
    practising = select(RatingRow.player_id).where(col(RatingRow.ladder_id).in_(_ladders_of(group)))
    key = col(BotRow.player_id)
    return or_(key.in_(entered), key.in_(practising), key.in_(at_fault))
