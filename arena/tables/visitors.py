"""Queries on who is at a room, and how each of them stands there."""

from typing import Literal

from sqlalchemy import ColumnElement, bindparam, exists, insert, or_, update
from sqlmodel import Session, col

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

_ADD = insert(VisitorRow.__table__)
_CHANGE = update(VisitorRow.__table__).where(
    col(VisitorRow.table_id) == bindparam("table_key"),
    col(VisitorRow.player_id) == bindparam("player_key"),
)


def note_visitor(session: Session, table_key: int, player_key: int, **columns: object) -> None:
    """Their row is made if there is none."""
    if not change_visitor(session, table_key, player_key, **columns):
        run(session, _ADD, table_id=table_key, player_id=player_key, **columns)


def change_visitor(session: Session, table_key: int, player_key: int, **columns: object) -> bool:
    """False if they have no row."""
    return run(session, _CHANGE, table_key=table_key, player_key=player_key, **columns).rowcount > 0


def set_standing(session: Session, table_key: int, player_key: int, standing: Standing) -> None:
    note_visitor(session, table_key, player_key, standing=standing)
