"""What a submitted bot may be called, and what becomes of a name that it gives up."""

import re
from collections.abc import Iterable

from sqlalchemy import ColumnElement, delete, func
from sqlalchemy.orm import Mapped
from sqlmodel import Session, col, select

from arena.accounts.lookalikes import likeness, look_alike
from arena.accounts.names import accounts_like, in_batches, is_reserved
from arena.competition.names import name_key
from arena.core.errors import Invalid, Refused
from arena.errors import Phrase
from arena.store.tables import BotRow, FormerNameRow, PlayerRow
from arena.times import DAY_MS

FORMER_NAME_HELD_MS = 90 * DAY_MS
MAX_HELD_NAMES = 10

# A bot's name is part of addresses and of command lines.
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{1,31}")
_IN_ADDRESSES = ("new", "mine", "guide", "house", "kit")
# All that `likeness` does to such a name, once it is in lower case.
_ROUGHLY = (("-", ""), ("_", ""), ("i", "l"), ("1", "l"), ("0", "o"), ("rn", "m"))


def checked_bot_name(name: str) -> str:
    if not _NAME.fullmatch(name := name.strip()):
        raise Invalid("a bot's name is 2 to 32 letters without accents, digits, - or _")
    return name


def claim_name(session: Session, name: str, owner_key: int, bot_key: int | None, now: int) -> None:
    """Refuse a name that could be taken for another's. The bot's and its owner's are its own."""
    former = select(FormerNameRow).where(
        _roughly(col(FormerNameRow.name_key)) == likeness(name), FormerNameRow.held_until > now
    )
    bots = {row.bot_id for row in session.exec(former) if look_alike(name, row.name_key)}
    holders = bots | bots_like(session, name) | accounts_like(session, name)
    if name_key(name) in _IN_ADDRESSES or is_reserved(name) or holders - {owner_key, bot_key}:
        raise Refused(Phrase("the name %(name)s is taken", name=name))
    session.exec(delete(FormerNameRow).where(col(FormerNameRow.name_key) == name_key(name)))


def rename_bot(session: Session, bot: BotRow, name: str, now: int) -> None:
    claim_name(session, name, bot.owner_id, bot.player_id, now)
    if name_key(name) != bot.name_key:
        held = select(func.count()).where(
            FormerNameRow.bot_id == bot.player_id, FormerNameRow.held_until > now
        )
        if session.exec(held).one() >= MAX_HELD_NAMES:
            raise Refused("this bot has been renamed too often: take one of its earlier names")
        until = now + FORMER_NAME_HELD_MS
        session.add(FormerNameRow(name_key=bot.name_key, bot_id=bot.player_id, held_until=until))
    bot.name_key, session.get_one(PlayerRow, bot.player_id).name = name_key(name), name


def bots_like(session: Session, name: str) -> set[int]:
    """The keys of the bots that something with this name could be taken for."""
    return {player.id for player, _ in bots_near(session, [name]) if look_alike(name, player.name)}


def bots_near(session: Session, names: Iterable[str]) -> list[tuple[PlayerRow, BotRow]]:
    """All whose names could look like any of these, and some more."""
    bots = select(PlayerRow, BotRow).join(BotRow, col(BotRow.player_id) == PlayerRow.id)
    rough = _roughly(col(BotRow.name_key))
    batches = in_batches(map(likeness, names))
    return [(p, bot) for keys in batches for p, bot in session.exec(bots.where(rough.in_(keys)))]


def forget_former_names(session: Session, owner_key: int) -> None:
    bots = select(BotRow.player_id).where(BotRow.owner_id == owner_key)
    session.exec(delete(FormerNameRow).where(col(FormerNameRow.bot_id).in_(bots)))


def _roughly(key: Mapped[str]) -> ColumnElement[str]:
    rough = func.lower(key)
    for old, new in _ROUGHLY:
        rough = func.replace(rough, old, new)
    return rough
