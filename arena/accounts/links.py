"""Links that work once: to become the first admin, and to choose a new password.

Looking at one never uses it up, since chat apps fetch links to preview them.
"""

from sqlalchemy import delete
from sqlmodel import Session, col

from arena.accounts.names import checked_name
from arena.accounts.passwords import hash_new_password
from arena.accounts.queries import (
    PersonRows,
    active_admins,
    digest_of,
    find_person,
    new_secret,
    revoke,
    rows_of,
)
from arena.accounts.sessions import SignedIn, open_session
from arena.accounts.signing_in import replace_password
from arena.accounts.signing_up import add_account, own_rows
from arena.core.context import Arena
from arena.core.errors import NotFound, Refused
from arena.core.person import Person, person_of, require_account
from arena.store.tables import OneTimeLinkRow
from arena.times import DAY_MS

LINK_MS = DAY_MS

_FIRST_ADMIN = "first-admin"
_PASSWORD = "password"


async def first_admin_key(arena: Arena) -> str | None:
    """The key of a new link, or None if there is an admin."""

    def write(session: Session) -> str | None:
        return None if active_admins(session) else _add_link(arena, session, _FIRST_ADMIN, None)

    return await arena.database.write(write)


async def check_first_admin_key(arena: Arena, key: str) -> None:
    await arena.database.read(lambda session: _link(arena, session, _FIRST_ADMIN, key))


async def sign_up_first_admin(
    arena: Arena, key: str, guest: Person | None, name: str, password: str
) -> SignedIn:
    await check_first_admin_key(arena, key)
    name = checked_name(name, for_admin=True)
    password_hash = await hash_new_password(password, name)

    def write(session: Session) -> SignedIn:
        now = arena.clock.now_ms()
        _use_first_admin_key(arena, session, key)
        rows = add_account(session, guest, name, password_hash, "admin", now)
        return open_session(session, *rows, now)

    return await arena.database.write(write)


async def become_first_admin(arena: Arena, key: str, person: Person) -> None:
    """For somebody who signed up before they opened the link."""
    require_account(person)

    def write(session: Session) -> None:
        _use_first_admin_key(arena, session, key)
        own_rows(session, person)[1].role = "admin"

    await arena.database.write(write)


async def password_key(arena: Arena, person_id: str) -> str:
    """The key of a link that replaces any earlier one. The password stands until it is used."""

    def write(session: Session) -> str:
        player, row = rows_of(session, person_id)
        if row.password_hash is None:
            raise Refused("a guest has no password")
        if row.suspended_at is not None:
            raise Refused("the account is suspended: restore it first")
        revoke(session, player.id, OneTimeLinkRow)
        return _add_link(arena, session, _PASSWORD, player.id)

    return await arena.database.write(write)


async def password_key_holder(arena: Arena, key: str) -> Person:
    return await arena.database.read(lambda session: person_of(*_holder(arena, session, key)))


async def choose_password(arena: Arena, key: str, password: str) -> SignedIn:
    holder = await password_key_holder(arena, key)
    password_hash = await hash_new_password(password, holder.name)

    def write(session: Session) -> SignedIn:
        rows = _holder(arena, session, key)
        replace_password(session, rows, password_hash)
        return open_session(session, *rows, arena.clock.now_ms())

    return await arena.database.write(write)


def _add_link(arena: Arena, session: Session, purpose: str, player_key: int | None) -> str:
    key, expiry = new_secret(), arena.clock.now_ms() + LINK_MS
    session.add(
        OneTimeLinkRow(
            digest=digest_of(key), purpose=purpose, player_id=player_key, expires_at=expiry
        )
    )
    return key


def _link(arena: Arena, session: Session, purpose: str, key: str) -> OneTimeLinkRow:
    link = session.get(OneTimeLinkRow, digest_of(key))
    is_good = link and link.purpose == purpose and link.expires_at > arena.clock.now_ms()
    if purpose == _FIRST_ADMIN and active_admins(session):
        raise NotFound("this site already has an admin")
    if link is not None and is_good:
        return link
    if purpose == _FIRST_ADMIN:
        raise NotFound("this link is wrong or has expired: restart the server for a new one")
    raise NotFound("this link is wrong, used or expired: ask an admin for a new one")


def _use_first_admin_key(arena: Arena, session: Session, key: str) -> None:
    _link(arena, session, _FIRST_ADMIN, key)
    session.exec(delete(OneTimeLinkRow).where(col(OneTimeLinkRow.purpose) == _FIRST_ADMIN))


def _holder(arena: Arena, session: Session, key: str) -> PersonRows:
    player_key = _link(arena, session, _PASSWORD, key).player_id
    rows = None if player_key is None else find_person(session, player_key)
    assert rows is not None, "a link is deleted with its account"
    return rows
