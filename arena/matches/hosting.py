"""Matches that the server itself runs: who sits in each seat, and being their runner."""

import asyncio
import contextlib
from collections.abc import Sequence
from typing import Any

from sqlalchemy import bindparam
from sqlmodel import Session, col, select

from arena.core import house
from arena.core.changes import match_topic
from arena.core.context import Arena
from arena.errors import ArenaError
from arena.matches.running import play_stored
from arena.referee.match import Match, Player, new_luck
from arena.referee.ports import Bot, BotSeat, PersonSeat, Seat
from arena.seats.paced import PacedBot
from arena.store.matches import Sitter, StoredMatch, add_match, claim_match
from arena.store.players import KnownPlayer, as_player
from arena.store.tables import BotRow, MatchRow, SeatRow

# Longer than its longest thought, or the time that it took would tell of its cards.
_THINKERS_PACE = 2
_SUBMITTED_BOTS = (
    select(SeatRow.player_id)
    .join(BotRow, col(BotRow.player_id) == SeatRow.player_id)
    .where(SeatRow.match_id == bindparam("key"), col(SeatRow.score).is_(None))
)


def seated(session: Session, rows: Sequence[KnownPlayer]) -> tuple[list[Player], list[Sitter]]:
    """For a match about to be dealt to these players, each bot at the version it last reported."""
    players = [as_player(row, _version_of(session, row) or None, new_luck()) for row in rows]
    return players, [Sitter(row.id, kind=row.kind) for row in rows]


def _version_of(session: Session, player: KnownPlayer) -> str | None:
    if player.kind == "bot":
        return session.get_one(BotRow, player.id).version
    description = house.descriptions().get(player.name) if player.kind == "house" else None
    return None if description is None else description.version


def add_hosted_match(
    arena: Arena, session: Session, match: Match, sitters: Sequence[Sitter], **columns: Any
) -> StoredMatch:
    """Store a match and its job together. `columns` are any others of `MatchRow`."""
    columns.setdefault("bot_turn_ms", round(arena.settings.bot_turn_seconds * 1000))
    stored = add_match(session, match, sitters, now=arena.clock.now_ms(), queued=True, **columns)
    has_people = stored.table_key is not None
    # Any other bot must be woken before a claim starts the clock.
    can_begin = has_people and all(sitter.kind in ("person", "house") for sitter in sitters)
    arena.queue.enqueue(session, stored.key, urgent=has_people, dealt=stored if can_begin else None)
    return stored


async def queued_matches(arena: Arena) -> Sequence[int]:
    queued = select(MatchRow.id).where(col(MatchRow.finished_at).is_(None), MatchRow.queued)
    return await arena.database.read(lambda session: sorted(session.exec(queued)))


async def run_hosted_match(arena: Arena, match_key: int, dealt: StoredMatch | None = None) -> None:
    """Be the match's runner until it ends, is parked, or goes to another runner."""
    if (stored := dealt or await _claimed(arena, match_key)) is not None:
        seats = [await _seat(arena, stored, seat) for seat in range(len(stored.sitters))]
        await play_stored(arena, stored, seats)


async def _claimed(arena: Arena, match_key: int) -> StoredMatch | None:
    # Before the claim, which starts people's clocks: after an outage, bots need time to come back.
    keys = {key for (key,) in await arena.database.glance(_SUBMITTED_BOTS, key=match_key)}
    await asyncio.gather(*(woken(arena.bot_lines.bot(key)) for key in keys))
    stored = await arena.database.write(
        lambda s: claim_match(s, match_key, arena.clock.now_ms()), about=()
    )
    if stored is not None:
        # Browsers that came back before the runner did must be shown the fresh clock.
        arena.changes.publish(match_topic(match_key))
    return stored


async def woken(bot: Bot) -> Bot:
    """One that stays away still plays, and its faults are recorded."""
    with contextlib.suppress(ArenaError):
        await bot.wake()
    return bot


async def _seat(arena: Arena, stored: StoredMatch, seat: int) -> Seat:
    sitter = stored.sitters[seat]
    if sitter.kind == "bot":
        return _bot_seat(arena, stored, arena.bot_lines.bot(sitter.player_key))
    if sitter.kind == "league":
        return _bot_seat(arena, stored, await arena.hooks.entrants_bot(stored, seat))
    if sitter.kind == "house":
        return await _house_seat(arena, stored, stored.match.players[seat].name)
    turn_seconds = None if stored.person_turn_ms is None else stored.person_turn_ms / 1000
    stand_in = await _house_seat(arena, stored, stored.stand_in) if stored.stand_in else None
    return PersonSeat(turn_seconds, stand_in)


async def _house_seat(arena: Arena, stored: StoredMatch, level: str) -> BotSeat:
    # A plugin may have been removed since the deal, and the match must still be playable.
    if level not in house.levels():
        level = house.default_level(stored.match.variant)
    bot = await woken(await arena.house.bot(level))
    return _bot_seat(arena, stored, bot, _THINKERS_PACE if house.thinks(level) else 1)


def _bot_seat(arena: Arena, stored: StoredMatch, bot: Bot, paces: int = 1) -> BotSeat:
    if any(sitter.kind == "person" for sitter in stored.sitters):
        bot = PacedBot(bot, arena.clock, paces * arena.settings.house_pace_seconds)
    return BotSeat(bot, stored.bot_turn_ms / 1000)
