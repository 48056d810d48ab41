"""Limits on guessing secrets. Unlike rates they are stored, so all processes count together."""

import contextlib
import math
from collections.abc import AsyncIterator

from limits import RateLimitItem
from msgspec import Struct
from sqlalchemy import delete
from sqlmodel import Session, col, select

from arena.accounts.queries import digest_of
from arena.core.context import Arena
from arena.core.rates import too_often
from arena.store.tables import GuessRow


class Tally(Struct, frozen=True):
    """The wrong guesses at `what` by `who`."""

    limit: RateLimitItem
    what: str
    who: object

    @property
    def key(self) -> bytes:
        return digest_of(repr((self.what, self.who)))


async def require_guesses_left(arena: Arena, *tallies: Tally) -> None:
    await arena.database.read(lambda s: _require_left(s, tallies, arena.clock.now_ms()))


async def count_guess(arena: Arena, *tallies: Tally) -> list[int]:
    """In all the tallies or, with `TooMany`, in none. Returns the keys of the rows."""

    def write(session: Session) -> list[int]:
        now = arena.clock.now_ms()
        _require_left(session, tallies, now)
        session.exec(delete(GuessRow).where(col(GuessRow.expires_at) <= now))
        rows = [
            GuessRow(tally=tally.key, expires_at=now + 1000 * tally.limit.get_expiry())
            for tally in tallies
        ]
        session.add_all(rows)
        session.flush()
        return [row.id for row in rows]

    return await arena.database.write(write)


@contextlib.asynccontextmanager
async def guessing(arena: Arena, *tallies: Tally) -> AsyncIterator[None]:
    """The block raises if the guess is wrong. It counts meanwhile, or a burst would get through."""
    # A read first, so that a flood of refused guesses does not hold up those who write.
    await require_guesses_left(arena, *tallies)
    keys = await count_guess(arena, *tallies)
    yield
    was_right = delete(GuessRow).where(col(GuessRow.id).in_(keys))
    await arena.database.write(lambda session: session.exec(was_right))


def _require_left(session: Session, tallies: tuple[Tally, ...], now: int) -> None:
    waits: list[int] = []
    for tally in tallies:
        latest_first = (
            select(GuessRow.expires_at)
            .where(GuessRow.tally == tally.key, GuessRow.expires_at > now)
            .order_by(col(GuessRow.expires_at).desc())
        )
        waits += session.exec(latest_first.offset(tally.limit.amount - 1).limit(1))
    if waits:
        raise too_often(math.ceil((max(waits) - now) / 1000))
