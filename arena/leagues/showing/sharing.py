"""One reading of a league for all who ask at about the same time."""

import asyncio
from collections.abc import Callable, Coroutine, Hashable
from functools import lru_cache
from typing import Any, TypeVar

from msgspec import Struct
from sqlalchemy import bindparam, func
from sqlmodel import Session, select

from arena.core.context import Arena
from arena.core.person import Person
from arena.leagues.access import league_row
from arena.store.plain import run
from arena.store.tables import EntrantRow, LeagueRow

T = TypeVar("T")

_SHORTEST_MS = 2000
_MS_PER_ENTRANT = 5
_LEAGUE = LeagueRow.__table__.c
_ENTRANTS = select(func.count()).where(EntrantRow.league_id == bindparam("key"))
_OF_AN_OPEN_LEAGUE = (
    LeagueRow.__table__.select()
    .with_only_columns(
        *(_LEAGUE.id, _LEAGUE.created_at),
        select(func.count()).where(EntrantRow.league_id == _LEAGUE.id).scalar_subquery(),
        *(_LEAGUE.stage, _LEAGUE.matches_total, _LEAGUE.paused_at, _LEAGUE.finished_at),
    )
    .where(_LEAGUE.slug == bindparam("slug"), _LEAGUE.visibility != "members")
)


class Glimpse(Struct, frozen=True):
    """Of a league that a viewer has been found to see. If it changes, nothing older is shared."""

    key: int
    created_at: int
    """SQLite may give a deleted league's key to the next."""
    entrants: int
    stage: int
    matches_drawn: int
    paused_at: int | None
    finished_at: int | None

    @property
    def lasts_ms(self) -> int:
        """In step with what a reading costs, so that no league takes much of a core."""
        return max(_SHORTEST_MS, self.entrants * _MS_PER_ENTRANT)


def glimpse_of(session: Session, league: LeagueRow) -> Glimpse:
    return Glimpse(
        league.id,
        league.created_at,
        run(session, _ENTRANTS, key=league.id).scalar_one(),
        league.stage,
        league.matches_total,
        league.paused_at,
        league.finished_at,
    )


async def glimpse_for(arena: Arena, slug: str, viewer: Person | None) -> Glimpse:
    """Raises `NotFound` as `league_row` does. A league that anybody may see costs one glance."""
    if found := await arena.database.glance(_OF_AN_OPEN_LEAGUE, slug=slug):
        return Glimpse(*found[0])
    return await arena.database.read(lambda s: glimpse_of(s, league_row(s, slug, viewer)))


async def shared(
    arena: Arena, league: Glimpse, what: Hashable, make: Callable[[], Coroutine[Any, Any, T]]
) -> T:
    """What `make` gives must be the same for everybody who asks for `what`."""
    made = _made((arena, league, what, arena.clock.now_ms() // league.lasts_ms))
    if not made:
        made.append(asyncio.create_task(make()))
    # One asker's leaving must not cancel it for the others.
    result: T = await asyncio.shield(made[0])
    return result


@lru_cache(maxsize=16)
def _made(_key: Hashable) -> list[asyncio.Task[Any]]:
    return []
