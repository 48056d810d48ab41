"""Players' rows, and the `Player` that the referee knows each as."""

from typing import Protocol

from sqlalchemy import bindparam
from sqlmodel import Session, col, select

from arena.referee.match import Player
from arena.store import locks
from arena.store.plain import first_row
from arena.store.tables import PlayerRow

HOUSE = "house-"
"""Followed by a level, it is that house bot's id."""

_PLAYER = PlayerRow.__table__.select().where(col(PlayerRow.public_id) == bindparam("id"))
_PLAYER_ROW = select(PlayerRow).where(PlayerRow.public_id == bindparam("id"))


class KnownPlayer(Protocol):
    """A `PlayerRow`, however it was read."""

    @property
    def id(self) -> int: ...
    @property
    def public_id(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def kind(self) -> str: ...


def as_player(row: KnownPlayer, version: str | None, luck: int) -> Player:
    return Player(
        id=row.public_id,
        name=row.name,
        kind="person" if row.kind == "person" else "bot",
        version=version,
        luck=luck,
    )


def find_player(session: Session, public_id: str) -> PlayerRow | None:
    return session.exec(_PLAYER_ROW, params={"id": public_id}).first()


def house_player(session: Session, name: str) -> PlayerRow:
    """A house bot's row, made when it first plays. Its id is the same on every server."""
    public_id = HOUSE + name
    row = first_row(session, PlayerRow, _PLAYER, id=public_id)
    if row is None:
        locks.hold(session, locks.unique(public_id))
        row = first_row(session, PlayerRow, _PLAYER, id=public_id)
    if row is None:
        row = PlayerRow(public_id=public_id, kind="house", name=name)
        session.add(row)
        session.flush()
    return row
