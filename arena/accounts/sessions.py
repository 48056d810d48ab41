"""Knowing a browser again by the secret in its cookie."""

from msgspec import Struct
from sqlalchemy import bindparam, delete, select, update
from sqlmodel import Session, col

from arena.accounts.queries import digest_of, new_secret
from arena.core.context import Arena
from arena.core.person import Person, person_of
from arena.store.tables import PersonRow, PlayerRow, SessionRow
from arena.times import DAY_MS

ACCOUNT_SESSION_MS = 90 * DAY_MS
GUEST_SESSION_MS = 400 * DAY_MS
"""The longest that browsers keep a cookie. A guest has no other way back."""

_RECOGNISE = (
    select(
        *map(col, (PlayerRow.id, PlayerRow.public_id, PlayerRow.name, PersonRow.role)),
        col(PersonRow.password_hash).is_(None),
        col(PersonRow.suspended_at).is_not(None),
        col(SessionRow.expires_at),
    )
    .join_from(PlayerRow, PersonRow, col(PersonRow.player_id) == PlayerRow.id)
    .join(SessionRow, col(SessionRow.player_id) == PlayerRow.id)
    .where(
        col(SessionRow.digest) == bindparam("digest"), col(SessionRow.expires_at) > bindparam("now")
    )
)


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
    found = await arena.database.glance(_RECOGNISE, digest=digest_of(secret), now=now)
    if not found:
        return None
    key, public_id, name, role, is_guest, is_suspended, expires_at = found[0]
    person = Person(key=key, id=public_id, name=name, is_guest=bool(is_guest), role=role)
    renewed_at = expires_at - lifetime_ms(person)
    return Recognised(person, bool(is_suspended), now - renewed_at > DAY_MS)


async def renew_session(arena: Arena, person: Person, secret: str) -> None:
    now = arena.clock.now_ms()

    def write(session: Session) -> None:
        this = update(SessionRow).where(col(SessionRow.digest) == digest_of(secret))
        session.exec(this.values(expires_at=now + lifetime_ms(person)))
        owner = update(PersonRow).where(col(PersonRow.player_id) == person.key)
        session.exec(owner.values(seen_at=now))

    await arena.database.write(write, about=())


async def end_session(arena: Arena, secret: str) -> None:
    this = delete(SessionRow).where(col(SessionRow.digest) == digest_of(secret))
    await arena.database.write(lambda session: session.exec(this))
