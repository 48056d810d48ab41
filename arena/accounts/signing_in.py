"""Signing in with a password, and changing it."""

import hmac
import secrets

from limits import parse
from sqlmodel import Session

from arena.accounts.guessing import Tally, guessing
from arena.accounts.lookalikes import spelling
from arena.accounts.names import MAX_NAME_LENGTH, account_spelled
from arena.accounts.passwords import hash_new_password, is_password
from arena.accounts.queries import PersonRows, find_person, revoke
from arena.accounts.sessions import SignedIn, open_session
from arena.accounts.signing_up import own_rows
from arena.core.context import Arena
from arena.core.errors import Forbidden, Invalid
from arena.core.person import Person, require_account
from arena.store.tables import ApiTokenRow, CalendarRow, OneTimeLinkRow, SessionRow

# At one account. A browser meets its own limit long before those that it shares.
_FROM_A_BROWSER = parse("10 per 5 minutes")
_FROM_AN_ADDRESS = parse("50 per 5 minutes")
_FROM_ANYWHERE = parse("100 per 5 minutes")
# At all accounts together.
_ALL_FROM_A_BROWSER = parse("300 per 5 minutes")
_ALL_FROM_AN_ADDRESS = parse("600 per 5 minutes")


async def sign_in(
    arena: Arena,
    name: str,
    password: str,
    address: str,
    mark: str | None = None,
    new_mark: str | None = None,
) -> SignedIn:
    """`mark` is what this browser sent. If it sent none, it is being given `new_mark`."""
    name = name.strip()[: 4 * MAX_NAME_LENGTH]
    found = await arena.database.read(lambda session: account_spelled(session, name))
    known_hash = found[1].password_hash if found else None
    account = found[0].id if found else spelling(name)
    if known_hash and mark and hmac.compare_digest(mark.encode(), _remade(mark, known_hash)):
        # Nobody else's guessing can use up the tries of the owner's own browsers.
        tallies = [Tally(_FROM_A_BROWSER, "known browser", mark)]
    else:
        tallies = _strangers_tallies(account, address, {mark, new_mark or mark})
    async with guessing(arena, *tallies):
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


def strangers_mark() -> str:
    """Tells a browser from the others at its address, and proves nothing."""
    return secrets.token_hex(8)


async def browser_mark(arena: Arena, person: Person) -> str:
    """Proof that a browser has known the account's present password. It signs nobody in."""
    _, row = await arena.database.read(lambda session: own_rows(session, person))
    return _remade(strangers_mark(), row.password_hash or "").decode()


async def confirm_password(arena: Arena, person: Person, password: str) -> None:
    """For what somebody who finds a browser left open must not be able to do."""
    require_account(person)
    _, row = await arena.database.read(lambda session: own_rows(session, person))
    async with guessing(arena, Tally(_FROM_A_BROWSER, "confirm password", person.key)):
        if not await is_password(password, row.password_hash):
            raise Invalid("that is not your present password")


async def change_password(arena: Arena, person: Person, present: str, new: str) -> SignedIn:
    """This browser gets a new session, since its own ends with the rest."""
    await confirm_password(arena, person, present)
    password_hash = await hash_new_password(new, person.name)

    def write(session: Session) -> SignedIn:
        rows = own_rows(session, person)
        replace_password(session, rows, password_hash)
        return open_session(session, *rows, arena.clock.now_ms())

    return await arena.database.write(write)


def replace_password(session: Session, rows: PersonRows, password_hash: str) -> None:
    """Whatever somebody could have taken away with the old one stops working."""
    rows[1].password_hash = password_hash
    revoke(session, rows[0].id, SessionRow, OneTimeLinkRow, ApiTokenRow, CalendarRow)


def _strangers_tallies(account: int | str, address: str, marks: set[str | None]) -> list[Tally]:
    """All that come from an address with no mark count as one browser."""
    return [
        *(Tally(_FROM_A_BROWSER, "browser as", (mark, address, account)) for mark in marks),
        *(Tally(_ALL_FROM_A_BROWSER, "browser", (mark, address)) for mark in marks),
        Tally(_FROM_AN_ADDRESS, "address as", (address, account)),
        Tally(_ALL_FROM_AN_ADDRESS, "address", address),
        Tally(_FROM_ANYWHERE, "account", account),
    ]


def _remade(mark: str, password_hash: str) -> bytes:
    nonce = mark.partition(".")[0].encode()
    return nonce + b"." + hmac.new(password_hash.encode(), nonce, "sha256").hexdigest().encode()
