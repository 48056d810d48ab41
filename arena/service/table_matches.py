"""Dealing a table's next match, and running it."""

from sqlmodel import Session

from arena.games import get_variant
from arena.referee.dealing import new_seed
from arena.referee.match import Match, new_id, new_luck
from arena.referee.ports import BotSeat, PersonSeat, Seat
from arena.seats.paced import PacedBot
from arena.service import house
from arena.service.context import Arena
from arena.service.running import play_stored
from arena.store import card_tables
from arena.store.matches import Sitter, StoredMatch, add_match, claim_match
from arena.store.players import as_player, house_player
from arena.store.tables import PlayerRow, TableRow

HOUSE_TURN_MS = 5000


def deal_match(session: Session, table: TableRow, now: int) -> int:
    """Start a match with those who are seated, and the computer elsewhere. Returns its key."""
    variant = get_variant(table.variant)
    seated: dict[int, PlayerRow] = {}
    for chair, player in card_tables.chairs_of(session, table.id):
        chair.wants_rematch = False
        seated[chair.seat] = player
    rows = [seated.get(s) or house_player(session, table.level) for s in range(variant.players)]
    players = [as_player(row, _version_of(row), new_luck()) for row in rows]
    table.gathering, table.active_at = False, now
    return add_match(
        session,
        Match(new_id(), variant, new_seed(), players),
        [Sitter(row.id, kind=row.kind) for row in rows],
        now=now,
        bot_turn_ms=HOUSE_TURN_MS,
        table_id=table.id,
        person_turn_ms=table.turn_ms,
        stand_in=table.level if table.kind == "room" and variant.game == "tute" else None,
        listed=table.listed,
    ).key


def _version_of(player: PlayerRow) -> str | None:
    description = house.descriptions().get(player.name) if player.kind == "house" else None
    return None if description is None else description.version


async def run_table_match(arena: Arena, match_key: int) -> None:
    """Be the match's runner until it ends, is parked, or goes to another runner."""
    stored = await arena.database.write(lambda s: claim_match(s, match_key, arena.clock.now_ms()))
    if stored is not None:
        seats = [await _seat(arena, stored, seat) for seat in range(len(stored.sitters))]
        await play_stored(arena, stored, seats)


async def _seat(arena: Arena, stored: StoredMatch, seat: int) -> Seat:
    if stored.sitters[seat].kind == "house":
        return await _house_seat(arena, stored, stored.match.players[seat].name)
    turn_seconds = None if stored.person_turn_ms is None else stored.person_turn_ms / 1000
    stand_in = await _house_seat(arena, stored, stored.stand_in) if stored.stand_in else None
    return PersonSeat(turn_seconds, stand_in)


async def _house_seat(arena: Arena, stored: StoredMatch, level: str) -> BotSeat:
    # A plugin may have been removed since the deal, and the match must still be playable.
    if level not in house.levels():
        level = house.default_level(stored.match.variant)
    bot = await arena.house.bot(level)
    await bot.wake()
    paced = PacedBot(bot, arena.clock, arena.settings.house_pace_seconds)
    return BotSeat(paced, stored.bot_turn_ms / 1000)
