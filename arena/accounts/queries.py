"""People's rows, and the secrets that lead to them."""

import secrets
from hashlib import sha256

from sqlalchemy import delete
from sqlmodel import Session, col, select
from sqlmodel.sql.expression import Select

from arena.core.errors import NotFound
from arena.store.players import find_player
from arena.store.tables import (
    ApiTokenRow,
    CalendarRow,
    OneTimeLinkRow,
    PersonRow,
    PlayerRow,
    SessionRow,
)

PersonRows = tuple[PlayerRow, PersonRow]


def new_secret() -> str:
    """192 random bits, with no character that a link or a double click would leave out."""
    return secrets.token_hex(24)


def digest_of(secret: str) -> bytes:
    # A random secret cannot be guessed from its digest, so it needs no slow hash.
    return sha256(secret.encode(errors="replace")).digest()


def people() -> Select[PlayerRow, PersonRow]:
    return select(PlayerRow, PersonRow).join(PersonRow)


def find_person(session: Session, key: int) -> PersonRows | None:
    return session.exec(people().where(PersonRow.player_id == key)).first()


def active_admins(session: Session) -> list[int]:
    query = select(PersonRow.player_id).where(
        PersonRow.role == "admin", col(PersonRow.suspended_at).is_(None)
    )
    return list(session.exec(query))


def revoke(
    session: Session,
    key: int,
    *kinds: type[SessionRow | ApiTokenRow | OneTimeLinkRow | CalendarRow],
) -> None:
    """Make all of a person's secrets of those kinds useless."""
    for kind in kinds:
        session.exec(delete(kind).where(col(kind.player_id) == key))


def rows_of(session: Session, person_id: str) -> PersonRows:
    rows = session.exec(people().where(PlayerRow.public_id == person_id)).first()
    if rows is None:
        raise NotFound("there is no such person")
    return rows


def player_row(session: Session, player_id: str) -> PlayerRow:
    row = find_player(session, player_id)
    if row is None:
        raise NotFound("there is no such player")
    return row
