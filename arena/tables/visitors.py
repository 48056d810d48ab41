"""Queries on who is at a room, and how each of them stands there."""

from typing import Literal

from sqlalchemy import ColumnElement, bindparam, exists, or_
from sqlmodel import Session, col, select

from arena.store.plain import run
from arena.store.tables import ListenerRow, VisitorRow

Standing = Literal["welcome", "asking", "removed", "missed", "left", "withdrawn", "was_guest"]
"""`missed` lost their seat by being away, `withdrawn` was deleted or suspended, and `was_guest`
signed in while seated as a guest in the latest match."""

IS_HERE: ColumnElement[bool] = or_(
    col(VisitorRow.expected_until) > bindparam("now"),
    exists()
    .where(
        col(ListenerRow.table_id) == VisitorRow.table_id,
        col(ListenerRow.player_id) == VisitorRow.player_id,
    )
    .correlate(VisitorRow),
)
"""The one test of presence: a connection is open, or a page has lately been asked for."""

_HERE = select(VisitorRow.player_id).where(VisitorRow.table_id == bindparam("key"), IS_HERE)


def here_at(session: Session, table_key: int, now: int) -> set[int]:
    return set(run(session, _HERE, key=table_key, now=now).scalars())


def visitor(session: Session, table_key: int, player_key: int) -> VisitorRow:
    """Made if there is none."""
    row = session.get(VisitorRow, (table_key, player_key))
    if row is None:
        session.add(row := VisitorRow(table_id=table_key, player_id=player_key))
    return row


def set_standing(session: Session, table_key: int, player_key: int, standing: Standing) -> None:
    visitor(session, table_key, player_key).standing = standing
