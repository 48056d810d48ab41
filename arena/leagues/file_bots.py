"""The bots that a league file names, for a worker that is left one of its matches."""

from functools import lru_cache

import msgspec
from sqlmodel import select

from arena.competition.terms import Terms
from arena.core.context import Arena
from arena.matches.hosting import woken
from arena.referee.ports import Bot
from arena.seats.addresses import Address
from arena.seats.awaited import AwaitedBot
from arena.seats.opening import house_bot_or_address
from arena.store.matches import StoredMatch
from arena.store.tables import LeagueRow


async def entrants_bot(arena: Arena, stored: StoredMatch, seat: int) -> Bot:
    terms = select(LeagueRow.terms).where(LeagueRow.id == stored.league_key)
    source = _entrants_bots(await arena.database.read(lambda s: s.exec(terms).one()))[
        stored.match.players[seat].name
    ]
    if isinstance(source, Address):
        return AwaitedBot(await woken(arena.bot_lines.operators_bot(source)))
    return AwaitedBot(await woken(await arena.house.bot(source)))


@lru_cache(maxsize=16)
def _entrants_bots(terms: str) -> dict[str, str | Address]:
    seats = {e.name: e.bot or "" for e in msgspec.json.decode(terms, type=Terms).entrants}
    return {name: house_bot_or_address(seat) for name, seat in seats.items()}
