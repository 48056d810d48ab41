"""What an admin, or the operator at the command line, does to other people.

Callers check the right to it: the site with `require_role(viewer, "admin")`.
"""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from msgspec import Struct
from sqlmodel import Session, col, or_, select

from arena.accounts.lookalikes import likeness
from arena.accounts.names import account_named, checked_name, give_name
from arena.accounts.passwords import hash_new_password
from arena.accounts.queries import active_admins, people, revoke, rows_of
from arena.accounts.signing_in import replace_password
from arena.accounts.signing_up import SIGN_UP_CLOSED
from arena.authors.owners import cut_off_bots, restore_bots
from arena.competition.names import name_key
from arena.core.context import Arena
from arena.core.errors import NotFound, Refused
from arena.core.paging import DEFAULT_LIMIT, Page, page_of
from arena.core.person import Person, Role, person_of
from arena.errors import Phrase, quoted
from arena.leagues.entrants.names import tell_apart_after_rename
from arena.store.tables import OneTimeLinkRow, PersonRow, PlayerRow, SwitchRow
from arena.tables.clearing import withdraw_from_tables
from arena.times import moment, moment_if_any

Group = Literal["accounts", "guests", "organisers", "admins", "suspended"]

_GROUPS = {
    "accounts": col(PersonRow.password_hash).is_not(None),
    "guests": col(PersonRow.password_hash).is_(None),
    "organisers": col(PersonRow.role) == "organiser",
    "admins": col(PersonRow.role) == "admin",
    "suspended": col(PersonRow.suspended_at).is_not(None),
}


class Member(Struct, frozen=True):
    person: Person
    joined_at: datetime
    seen_at: datetime
    suspended_at: datetime | None


def member_of(player: PlayerRow, row: PersonRow) -> Member:
    suspended_at = moment_if_any(row.suspended_at)
    return Member(person_of(player, row), moment(row.created_at), moment(row.seen_at), suspended_at)


async def find_people(
    arena: Arena,
    text: str = "",
    group: Group | None = None,
    cursor: str | None = None,
    limit: int = DEFAULT_LIMIT,
) -> Page[Member]:
    """Those whose name holds the text, or whose id it is. The latest to join come first."""
    query = select(PlayerRow).join(PersonRow)
    if text := text.strip()[:200]:
        fits = [
            col(PlayerRow.public_id) == text,
            col(PersonRow.name_key).contains(name_key(text), autoescape=True),
        ]
        if alike := likeness(text):
            fits.append(col(PersonRow.likeness).contains(alike))
        query = query.where(or_(*fits))
    if group is not None:
        query = query.where(_GROUPS[group])

    def members(session: Session, players: Sequence[PlayerRow]) -> list[Member]:
        these = people().where(col(PlayerRow.id).in_([player.id for player in players]))
        return [member_of(*rows) for rows in session.exec(these.order_by(col(PlayerRow.id).desc()))]

    return await arena.database.read(
        lambda session: page_of(session, query, PlayerRow.id, cursor, limit, members)
    )


async def get_member(arena: Arena, person_id: str) -> Member:
    return await arena.database.read(lambda session: member_of(*rows_of(session, person_id)))


async def get_account(arena: Arena, name: str) -> Person:
    rows = await arena.database.read(lambda session: account_named(session, name))
    if rows is None:
        raise NotFound(Phrase("there is no account named %(name)s", name=quoted(name)))
    return person_of(*rows)


async def set_role(arena: Arena, person_id: str, role: Role) -> None:
    def write(session: Session) -> None:
        player, row = rows_of(session, person_id)
        if row.password_hash is None:
            raise Refused("a guest has no role: they must sign up first")
        if role != "admin":
            keep_an_admin(session, player.id)
        if role != row.role:
            # A link that was handed out for a player must not open an admin's account.
            revoke(session, player.id, OneTimeLinkRow)
        row.role = role

    await arena.database.write(write)


async def rename(arena: Arena, person_id: str, name: str) -> None:
    def write(session: Session) -> None:
        player, row = rows_of(session, person_id)
        give_name(session, player, row, checked_name(name, for_admin=row.role == "admin"))
        tell_apart_after_rename(session, player.id)

    await arena.database.write(write)


async def set_password(arena: Arena, account: Person, password: str) -> None:
    password_hash = await hash_new_password(password, account.name)
    await arena.database.write(
        lambda session: replace_password(session, rows_of(session, account.id), password_hash)
    )


async def suspend(arena: Arena, person_id: str) -> None:
    """Their sessions and tokens are kept but refused, so that a guest can be restored too."""

    def write(session: Session) -> Person:
        player, row = rows_of(session, person_id)
        keep_an_admin(session, player.id)
        row.suspended_at = row.suspended_at or arena.clock.now_ms()
        revoke(session, player.id, OneTimeLinkRow)
        return person_of(player, row)

    person = await arena.database.write(write)
    await withdraw_from_tables(arena, person)
    await cut_off_bots(arena, person)


async def restore(arena: Arena, person_id: str) -> None:
    def write(session: Session) -> Person:
        player, row = rows_of(session, person_id)
        row.suspended_at = None
        return person_of(player, row)

    await restore_bots(arena, await arena.database.write(write))


async def set_sign_up_open(arena: Arena, is_open: bool) -> None:
    def write(session: Session) -> None:
        closed = session.get(SwitchRow, SIGN_UP_CLOSED)
        if is_open and closed is not None:
            session.delete(closed)
        elif not is_open and closed is None:
            session.add(SwitchRow(name=SIGN_UP_CLOSED))

    await arena.database.write(write)


def keep_an_admin(session: Session, leaving_key: int) -> None:
    if active_admins(session) == [leaving_key]:
        raise Refused("the site would be left with no admin: make somebody else one first")
