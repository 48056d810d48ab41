"""A bot's leagues as others see them, and warning its owner before it loses matches there."""

from datetime import timedelta
from functools import cache, partial

from msgspec import Struct
from sqlalchemy import bindparam
from sqlmodel import Session, col

from arena.authors.queries import IS_COMPETING, league_places, name_of
from arena.authors.views import (
    BotLeague,
    BotStatus,
    bot_row,
    league_view,
    leagues_of,
    obstacle_to,
    status_of,
)
from arena.core.context import Arena
from arena.core.person import Person
from arena.store.tables import BotRow, LeagueRow
from arena.times import moment

# A bot that dials in is often left off between rounds.
_OFFLINE_WARNING = timedelta(days=1)
_PLACES = league_places(BotRow.owner_id == bindparam("owner"), IS_COMPETING).order_by(
    col(BotRow.player_id), col(LeagueRow.id)
)


class AtRisk(Struct, frozen=True):
    bot: str
    leagues: list[BotLeague]


async def public_leagues(arena: Arena, name: str) -> list[BotLeague]:
    return await arena.database.read(
        lambda session: leagues_of(session, bot_row(session, name).player_id, only_public=True)
    )


async def my_bots_at_risk(arena: Arena, person: Person) -> list[AtRisk]:
    """Those that cannot play league matches that they owe. Cheap enough to ask for every page."""
    soon = moment(arena.clock.now_ms()) + _OFFLINE_WARNING

    def is_pressing(league: BotLeague) -> bool:
        if league.obstacle == "offline":
            return league.next_at is not None and league.next_at <= soon
        return league.obstacle is not None

    def read(session: Session) -> list[AtRisk]:
        found: dict[str, list[BotLeague]] = {}
        name, statuses = cache(partial(name_of, session)), dict[int, BotStatus]()
        for bot, league, entrant, lock in session.exec(_PLACES, params={"owner": person.key}).all():
            status = statuses[bot.player_id] = statuses.get(bot.player_id) or status_of(
                session, bot
            )
            if obstacle_to(status, bot, league, lock) and is_pressing(
                view := league_view(session, status, bot, league, entrant, lock)
            ):
                found.setdefault(name(bot.player_id), []).append(view)
        return [AtRisk(*each) for each in found.items()]

    return await arena.database.read(read)
