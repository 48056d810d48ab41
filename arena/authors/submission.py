"""Submitting a bot, and what its owner can change afterwards."""

import secrets
from collections.abc import Callable

from limits import parse
from msgspec import UNSET, Struct, UnsetType
from sqlmodel import Session

from arena.accounts.queries import digest_of
from arena.authors.names import checked_bot_name, claim_name, rename_bot
from arena.authors.queries import bots_of, name_of
from arena.authors.views import OwnBot, own_bot_row, own_view
from arena.competition.names import name_key
from arena.core.changes import BOT_CHECKS_TOPIC, bot_line_topic, bot_topic
from arena.core.context import Arena
from arena.core.errors import Invalid, Refused, Unauthorized
from arena.core.person import Person
from arena.errors import ArenaError, Phrase
from arena.referee.match import new_id
from arena.seats.addresses import parse_address
from arena.seats.guard import NotAllowed
from arena.store.tables import BotRow, PlayerRow

MAX_BOTS_PER_ACCOUNT = 10
MAX_AT_ONCE = 50
MAX_PER_DAY = 10_000
DEFAULT_AT_ONCE = 10
DEFAULT_PER_DAY = 1000

CHECKS_PER_ACCOUNT = parse("10/minute")
NEW_BOTS_PER_ACCOUNT = parse("30/day")


class IssuedBot(Struct, frozen=True):
    """Its secret, or its token if it dials in, is shown this once."""

    bot: OwnBot
    secret: str | None
    token: str | None


class BotChanges(Struct, frozen=True, forbid_unknown_fields=True):
    """What is left out stays as it is."""

    name: str | UnsetType = UNSET
    address: str | UnsetType | None = UNSET
    """None to dial in."""
    paused: bool | UnsetType = UNSET
    open_to_challenges: bool | UnsetType = UNSET
    max_at_once: int | UnsetType = UNSET
    max_per_day: int | UnsetType = UNSET


async def submit_bot(arena: Arena, person: Person, name: str, address: str | None) -> IssuedBot:
    """With an address the check begins at once; without one, when the bot first dials in."""
    if person.is_guest:
        raise Unauthorized("bots need an account")
    name = checked_bot_name(name)
    address = await _checked_address(arena, person, address)
    now = arena.clock.now_ms()

    def write(session: Session) -> tuple[int, IssuedBot]:
        if sum(b.retired_at is None for b in bots_of(session, person.key)) >= MAX_BOTS_PER_ACCOUNT:
            limit = MAX_BOTS_PER_ACCOUNT
            raise Refused(Phrase("an account can have %(limit)s bots: retire one", limit=limit))
        claim_name(session, name, person.key, None, now)
        player = PlayerRow(public_id=new_id(), kind="bot", name=name)
        session.add(player)
        session.flush()
        row = BotRow(
            player_id=player.id,
            owner_id=person.key,
            name_key=name_key(name),
            secret="",
            max_at_once=DEFAULT_AT_ONCE,
            max_per_day=DEFAULT_PER_DAY,
            created_at=now,
        )
        _move(row, address, now)
        session.add(row)
        return player.id, _issue(session, row, now)

    arena.rates.check(NEW_BOTS_PER_ACCOUNT, "new bot", person.key)
    key, issued = await arena.database.write(write)
    arena.rates.spend(NEW_BOTS_PER_ACCOUNT, "new bot", person.key)
    announce(arena, key)
    return issued


async def change_bot(arena: Arena, person: Person, name: str, changes: BotChanges) -> IssuedBot:
    """A new address is checked. Going between an address and dialling in issues a credential."""
    new_name = UNSET if changes.name is UNSET else checked_bot_name(changes.name)
    address = await arena.database.read(lambda s: own_bot_row(s, person, name).address)
    if changes.address is not UNSET and changes.address != address:
        address = await _checked_address(arena, person, changes.address)
    _check_cap(changes.max_at_once, MAX_AT_ONCE)
    _check_cap(changes.max_per_day, MAX_PER_DAY)

    def change(session: Session, row: BotRow, now: int) -> IssuedBot | None:
        if new_name is not UNSET and new_name != name_of(session, row.player_id):
            rename_bot(session, row, new_name, now)
            arena.hooks.after_rename(session, row.player_id)
        for field in ("paused", "open_to_challenges", "max_at_once", "max_per_day"):
            if (value := getattr(changes, field)) is not UNSET:
                setattr(row, field, value)
        if changes.address is UNSET or address == row.address:
            return None
        changes_kind = (address is None) != (row.address is None)
        _move(row, address, now)
        return _issue(session, row, now) if changes_kind else None

    return await _change(arena, person, name, change)


async def rotate_credential(arena: Arena, person: Person, name: str) -> IssuedBot:
    """The old secret or token stops working at once."""
    return await _change(arena, person, name, _issue)


async def ask_for_check(arena: Arena, person: Person, name: str) -> OwnBot:
    arena.rates.spend(CHECKS_PER_ACCOUNT, "bot check", person.key)

    def change(session: Session, row: BotRow, now: int) -> None:
        if row.address is None and row.relay is None:
            raise Refused("the bot is not dialled in: it is checked as soon as it is")
        want_check(row, now)

    return (await _change(arena, person, name, change)).bot


async def retire_bot(arena: Arena, person: Person, name: str) -> OwnBot:
    """For good. Its matches and its name stay, and those in play are played out."""

    def change(session: Session, row: BotRow, now: int) -> None:
        retire(row, now)

    return (await _change(arena, person, name, change)).bot


def retire(row: BotRow, now: int) -> None:
    row.retired_at = row.retired_at or now
    row.open_to_challenges = row.check_asked = False
    row.check_due_at = None


def want_check(row: BotRow, now: int) -> None:
    if not row.check_asked:
        row.check_asked, row.check_due_at = True, now


def hash_token(token: str) -> str:
    return digest_of(token).hex()


async def _change(
    arena: Arena,
    person: Person,
    name: str,
    change: Callable[[Session, BotRow, int], IssuedBot | None],
) -> IssuedBot:
    def write(session: Session) -> tuple[int, IssuedBot]:
        row, now = own_bot_row(session, person, name), arena.clock.now_ms()
        if row.retired_at is not None:
            raise Refused("this bot has been retired")
        issued = change(session, row, now)
        return row.player_id, issued or IssuedBot(own_view(session, row, now), None, None)

    key, issued = await arena.database.write(write)
    announce(arena, key)
    return issued


def announce(arena: Arena, key: int) -> None:
    """Have the bot's connection, its stream and the checks take note of a change."""
    arena.changes.publish(bot_line_topic(key))
    arena.changes.publish(bot_topic(key))
    arena.changes.publish(BOT_CHECKS_TOPIC)


def _issue(session: Session, row: BotRow, now: int) -> IssuedBot:
    row.secret = f"nas_{secrets.token_urlsafe(32)}"
    row.token_hash = row.relay = row.relay_stream = row.checks_secret = None
    if row.address is not None:
        return IssuedBot(own_view(session, row, now), row.secret, None)
    token = f"nab_{secrets.token_urlsafe(32)}"
    row.token_hash = hash_token(token)
    return IssuedBot(own_view(session, row, now), None, token)


def _move(row: BotRow, address: str | None, now: int) -> None:
    """Whatever answers at the new place is a stranger until it has been checked."""
    row.address, row.address_proved, row.passed = address, False, False
    row.report = row.checked_at = row.down_since = row.down_cause = None
    row.check_asked = address is not None
    row.check_due_at = now if row.check_asked else None


def _check_cap(value: int | UnsetType, limit: int) -> None:
    if value is not UNSET and not 1 <= value <= limit:
        raise Invalid(Phrase("that cap must be from 1 to %(limit)s matches", limit=limit))


async def _checked_address(arena: Arena, person: Person, text: str | None) -> str | None:
    if text is None or not text.strip():
        if arena.settings.bot_port is None:
            raise Invalid("this arena has no port for bots to dial in to, so give an address")
        return None
    arena.rates.spend(CHECKS_PER_ACCOUNT, "bot check", person.key)
    try:
        address = parse_address(text)
        await arena.bot_lines.guard.resolve(address)
    except NotAllowed:
        raise Invalid(
            "that is not a public address: a bot on your own computer can dial in instead"
        ) from None
    except ArenaError as error:
        raise Invalid(*error.args) from None
    return str(address)
