"""Each entrant's last fixture and next one. A whole room asks at once when its round turns."""

import asyncio
from collections.abc import Collection
from typing import Any

from msgspec import Struct
from sqlalchemy import BigInteger, bindparam, func
from sqlmodel import Session, col, select

from arena.core.context import Arena
from arena.leagues.fixtures.browsing import FixtureSummary, summarise_fixtures
from arena.matches.browsing import MatchSummary, summarise_matches
from arena.store.plain import rows_of, run
from arena.store.tables import FixtureRow, FixtureSideRow, MatchRow
from arena.store.tables.leagues import IN_DRAW

_NOW: Any = bindparam("now", type_=BigInteger)
_IS_PAST = col(FixtureRow.done) & ~col(FixtureRow.held) & (col(FixtureRow.opens_at) <= _NOW)
_NUMBERS = (
    select(
        FixtureSideRow.entrant_id,
        func.min(FixtureRow.number).filter(~col(FixtureRow.done)),
        func.max(FixtureRow.number).filter(_IS_PAST),
    )
    .join_from(FixtureSideRow, FixtureRow)
    .where(col(FixtureSideRow.entrant_id).in_(bindparam("keys")), IN_DRAW)
    .group_by(col(FixtureSideRow.entrant_id))
)
_FIXTURES = select(FixtureRow).where(
    FixtureRow.league_id == bindparam("key"), col(FixtureRow.number).in_(bindparam("numbers"))
)
_LAST_MATCHES = (
    MatchRow.__table__.select()
    .join(FixtureRow.__table__)
    .where(col(FixtureRow.id).in_(bindparam("keys")))
    .where(col(MatchRow.fixture_match) == FixtureRow.started - 1)
    .where(col(MatchRow.fixture_match) >= FixtureRow.counts_from)
)


class OwnFixtures(Struct, frozen=True):
    coming: FixtureSummary | None = None
    last_fixture: FixtureSummary | None = None
    last_match: MatchSummary | None = None


class OwnFixturesReader:
    """One league's. Those who ask during a reading share the next."""

    def __init__(self, arena: Arena, league_key: int) -> None:
        self._arena = arena
        self._league_key = league_key
        self._reading = asyncio.Lock()
        self._next: dict[int, OwnFixtures | None] = {}

    async def read(self, entrant_key: int) -> OwnFixtures:
        asked = self._next
        asked[entrant_key] = None
        async with self._reading:
            if asked is self._next:
                self._next = {}
            if (own := asked[entrant_key]) is None:
                found = await self._arena.database.read(lambda s: self._read(s, list(asked)))
                asked.update(found)
                own = found[entrant_key]
            return own

    def _read(self, session: Session, entrant_keys: Collection[int]) -> dict[int, OwnFixtures]:
        now = self._arena.clock.now_ms()
        numbers = run(session, _NUMBERS, keys=entrant_keys, now=now).all()
        wanted = list({number for _, *both in numbers for number in both} - {None})
        rows = session.exec(_FIXTURES, params={"key": self._league_key, "numbers": wanted}).all()
        fixtures = {each.number: each for each in summarise_fixtures(session, rows, now)}
        past = {row.id: row.number for row in rows if row.done}
        dealt = rows_of(session, MatchRow, _LAST_MATCHES, keys=list(past))
        summaries = zip(dealt, summarise_matches(self._arena, session, dealt), strict=True)
        matches = {past[row.fixture_id or 0]: summary for row, summary in summaries}
        return dict.fromkeys(entrant_keys, OwnFixtures()) | {
            key: OwnFixtures(fixtures.get(coming), fixtures.get(last), matches.get(last))
            for key, coming, last in numbers
        }
