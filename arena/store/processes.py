"""The heartbeats of the processes that share a PostgreSQL database."""

from collections.abc import Sequence

from msgspec import Struct
from sqlalchemy import BigInteger, delete, func, literal_column, update
from sqlalchemy.dialects.postgresql import insert
from sqlmodel import Session, col, select

from arena.store.tables import BotRow, ProcessRow, PulseRow

GONE_SECONDS = 8
"""A process that is silent for this long is taken for dead."""

_NOW = literal_column("(extract(epoch FROM clock_timestamp()) * 1000)::bigint", BigInteger)
_IS_ALIVE = col(ProcessRow.seen_at) > _NOW - GONE_SECONDS * 1000


class Process(Struct, frozen=True):
    id: str
    host: str
    pid: int
    serves_site: bool
    runs_matches: bool
    relay: str | None = None
    late_ms: int = 0
    owed_ms: int = 0


class Sites(Struct, frozen=True):
    now: int
    all_heard_at: int | None
    """The oldest of the sites' latest heartbeats. None if there is no site."""
    mended_at: int
    owed_ms: int
    """The most that any site but the asker owes."""


def beat(session: Session, process: Process) -> bool:
    """False if the process had no row: it is new, or was taken for dead."""
    renewal = update(ProcessRow).where(col(ProcessRow.id) == process.id)
    news = {"relay": process.relay, "late_ms": process.late_ms, "owed_ms": process.owed_ms}
    if session.exec(renewal.values(seen_at=_NOW, **news)).rowcount:
        return True
    columns = {name: getattr(process, name) for name in process.__struct_fields__}
    session.exec(insert(ProcessRow).values(**columns, started_at=_NOW, seen_at=_NOW))
    return False


def note_mended(session: Session, now: int) -> None:
    adding = insert(PulseRow).values(id=1, at_ms=now, mended_at=now)
    session.exec(adding.on_conflict_do_update(index_elements=["id"], set_={"mended_at": now}))


def sites(session: Session, asker: str) -> Sites:
    heard = select(func.min(ProcessRow.seen_at)).where(ProcessRow.serves_site).scalar_subquery()
    mended = select(PulseRow.mended_at).scalar_subquery()
    owed = select(func.coalesce(func.max(ProcessRow.owed_ms), 0))
    owed = owed.where(ProcessRow.serves_site, ProcessRow.id != asker)
    found = select(_NOW, heard, func.coalesce(mended, 0), owed.scalar_subquery())
    return Sites(*session.exec(found).one())


def workers(session: Session) -> Sequence[ProcessRow]:
    return session.exec(select(ProcessRow).where(ProcessRow.runs_matches, _IS_ALIVE)).all()


def live_processes(session: Session) -> Sequence[ProcessRow]:
    return session.exec(
        select(ProcessRow).where(_IS_ALIVE).order_by(col(ProcessRow.started_at))
    ).all()


def dead_processes(session: Session) -> Sequence[str]:
    return session.exec(select(ProcessRow.id).where(~_IS_ALIVE)).all()


def forget(session: Session, ids: Sequence[str], now: int) -> bool:
    """True if a site was among them, whose people and bots have then been cut off."""
    removal = delete(ProcessRow).where(col(ProcessRow.id).in_(ids))
    gone = session.exec(removal.returning(col(ProcessRow.serves_site), col(ProcessRow.relay))).all()
    if not any(serves_site for serves_site, _ in gone):
        return False
    relayed = update(BotRow).where(col(BotRow.relay).in_([relay for _, relay in gone if relay]))
    session.exec(relayed.values(relay=None, relay_stream=None))
    note_mended(session, now)
    return True
