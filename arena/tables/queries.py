"""Queries on the tables that people sit at."""

from collections.abc import Mapping, Sequence

from sqlalchemy import bindparam, delete, func, insert, update
from sqlmodel import Session, col, select

from arena.store.plain import add_rows, run
from arena.store.tables import (
    ChairRow,
    ChatLineRow,
    EntryRow,
    MatchRow,
    PlayerRow,
    SeatRow,
    TableRow,
    VisitorRow,
    VoiceSignalRow,
)

# Built once: every browser at a table asks these at each change, and building costs most of it.
_TABLE = select(TableRow).where(TableRow.public_id == bindparam("id"))
_TABLE_TO_CHANGE = _TABLE.with_for_update()
_ROOM = select(TableRow).where(TableRow.code == bindparam("code"))
_IS_THEIRS = (
    col(ChairRow.table_id) == bindparam("key"),
    col(ChairRow.player_id) == bindparam("player_key"),
)
_CHAIR = select(ChairRow).where(*_IS_THEIRS)
_CHANGE_CHAIR = update(ChairRow.__table__).where(*_IS_THEIRS)
_CHANGE_CHAIRS = update(ChairRow.__table__).where(_IS_THEIRS[0])
_ADD_TABLE = insert(TableRow.__table__).returning(TableRow.__table__.c.id)
_LAST_LINE = select(func.max(ChatLineRow.id)).where(ChatLineRow.table_id == bindparam("key"))
_CHAIRS = (
    select(ChairRow, PlayerRow)
    .join(PlayerRow)
    .where(ChairRow.table_id == bindparam("key"))
    .order_by(col(ChairRow.seat))
)
_LATEST_MATCH = (
    select(MatchRow)
    .where(MatchRow.table_id == bindparam("key"))
    .order_by(col(MatchRow.id).desc())
    .limit(1)
)
_OPEN_TABLES = (
    select(TableRow)
    .where(
        col(TableRow.id).in_(
            select(ChairRow.table_id)
            .where(ChairRow.player_id == bindparam("key"))
            .union_all(
                select(TableRow.id)
                .where(TableRow.host_id == bindparam("key"), col(TableRow.closed_at).is_(None))
                .correlate(None)
            )
        ),
        col(TableRow.closed_at).is_(None),
    )
    .order_by(col(TableRow.active_at).desc(), col(TableRow.id).desc())
)


def find_table(session: Session, public_id: str, *, to_change: bool = False) -> TableRow | None:
    return session.exec(_TABLE_TO_CHANGE if to_change else _TABLE, params={"id": public_id}).first()


def find_room(session: Session, code: str) -> TableRow | None:
    return session.exec(_ROOM, params={"code": code}).first()


def chairs_of(session: Session, table_key: int) -> Sequence[tuple[ChairRow, PlayerRow]]:
    return session.exec(_CHAIRS, params={"key": table_key}).all()


def chair_of(session: Session, table_key: int, player_key: int) -> ChairRow | None:
    return session.exec(_CHAIR, params={"key": table_key, "player_key": player_key}).first()


def want_rematch(session: Session, table_key: int, player_key: int, wants: bool) -> None:
    run(session, _CHANGE_CHAIR, key=table_key, player_key=player_key, wants_rematch=wants)


def forget_rematch(session: Session, table_key: int) -> None:
    run(session, _CHANGE_CHAIRS, key=table_key, wants_rematch=False)


def add_table(session: Session, now: int, **columns: object) -> int:
    """With any others of `TableRow`. Returns its key."""
    return int(run(session, _ADD_TABLE, created_at=now, active_at=now, **columns).scalar_one())


def add_chairs(
    session: Session, table_key: int, sitters: Mapping[int, int], hears_after: int = 0
) -> None:
    """`sitters` are players' keys, by seat."""
    shared = {"table_id": table_key, "wants_rematch": False, "hears_after": hears_after}
    chairs = [{"seat": seat, "player_id": key, **shared} for seat, key in sitters.items()]
    add_rows(session, ChairRow, chairs)


def latest_match(session: Session, table_key: int) -> MatchRow | None:
    return session.exec(_LATEST_MATCH, params={"key": table_key}).first()


def open_tables_of(session: Session, player_key: int) -> Sequence[TableRow]:
    """Those that the player sits at or hosts, the latest first."""
    return session.exec(_OPEN_TABLES, params={"key": player_key}).all()


def last_activity(session: Session, table: TableRow) -> int:
    """When anything last happened at a table, moves included."""
    match = latest_match(session, table.id)
    if match is None:
        return table.active_at
    moved = select(func.max(EntryRow.elapsed_ms)).where(EntryRow.match_id == match.id)
    return max(table.active_at, match.started_at + (session.exec(moved).one() or 0))


def last_line(session: Session, table_key: int) -> int:
    return run(session, _LAST_LINE, key=table_key).scalar() or 0


def list_matches_at(session: Session, table_key: int, listed: bool) -> None:
    is_its = col(MatchRow.table_id) == table_key
    in_its = col(SeatRow.match_id).in_(select(MatchRow.id).where(is_its))
    session.exec(update(MatchRow).where(is_its).values(listed=listed))
    session.exec(update(SeatRow).where(in_its).values(listed=listed))


def close_table(session: Session, table: TableRow, now: int) -> None:
    """Its matches stay. Its code, its chairs and all that was said at it go."""
    table.closed_at, table.code = now, None
    for row in (ChairRow, ChatLineRow, VisitorRow, VoiceSignalRow):
        session.exec(delete(row).where(col(row.table_id) == table.id))
