"""Whether an entrant was unlucky in its league."""

from sqlmodel import Session, col, select

from arena.core.context import Arena
from arena.core.person import Person
from arena.leagues.access import entrant_row, league_row, withholds_replays
from arena.matches.fortune import Fortune, fortune_in
from arena.store.tables import FixtureRow, FixtureSideRow, MatchRow, SeatRow


async def fortune_of_entrant(
    arena: Arena, slug: str, viewer: Person | None, entrant_id: str
) -> Fortune | None:
    """Of the matches that count as played. None while their records are withheld."""

    def read(session: Session) -> Fortune | None:
        league = league_row(session, slug, viewer)
        if withholds_replays(league, viewer):
            return None
        key = entrant_row(session, league, entrant_id).id
        fixtures = (
            select(FixtureSideRow.fixture_id)
            .join(FixtureRow)
            .where(FixtureSideRow.entrant_id == key)
            .where(col(FixtureRow.bracket).is_distinct_from("extra"))
        )
        counts_from = select(FixtureRow.counts_from).where(FixtureRow.id == MatchRow.fixture_id)
        seats = [
            col(MatchRow.fixture_id).in_(fixtures),
            col(MatchRow.fixture_match) >= counts_from.scalar_subquery(),
            col(SeatRow.entrant_id) == key,
        ]
        return fortune_in(arena, session, seats)

    return await arena.database.read(read)
