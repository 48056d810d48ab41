"""Measuring the luck of stored matches that have none, or an earlier edition's.

It is here because leagues' totals must change with it. Until then a match counts with the luck
that it has, if any, which leaves every adjusted rate unbiased.
"""

import asyncio
import time
from functools import partial

from sqlalchemy import bindparam
from sqlmodel import Session, col, select

from arena.core.context import Arena
from arena.core.tasks import surviving
from arena.leagues.queries import terms_of
from arena.leagues.standings import recount_luck
from arena.store.luck import UNMEASURED, luck_by_seat, replace_luck
from arena.store.matches import Unplayable, load_match
from arena.store.plain import run
from arena.store.tables import LeagueRow, MatchRow

_AT_ONCE = 32
_REST = 3
"""A server rests so many times as long as it worked, since replaying slows its tables."""
_LOOK_AGAIN_SECONDS = 600
_WAITING = select(MatchRow.id).where(MatchRow.league_id == bindparam("key"), UNMEASURED).limit(1)


def is_luck_pending(session: Session, league: LeagueRow) -> bool:
    """A league that luck ranks keeps the edition that it was played with, and so its places."""
    if terms_of(league).rank_by == "adjusted":
        return False
    return run(session, _WAITING, key=league.id).first() is not None


async def keep_measuring_luck(arena: Arena) -> None:
    """Until it is cancelled: the latest leagues first, and last the matches of none."""
    while True:
        with surviving("could not measure the luck of stored matches, and will try again"):
            for key in [*await arena.database.read(_pending_leagues), None]:
                await measure_luck(arena, key, rest=_REST)
        await asyncio.sleep(_LOOK_AGAIN_SECONDS)


async def measure_luck(arena: Arena, league_key: int | None, *, rest: float = 0) -> None:
    """Of all a league's matches. It is safe to stop at any time, and to run in two processes."""
    while True:
        began = time.monotonic()
        if not (found := await arena.database.read(partial(_measure, league_key=league_key))):
            return
        await arena.database.write(partial(_keep, found=found))
        await asyncio.sleep(rest * (time.monotonic() - began))


def _pending_leagues(session: Session) -> list[int]:
    waiting = select(MatchRow.id).where(MatchRow.league_id == LeagueRow.id, UNMEASURED)
    leagues = select(LeagueRow).where(waiting.exists()).order_by(col(LeagueRow.id).desc())
    return [row.id for row in session.exec(leagues).all() if is_luck_pending(session, row)]


def _measure(session: Session, league_key: int | None) -> dict[int, list[int]]:
    if league_key and not is_luck_pending(session, session.get_one(LeagueRow, league_key)):
        return {}
    rows = select(MatchRow).where(MatchRow.league_id == league_key, UNMEASURED).limit(_AT_ONCE)
    return {row.id: _luck_of(session, row) for row in session.exec(rows).all()}


def _luck_of(session: Session, row: MatchRow) -> list[int]:
    """Empty for a damaged match, which is for `arena audit` to report."""
    try:
        match = load_match(session, row).match
    except Unplayable:
        return []
    return [] if match.outcome is None else luck_by_seat(match)


def _keep(session: Session, found: dict[int, list[int]]) -> None:
    # Another process may have got to some of them first.
    still = session.exec(select(MatchRow.id).where(col(MatchRow.id).in_(found), UNMEASURED))
    by_match = {key: found[key] for key in still}
    recount_luck(session, by_match)
    replace_luck(session, by_match)
