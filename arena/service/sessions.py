"""Knowing a browser again by the secret in its cookie."""

from msgspec import Struct
from sqlalchemy import delete, update
from sqlmodel import Session, col, select

from arena.service.context import Arena
from arena.service.person import Person, person_of
from arena.store.people import digest_of, new_secret
from arena.store.tables import PersonRow, PlayerRow, SessionRow

DAY_MS = 24 * 3600 * 1000
ACCOUNT_SESSION_MS = 90 * DAY_MS
GUEST_SESSION_MS = 400 * DAY_MS
"""The longest that browsers keep a cookie. A guest has no other way back."""


class SignedIn(Struct, frozen=True):
    """A new session. Its secret is known only now."""

    person: Person
    secret: str


class Recognised(Struct, frozen=True):
    person: Person
    is_suspended: bool
    is_due_renewal: bool


def lifetime_ms(person: Person) -> int:
    return GUEST_SESSION_MS if person.is_guest else ACCOUNT_SESSION_MS


def open_session(session: Session, player: PlayerRow, row: PersonRow, now: int) -> SignedIn:
    person, secret = person_of(player, row), new_secret()
    row.seen_at = now
    session.add(
        SessionRow(
            digest=digest_of(secret),
            player_id=player.id,
            created_at=now,
            expires_at=now + lifetime_ms(person),
        )
    )
    return SignedIn(person, secret)


async def recognise(arena: Arena, secret: str) -> Recognised | None:
    now = arena.clock.now_ms()
    query = (
        select(PlayerRow, PersonRow, SessionRow.expires_at)
        .join(PersonRow, col(PersonRow.player_id) == PlayerRow.id)
        .join(SessionRow, col(SessionRow.player_id) == PlayerRow.id)
        .where(SessionRow.digest == digest_of(secret), SessionRow.expires_at > now)
    )
    found = await arena.database.read(lambda session: session.exec(query).first())
    if found is None:
        return None
    player, row, expires_at = found
    person = person_of(player, row)
    renewed_at = expires_at - lifetime_ms(person)
    return Recognised(person, row.suspended_at is not None, now - renewed_at > DAY_MS)


async def renew_session(arena: Arena, person: Person, secret: str) -> None:
    now = arena.clock.now_ms()

    def write(session: Session) -> None:
        this = update(SessionRow).where(col(SessionRow.digest) == digest_of(secret))
        session.exec(this.values(expires_at=now + lifetime_ms(person)))
        owner = update(PersonRow).where(col(PersonRow.player_id) == person.key)
        session.exec(owner.values(seen_at=now))

    await arena.database.write(write)


async def end_session(arena: Arena, secret: str) -> None:
    this = delete(SessionRow).where(col(SessionRow.digest) == digest_of(secret))
    await arena.database.write(lambda session: session.exec(this))
