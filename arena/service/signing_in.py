"""Signing in with a password, and changing it."""

import hmac
import secrets

from limits import parse
from sqlmodel import Session

from arena.service.accounts import own_rows
from arena.service.context import Arena
from arena.service.errors import Forbidden, Invalid
from arena.service.lookalikes import spelling
from arena.service.passwords import hash_new_password, is_password
from arena.service.person import Person, require_account
from arena.service.person_names import MAX_NAME_LENGTH, account_spelled
from arena.service.sessions import SignedIn, open_session
from arena.store.people import PersonRows, find_person, revoke
from arena.store.tables import OneTimeLinkRow, SessionRow

_TRIES_PER_ADDRESS = parse("600 per 5 minutes")
_TRIES_PER_ACCOUNT = parse("30 per 5 minutes")
_TRIES_FROM_ONE_PLACE = parse("10 per 5 minutes")


async def sign_in(
    arena: Arena, name: str, password: str, address: str, mark: str | None = None
) -> SignedIn:
    """`mark` is what `browser_mark` gave this browser when it was last signed in."""
    name = name.strip()[: 4 * MAX_NAME_LENGTH]
    found = await arena.database.read(lambda session: account_spelled(session, name))
    known_hash = found[1].password_hash if found else None
    account = found[0].id if found else spelling(name)
    # Tries are counted before the slow part, or a burst of them would all get through.
    if known_hash and mark and hmac.compare_digest(mark.encode(), _remade(mark, known_hash)):
        # Nobody else's guessing can use up the tries of the owner's own browsers.
        arena.rates.spend(_TRIES_FROM_ONE_PLACE, "sign-in by mark", account)
    else:
        arena.rates.check(_TRIES_PER_ADDRESS, "sign-in", address)
        arena.rates.spend(_TRIES_FROM_ONE_PLACE, "sign-in as", (account, address))
        arena.rates.spend(_TRIES_PER_ACCOUNT, "sign-in to", account)
        arena.rates.spend(_TRIES_PER_ADDRESS, "sign-in", address)
    if not await is_password(password, known_hash) or found is None:
        raise Invalid("that name and password do not go together")

    def write(session: Session) -> SignedIn:
        rows = find_person(session, found[0].id)
        if rows is None or rows[1].password_hash != known_hash:
            raise Invalid("that name and password do not go together")
        if rows[1].suspended_at is not None:
            raise Forbidden("an admin has suspended you from this site")
        return open_session(session, *rows, arena.clock.now_ms())

    return await arena.database.write(write)


async def browser_mark(arena: Arena, person: Person) -> str:
    """Proof that a browser has known the account's present password. It signs nobody in."""
    _, row = await arena.database.read(lambda session: own_rows(session, person))
    return _remade(secrets.token_hex(8), row.password_hash or "").decode()


async def confirm_password(arena: Arena, person: Person, password: str) -> None:
    """For what somebody who finds a browser left open must not be able to do."""
    require_account(person)
    arena.rates.spend(_TRIES_FROM_ONE_PLACE, "confirm password", person.key)
    _, row = await arena.database.read(lambda session: own_rows(session, person))
    if not await is_password(password, row.password_hash):
        raise Invalid("that is not your present password")


async def change_password(arena: Arena, person: Person, present: str, new: str) -> SignedIn:
    """Every session ends, and this browser gets a new one."""
    await confirm_password(arena, person, present)
    password_hash = await hash_new_password(new, person.name)

    def write(session: Session) -> SignedIn:
        rows = own_rows(session, person)
        replace_password(session, rows, password_hash)
        return open_session(session, *rows, arena.clock.now_ms())

    return await arena.database.write(write)


def replace_password(session: Session, rows: PersonRows, password_hash: str) -> None:
    rows[1].password_hash = password_hash
    revoke(session, rows[0].id, SessionRow, OneTimeLinkRow)


def _remade(mark: str, password_hash: str) -> bytes:
    nonce = mark.partition(".")[0].encode()
    return nonce + b"." + hmac.new(password_hash.encode(), nonce, "sha256").hexdigest().encode()
