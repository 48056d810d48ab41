"""Deleting a person, at their wish or because they were a guest who never played."""

import contextlib
from collections.abc import Awaitable, Callable

from sqlalchemy import delete
from sqlalchemy.exc import IntegrityError
from sqlmodel import Session, col, select

from arena.accounts.names import DELETED_NAME
from arena.accounts.queries import people, revoke
from arena.accounts.signing_in import confirm_password
from arena.accounts.signing_up import own_rows
from arena.authors.names import forget_former_names
from arena.authors.owners import erase_bots, withdraw_bots
from arena.core.context import Arena
from arena.core.person import Person
from arena.ladders.entry import leave_all_ladders
from arena.leagues.entrants.bot_requests import forget_requests
from arena.leagues.entrants.names import rename_in_published_matches
from arena.leagues.entrants.withdrawal import forget_in_leagues, withdraw_from_leagues
from arena.leagues.fixtures.mine import forget_calendar
from arena.leagues.hand_ins.handing_in import forget_hand_ins
from arena.leagues.room.assistants import forget_assistant
from arena.operations.administration import keep_an_admin
from arena.profiles.queries import delete_career
from arena.referee.match import new_id
from arena.series.members import forget_in_series
from arena.store.tables import (
    ApiTokenRow,
    EntrantPlayerRow,
    OneTimeLinkRow,
    PersonRow,
    PlayerRow,
    SeatRow,
    SeriesMemberRow,
    SessionRow,
)
from arena.tables.clearing import withdraw_from_tables
from arena.times import DAY_MS

IDLE_GUEST_MS = 30 * DAY_MS
"""A guest who has never played, and has stayed away this long, is deleted."""

_GUESTS_AT_ONCE = 50
_TOOK_PART = [
    col(SeatRow.player_id),
    col(EntrantPlayerRow.player_id),
    col(EntrantPlayerRow.guest_id),
    col(SeriesMemberRow.player_id),
]
"""A guest who is in any of these is kept."""


def _revoke_secrets(session: Session, player_key: int) -> None:
    revoke(session, player_key, SessionRow, ApiTokenRow, OneTimeLinkRow)


def _anonymise(session: Session, player_key: int) -> None:
    session.exec(delete(PersonRow).where(col(PersonRow.player_id) == player_key))
    player = session.get_one(PlayerRow, player_key)
    # A new id too, so that old links to the person lead nowhere.
    player.name, player.public_id = DELETED_NAME, new_id()


# Whatever keeps something about a person adds a step to one of these lists, or to both.
_WITHDRAWALS: list[Callable[[Arena, Person], Awaitable[None]]] = [
    withdraw_from_leagues,
    withdraw_from_tables,
    withdraw_bots,
]
"""End what is under way. These come first, so if one fails the person can simply ask again."""
_ERASURES: list[Callable[[Session, int], None]] = [
    _revoke_secrets,
    forget_in_leagues,
    forget_hand_ins,
    forget_in_series,
    forget_calendar,
    forget_assistant,
    leave_all_ladders,
    forget_requests,
    forget_former_names,
    erase_bots,
    _anonymise,
    rename_in_published_matches,
    delete_career,
]
"""Remove what is stored, given the `PlayerRow`'s id. They share one transaction."""


async def check_deletable(arena: Arena, person: Person) -> None:
    await arena.database.read(lambda session: keep_an_admin(session, person.key))


async def delete_person(arena: Arena, person: Person, password: str = "") -> None:
    """Their matches stay, under a name that all deleted people share."""
    await check_deletable(arena, person)
    if not person.is_guest:
        await confirm_password(arena, person, password)
    for withdraw in _WITHDRAWALS:
        await withdraw(arena, person)

    def write(session: Session) -> None:
        own_rows(session, person)
        keep_an_admin(session, person.key)
        _erase(session, person.key)

    await arena.database.write(write)


async def clear_expired_people(arena: Arena) -> None:
    """Clear away expired sessions and links, and idle guests who never played."""
    now = arena.clock.now_ms()

    def clear_secrets(session: Session) -> None:
        for kind in (SessionRow, OneTimeLinkRow):
            session.exec(delete(kind).where(col(kind.expires_at) <= now))

    def clear_some_guests(session: Session) -> int:
        idle = people().where(col(PersonRow.on_trial), PersonRow.seen_at < now - IDLE_GUEST_MS)
        guests = session.exec(idle.limit(_GUESTS_AT_ONCE).with_for_update()).all()
        for player, row in guests:
            uses = (select(column).where(column == player.id).limit(1) for column in _TOOK_PART)
            if all(session.exec(use).first() is None for use in uses):
                _erase(session, player.id)
                # The nameless row stays only if something points to it, such as a room.
                with contextlib.suppress(IntegrityError), session.begin_nested():
                    session.exec(delete(PlayerRow).where(col(PlayerRow.id) == player.id))
            else:
                row.on_trial = False
        return len(guests)

    await arena.database.write(clear_secrets)
    while await arena.database.write(clear_some_guests) == _GUESTS_AT_ONCE:
        pass


def _erase(session: Session, player_key: int) -> None:
    for erase in _ERASURES:
        erase(session, player_key)
