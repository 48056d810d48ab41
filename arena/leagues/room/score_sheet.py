"""One table's scores as somebody who may send them sees them, among its round's other tables."""

from msgspec import Struct
from sqlmodel import Session, col, select

from arena.core.context import Arena
from arena.core.person import Person
from arena.games import get_variant
from arena.leagues.access import fixture_row, league_row
from arena.leagues.fixtures.due import has_real_cards
from arena.leagues.queries import terms_of
from arena.leagues.room.scores import Role, role_at
from arena.store.tables import FixtureRow
from arena.store.tables.leagues import IN_DRAW

_TABLES_SHOWN = 60


class OtherTable(Struct, frozen=True):
    table_number: int
    number: int
    """Its fixture's."""
    is_awaited: bool
    """It is played with real cards, and has a score still to come."""


class ScoreSheet(Struct, frozen=True):
    role: Role
    target: int
    tables: list[OtherTable]
    """Those of its round that are nearest to it. Empty for a player."""
    next_awaited: int | None
    """The number of the next such fixture round the room."""


async def get_score_sheet(arena: Arena, person: Person, slug: str, number: int) -> ScoreSheet:
    def read(session: Session) -> ScoreSheet:
        league = league_row(session, slug, person)
        fixture = fixture_row(session, league, number)
        role = role_at(session, league, fixture, person)
        target = get_variant(terms_of(league).in_stage(fixture.stage).variant).target
        if role == "player":
            return ScoreSheet(role, target, [], None)
        in_round = select(FixtureRow).where(
            FixtureRow.league_id == league.id,
            FixtureRow.stage == fixture.stage,
            FixtureRow.round == fixture.round,
            IN_DRAW,
        )
        tables = [
            OtherTable(
                row.table_number or 0, row.number, row.to_deal > 0 and has_real_cards(league, row)
            )
            for row in session.exec(in_round.order_by(col(FixtureRow.table_number)))
        ]
        at = next((index for index, table in enumerate(tables) if table.number == number), 0)
        onwards = (table.number for table in tables[at:] + tables[:at] if table.is_awaited)
        first = max(min(at - _TABLES_SHOWN // 2, len(tables) - _TABLES_SHOWN), 0)
        return ScoreSheet(role, target, tables[first : first + _TABLES_SHOWN], next(onwards, None))

    return await arena.database.read(read)
