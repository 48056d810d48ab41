"""Whether an entrant was unlucky in its league."""

from math import sqrt

from msgspec.structs import replace
from sqlalchemy import bindparam
from sqlmodel import Session, col, select

from arena.core.context import Arena
from arena.core.person import Person
from arena.games.chances import CERTAIN
from arena.leagues.access import entrant_row, league_row, withholds_replays
from arena.matches import fortune
from arena.matches.fortune import Fortune, fortune_in
from arena.store.plain import run
from arena.store.tables import FixtureRow, FixtureSideRow, MatchRow, SeatRow

_SIDES = (
    FixtureSideRow.__table__.select()
    .join(FixtureRow.__table__)
    .where(col(FixtureSideRow.entrant_id) == bindparam("key"), col(FixtureSideRow.placed) > 0)
    .where(col(FixtureRow.bracket).is_distinct_from("extra"))
    .order_by(col(FixtureRow.id))
)
_COUNTS_FROM = select(FixtureRow.counts_from).where(FixtureRow.id == MatchRow.fixture_id)
_PLAYER = (
    select(SeatRow.player_id)
    .join(MatchRow)
    .where(MatchRow.fixture_id == bindparam("fixture"), SeatRow.entrant_id == bindparam("key"))
    .limit(1)
)


async def fortune_of_entrant(
    arena: Arena, slug: str, viewer: Person | None, entrant_id: str
) -> Fortune | None:
    """Of the matches that count as played. None while their records are withheld."""

    def read(session: Session) -> Fortune | None:
        league = league_row(session, slug, viewer)
        if withholds_replays(league, viewer):
            return None
        key = entrant_row(session, league, entrant_id).id
        sides = run(session, _SIDES, key=key).all()
        played, fixtures = sum(side.placed for side in sides), [side.fixture_id for side in sides]
        counted = [
            col(MatchRow.fixture_match) >= _COUNTS_FROM.scalar_subquery(),
            col(SeatRow.entrant_id) == key,
        ]
        if played <= fortune.LATEST:
            return fortune_in(arena, session, [*counted, col(MatchRow.fixture_id).in_(fixtures)])
        # The running totals give the sums, and its latest matches how much luck is ordinary.
        # Adding 0 has the store go by the player's index, which is in their order.
        player = run(session, _PLAYER, fixture=fixtures[-1], key=key).scalar()
        own = [col(SeatRow.player_id) == player, (col(MatchRow.fixture_id) + 0).in_(fixtures)]
        if (latest := fortune_in(arena, session, counted + own)) is None:
            return None
        return replace(
            latest,
            played=played,
            won=sum(side.won for side in sides),
            luck=sum(side.deal_luck for side in sides) / CERTAIN,
            usual_luck=latest.usual_luck * sqrt(played / latest.played),
            even_share=latest.even_share * played / latest.played,
            picked_from=latest.played,
        )

    return await arena.database.read(read)
