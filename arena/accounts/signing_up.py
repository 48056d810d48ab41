"""Becoming a guest, and then an account holder."""

from collections.abc import Sequence

from limits import parse
from sqlalchemy import insert
from sqlmodel import Session, col, select

from arena.accounts.lookalikes import likeness
from arena.accounts.names import checked_name, generated_name, give_name, names_for_guests
from arena.accounts.passwords import hash_new_password
from arena.accounts.queries import PersonRows, find_person, revoke
from arena.accounts.sessions import SignedIn, open_session
from arena.competition.names import name_key
from arena.core.context import Arena
from arena.core.errors import Forbidden, Refused, Unauthorized
from arena.core.person import Person, Role, person_of
from arena.referee.match import new_id
from arena.store.tables import PersonRow, PlayerRow, SessionRow, SwitchRow

SIGN_UP_CLOSED = "sign-up-closed"

_GUESTS_PER_ADDRESS = parse("300 per 10 minutes")
_SIGN_UPS_PER_ADDRESS = parse("300 per 10 minutes")
_RENAMES_PER_GUEST = parse("10/minute")


async def new_guest(arena: Arena, address: str, name: str | None = None) -> SignedIn:
    chosen = None if name is None else checked_name(name)
    arena.rates.spend(_GUESTS_PER_ADDRESS, "new guest", address)

    def write(session: Session) -> SignedIn:
        now = arena.clock.now_ms()
        rows = _add_person(session, now)
        give_name(session, *rows, chosen or generated_name(session))
        return open_session(session, *rows, now)

    return await arena.database.write(write)


def add_guest(session: Session, known_as: str, now: int) -> PersonRows:
    """One whom somebody else has listed, and who has no session yet."""
    (player,) = add_guests(session, [known_as], now)
    return player, session.get_one(PersonRow, player.id)


def add_guests(session: Session, known_as: Sequence[str], now: int) -> list[PlayerRow]:
    names = {new_id(): name for name in names_for_guests(session, known_as)}
    if not names:
        return []
    players = [{"public_id": id, "kind": "person", "name": name} for id, name in names.items()]
    session.execute(insert(PlayerRow.__table__), players)
    added = select(PlayerRow).where(col(PlayerRow.public_id).in_(names))
    by_id = {player.public_id: player for player in session.exec(added)}
    persons = [
        {
            "player_id": player.id,
            "name_key": name_key(player.name),
            "likeness": likeness(player.name),
        }
        for player in by_id.values()
    ]
    session.execute(insert(PersonRow.__table__).values(created_at=now, seen_at=now), persons)
    return [by_id[id] for id in names]


async def rename_guest(arena: Arena, guest: Person, name: str) -> Person:
    name = checked_name(name)
    arena.rates.spend(_RENAMES_PER_GUEST, "rename", guest.key)

    def write(session: Session) -> Person:
        player, row = own_rows(session, guest)
        if row.password_hash is not None:
            raise Forbidden("only an admin can change an account's name")
        give_name(session, player, row, name)
        return person_of(player, row)

    return await arena.database.write(write)


async def is_sign_up_open(arena: Arena) -> bool:
    return await arena.database.read(lambda s: s.get(SwitchRow, SIGN_UP_CLOSED) is None)


async def sign_up(
    arena: Arena, guest: Person | None, name: str, password: str, address: str
) -> SignedIn:
    """Make an account. A guest becomes it, with all that they have played."""
    if not await is_sign_up_open(arena):
        raise Forbidden("sign-up is closed on this site")
    name = checked_name(name)
    spend_sign_up(arena, address)
    password_hash = await hash_new_password(password, name)

    def write(session: Session) -> SignedIn:
        now = arena.clock.now_ms()
        rows = add_account(session, guest, name, password_hash, "player", now)
        return open_session(session, *rows, now)

    return await arena.database.write(write)


def spend_sign_up(arena: Arena, address: str) -> None:
    arena.rates.spend(_SIGN_UPS_PER_ADDRESS, "sign-up", address)


async def create_account(arena: Arena, name: str, password: str, role: Role) -> Person:
    """For the operator, whether or not sign-up is open."""
    name = checked_name(name, for_admin=role == "admin")
    password_hash = await hash_new_password(password, name)
    now = arena.clock.now_ms()
    return await arena.database.write(
        lambda session: person_of(*add_account(session, None, name, password_hash, role, now))
    )


def add_account(
    session: Session, guest: Person | None, name: str, password_hash: str, role: Role, now: int
) -> PersonRows:
    player, row = _add_person(session, now) if guest is None else own_rows(session, guest)
    if row.password_hash is not None:
        raise Refused("you already have an account: sign out to make another")
    row.password_hash, row.role, row.on_trial = password_hash, role, False
    give_name(session, player, row, name)
    # Whoever else has had the guest's cookie does not get the account with it.
    revoke(session, player.id, SessionRow)
    return player, row


def own_rows(session: Session, person: Person) -> PersonRows:
    """The asker's rows. They may have been deleted since the request began."""
    rows = find_person(session, person.key)
    if rows is None:
        raise Unauthorized("you are no longer signed in")
    return rows


def _add_person(session: Session, now: int) -> PersonRows:
    player = PlayerRow(public_id=new_id(), kind="person", name="")
    session.add(player)
    session.flush()
    row = PersonRow(player_id=player.id, name_key="", likeness="", created_at=now, seen_at=now)
    session.add(row)
    session.flush()
    return player, row
