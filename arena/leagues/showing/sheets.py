"""A league's fixtures and cross-tables, for a spreadsheet."""

from collections.abc import Iterator, Sequence

from sqlmodel import Session, col, select

from arena.core.context import Arena
from arena.core.errors import NotFound
from arena.core.person import Person
from arena.core.sheets import Row, Sheet
from arena.leagues.access import league_row
from arena.leagues.fixtures.browsing import FixtureSummary, summarise_fixtures
from arena.leagues.queries import terms_of
from arena.leagues.showing.crossing import Against, crossing_of
from arena.leagues.showing.overview import stage_among
from arena.leagues.stages.browsing import Bye, StageTable, byes_of, stages_of, tables_of
from arena.leagues.stages.states import state_of
from arena.store.tables import FixtureRow, LeagueRow
from arena.store.tables.leagues import IN_DRAW

_OF_FIXTURE = (
    *("number", "stage", "group", "round", "leg", "bracket", "table_number"),
    *("status", "settled_by", "matches", "to_win", "played", "real_cards"),
)
_OF_SIDE = ("id", "name", "won", "score")
_AT_ONCE = 2000


async def fixtures_sheet(arena: Arena, slug: str, viewer: Person | None) -> Sheet:
    """By stage and round, with a row for each bye after its round's fixtures."""
    now = arena.clock.now_ms()

    def read(session: Session) -> Sheet:
        league = league_row(session, slug, viewer)
        sides = range(1, terms_of(league).sides + 1)
        columns = [*_OF_FIXTURE, "real_card_scores", "bye", "winner"]
        columns += [f"side_{side}_{field}" for side in sides for field in _OF_SIDE]
        rows = [_fixture_row(fixture) for fixture in _all_fixtures(session, league, now)]
        for stage in range(1, league.stage + 1):
            rows += [_bye_row(stage, bye) for bye in byes_of(session, league, stage)]
        rows.sort(key=lambda row: (row["stage"], row["round"]))
        return Sheet(columns, [{column: row.get(column) for column in columns} for row in rows])

    return await arena.database.read(read)


async def cross_table_sheet(
    arena: Arena, slug: str, viewer: Person | None, stage: int | None
) -> Sheet:
    """By default of the latest stage that has tables."""

    def read(session: Session) -> Sheet:
        league = league_row(session, slug, viewer)
        with_tables = [s.number for s in stages_of(session, league) if s.best_of is None]
        number = stage or max((n for n in with_tables if n <= league.stage), default=1)
        tables = tables_in(session, league, number)
        crossing = crossing_of(state_of(session, league, number), tables)
        if crossing.rounds is None:
            prefix, count = "against", max(len(table.rows) for table in tables)
        else:
            prefix, count = "round", crossing.rounds
        crossed = {f"{prefix}_{column}": column for column in range(1, count + 1)}
        rows: list[Row] = [
            {"stage": number, "group": table.group, "line": line}
            | {"rank": row.rank, "id": row.id, "name": row.name}
            | {
                name: _cell(crossing.cells.get((row.id, column)), with_rivals=prefix == "round")
                for name, column in crossed.items()
            }
            for table in tables
            for line, row in enumerate(table.rows, 1)
        ]
        return Sheet(["stage", "group", "line", "rank", "id", "name", *crossed], rows)

    return await arena.database.read(read)


def tables_in(session: Session, league: LeagueRow, stage: int) -> list[StageTable]:
    if stage_among(stages_of(session, league), stage).best_of is not None:
        raise NotFound("a knock-out has no table: its results are among the fixtures")
    if stage > league.stage:
        raise NotFound("this stage has not begun")
    return tables_of(session, league, stage).tables


def _all_fixtures(session: Session, league: LeagueRow, now: int) -> Iterator[FixtureSummary]:
    query = select(FixtureRow).where(FixtureRow.league_id == league.id, IN_DRAW)
    query, last = query.order_by(col(FixtureRow.number)).limit(_AT_ONCE), 0
    while rows := session.exec(query.where(FixtureRow.number > last)).all():
        yield from summarise_fixtures(session, rows, now)
        last = rows[-1].number


def _fixture_row(fixture: FixtureSummary) -> Row:
    row: Row = {name: getattr(fixture, name) for name in _OF_FIXTURE}
    scores = ", ".join(_dashed(match.scores) for match in fixture.scores)
    winner = None if fixture.winner is None else fixture.sides[fixture.winner].name
    row.update(real_card_scores=scores or None, bye=False, winner=winner)
    for number, side in enumerate(fixture.sides, 1):
        row |= {f"side_{number}_{field}": getattr(side, field) for field in _OF_SIDE}
    return row


def _bye_row(stage: int, bye: Bye) -> Row:
    row: Row = {"stage": stage, "round": bye.round, "status": "finished", "bye": True}
    return row | {"winner": bye.name, "side_1_id": bye.id, "side_1_name": bye.name}


def _cell(cell: list[Against] | None, *, with_rivals: bool) -> str | None:
    if not cell:
        return None if cell is None else "bye"
    return ", ".join(
        _dashed([met.won, met.lost]) + (f" v {met.line}" if with_rivals else "") for met in cell
    )


def _dashed(numbers: Sequence[int]) -> str:
    """With a hyphen, a spreadsheet would take it for a date."""
    return "\N{EN DASH}".join(map(str, numbers))
