"""How the whole installation is doing, for its operator. No card and no bot's own text is here."""

from collections import Counter, defaultdict
from datetime import datetime

from msgspec import Struct
from sqlalchemy import func
from sqlmodel import Session, col, select

from arena.authors.views import BotSummary, summary_of
from arena.core.context import Arena
from arena.matches.browsing import MatchSummary, summarise_matches
from arena.operations.load import Load, load_of
from arena.store.entries import AT_MS
from arena.store.tables import BotFaultRow, BotRow, EntryRow, MatchRow, SetAsideRow
from arena.times import DAY_MS, moment, moment_if_any

_MAX_ROWS = 20
_MAX_FAULTS = 2000


class LiveMatch(Struct, frozen=True):
    summary: MatchSummary
    entries: int
    moved_at: datetime | None


class FailingBot(Struct, frozen=True):
    summary: BotSummary
    down_since: datetime | None
    faults: dict[str, int]
    """By reason, in the matches that it has finished within a day."""


class SetAside(Struct, frozen=True):
    summary: MatchSummary
    at: datetime
    cause: str


class Operations(Struct, frozen=True):
    load: Load
    live_matches: list[LiveMatch]
    failing_bots: list[FailingBot]
    set_aside: list[SetAside]
    limit: int = _MAX_ROWS
    """Where each list stops."""


async def ping_database(arena: Arena) -> None:
    await arena.database.read(lambda session: session.exec(select(MatchRow.id).limit(1)).first())


async def try_writing(arena: Arena) -> None:
    """Raises `StorageError` if a move could not be stored now."""
    await arena.database.write_rows(arena.database.probe)


async def get_operations(arena: Arena) -> Operations:
    def read(session: Session) -> Operations:
        failing = _failing_bots(session, since=arena.clock.now_ms() - DAY_MS)
        return Operations(
            load_of(arena, session), _live(arena, session), failing, _set_aside(arena, session)
        )

    return await arena.database.read(read)


def _live(arena: Arena, session: Session) -> list[LiveMatch]:
    """The oldest first, since that is where one that is stuck ends up. Parked ones come last."""
    is_parked = ~col(MatchRow.queued) & (col(MatchRow.kind) != "league")
    unfinished = select(MatchRow).where(col(MatchRow.finished_at).is_(None))
    rows = session.exec(unfinished.order_by(is_parked, col(MatchRow.id)).limit(_MAX_ROWS)).all()
    live = []
    for row, summary in zip(rows, summarise_matches(arena, session, rows), strict=True):
        entries = select(EntryRow.number, AT_MS).join(MatchRow).where(EntryRow.match_id == row.id)
        last = session.exec(entries.order_by(col(EntryRow.number).desc()).limit(1)).first()
        live.append(
            LiveMatch(summary, last[0], moment(last[1])) if last else LiveMatch(summary, 0, None)
        )
    return live


def _failing_bots(session: Session, since: int) -> list[FailingBot]:
    """Those that are down come first, and then those with most faults."""
    latest = select(BotFaultRow).order_by(col(BotFaultRow.id).desc()).limit(_MAX_FAULTS).subquery()
    is_its_entry = (latest.c.match_id == EntryRow.match_id) & (latest.c.entry == EntryRow.number)
    faults: dict[int, Counter[str]] = defaultdict(Counter)
    for key, reason, count in session.exec(
        select(latest.c.bot_id, EntryRow.fault, func.count())
        .join(EntryRow, is_its_entry)
        .join(MatchRow, col(MatchRow.id) == EntryRow.match_id)
        .where(since <= AT_MS)
        .group_by(latest.c.bot_id, col(EntryRow.fault))
    ):
        faults[key][reason or ""] = count
    is_failing = col(BotRow.down_since).is_not(None) | col(BotRow.player_id).in_(faults)
    bots = sorted(
        session.exec(select(BotRow).where(is_failing, col(BotRow.retired_at).is_(None))),
        key=lambda bot: (-(bot.down_since or 0), -faults[bot.player_id].total(), bot.player_id),
    )
    return [
        FailingBot(
            summary_of(session, bot),
            moment_if_any(bot.down_since),
            dict(faults[bot.player_id].most_common()),
        )
        for bot in bots[:_MAX_ROWS]
    ]


def _set_aside(arena: Arena, session: Session) -> list[SetAside]:
    rows = session.exec(
        select(MatchRow, SetAsideRow.at_ms, SetAsideRow.cause)
        .join(SetAsideRow)
        .order_by(col(SetAsideRow.at_ms).desc(), col(SetAsideRow.match_id).desc())
        .limit(_MAX_ROWS)
    ).all()
    summaries = summarise_matches(arena, session, [match for match, _, _ in rows])
    return [
        SetAside(summary, moment(at), cause)
        for summary, (_, at, cause) in zip(summaries, rows, strict=True)
    ]
