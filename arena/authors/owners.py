"""What becomes of bots when their owner is suspended, restored or deleted, or takes their data."""

import msgspec
from sqlalchemy import delete, tuple_, update
from sqlmodel import Session, col, select

from arena.authors.queries import bots_of
from arena.authors.submission import announce, retire, want_check
from arena.authors.views import variants_of
from arena.core.context import Arena
from arena.core.person import Person
from arena.referee.match import new_id
from arena.store.tables import BotFaultRow, BotResultRow, BotRow, EntryRow, PlayerRow, SeatRow
from arena.times import moment, moment_if_any

DELETED_BOT_NAME = "Bot anónimo"
ERASED_KEY = "DELETED"
"""Begins the `name_key` of an erased bot. Keys are in lower case, so no name leads there."""

_EXPORTED = (
    *("address", "version", "down_cause"),
    *("paused", "open_to_challenges", "max_at_once", "max_per_day"),
)


async def cut_off_bots(arena: Arena, owner: Person) -> None:
    """End the streams and connections that the store no longer allows."""
    for bot in await arena.database.read(lambda session: bots_of(session, owner.key)):
        announce(arena, bot.player_id)


async def restore_bots(arena: Arena, owner: Person) -> None:
    """A bot that was cut off in a match or a check seems unwell, so it is looked at again."""

    def write(session: Session) -> None:
        for bot in bots_of(session, owner.key):
            is_unwell = not bot.passed or bot.down_since is not None
            if is_unwell and bot.address is not None and bot.retired_at is None:
                want_check(bot, arena.clock.now_ms())

    await arena.database.write(write)
    await cut_off_bots(arena, owner)


async def withdraw_bots(arena: Arena, owner: Person) -> None:
    def write(session: Session) -> None:
        for bot in bots_of(session, owner.key):
            _disown(bot, arena.clock.now_ms())

    await arena.database.write(write)
    await cut_off_bots(arena, owner)


def erase_bots(session: Session, owner_key: int) -> None:
    """Their matches stay, under a name that all such bots share. Their own names are free again."""
    for bot in bots_of(session, owner_key):
        # Again, for one that was submitted after the others were withdrawn.
        _disown(bot, bot.created_at)
        player = session.get_one(PlayerRow, bot.player_id)
        old_id, player.public_id, player.name = player.public_id, new_id(), DELETED_BOT_NAME
        bot.name_key = f"{ERASED_KEY} {bot.player_id}"
        as_opponent = update(BotResultRow).where(col(BotResultRow.opponent) == old_id)
        session.exec(as_opponent.values(opponent=player.public_id))
        session.exec(delete(BotFaultRow).where(col(BotFaultRow.bot_id) == bot.player_id))
        seats = select(SeatRow.match_id, SeatRow.seat).where(SeatRow.player_id == bot.player_id)
        noted = update(EntryRow).where(
            tuple_(col(EntryRow.match_id), col(EntryRow.seat)).in_(seats),
            col(EntryRow.note).is_not(None),
        )
        session.exec(noted.values(note=None))


def exported_bots(session: Session, owner: Person) -> object:
    return [
        {
            "id": (player := session.get_one(PlayerRow, bot.player_id)).public_id,
            "name": player.name,
            **{field: getattr(bot, field) for field in _EXPORTED},
            "variants": variants_of(bot),
            "report": None if bot.report is None else msgspec.json.decode(bot.report),
            "created_at": moment(bot.created_at),
            "retired_at": moment_if_any(bot.retired_at),
        }
        for bot in bots_of(session, owner.key)
    ]


def _disown(bot: BotRow, now: int) -> None:
    retire(bot, now)
    bot.secret = ""
    bot.address = bot.token_hash = bot.relay = bot.relay_stream = None
    bot.report = bot.down_since = bot.down_cause = None
