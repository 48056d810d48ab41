"""How much work there is, and which processes are there to do it."""

import os
import socket
from datetime import UTC, datetime

from msgspec import Struct
from sqlalchemy import func, text
from sqlmodel import Session, col, select

from arena.core.context import Arena
from arena.store.processes import live_processes
from arena.store.tables import BotRow, MatchRow, SetAsideRow
from arena.times import moment

_STARTED_AT = datetime.now(UTC)
_JOBS_RUNNING = text(
    "SELECT queue_name, count(*) FROM procrastinate_jobs WHERE status = 'doing' GROUP BY queue_name"
)


class Queue(Struct, frozen=True):
    name: str
    """`people` for a match at a table, or else `bots`."""
    waiting: int
    running: int
    parked: int
    """At an untimed table that has gone quiet. It needs no runner until somebody moves."""


class Process(Struct, frozen=True):
    host: str
    pid: int
    serves_site: bool
    runs_matches: bool
    started_at: datetime


class Load(Struct, frozen=True):
    queues: list[Queue]
    processes: list[Process]
    bots_down: int
    set_aside: int


async def get_load(arena: Arena) -> Load:
    return await arena.database.read(lambda session: load_of(arena, session))


def load_of(arena: Arena, session: Session) -> Load:
    is_down = col(BotRow.down_since).is_not(None) & col(BotRow.retired_at).is_(None)
    return Load(
        _queues(session, arena.database.is_shared),
        _processes(session, arena.database.is_shared),
        session.exec(select(func.count()).where(is_down)).one(),
        session.exec(select(func.count()).select_from(SetAsideRow)).one(),
    )


def _queues(session: Session, is_shared: bool) -> list[Queue]:
    kind = (col(MatchRow.table_id).is_not(None), col(MatchRow.queued))
    is_ours = col(MatchRow.queued) | (MatchRow.kind != "league")
    rows = session.exec(
        select(*kind, func.count())
        .where(col(MatchRow.finished_at).is_(None), is_ours)
        .group_by(*kind)
    )
    counts = {(has_person, is_queued): count for has_person, is_queued, count in rows}
    jobs: dict[str, int] = (
        dict(session.connection().execute(_JOBS_RUNNING).all()) if is_shared else {}
    )
    queues = []
    for name, has_person in (("people", True), ("bots", False)):
        owed = counts.get((has_person, True), 0)
        running = min(jobs.get(name, 0), owed) if is_shared else owed
        queues.append(Queue(name, owed - running, running, counts.get((has_person, False), 0)))
    return queues


def _processes(session: Session, is_shared: bool) -> list[Process]:
    if not is_shared:
        return [Process(socket.gethostname(), os.getpid(), True, True, _STARTED_AT)]
    rows = live_processes(session)
    return [
        Process(r.host, r.pid, r.serves_site, r.runs_matches, moment(r.started_at)) for r in rows
    ]
