"""Cross-tables: a column for each rival in a round-robin, and for each round in a Swiss stage."""

from collections.abc import Sequence

from msgspec import Struct
from sqlmodel import Session

from arena.competition.stages.state import StageState
from arena.core.context import Arena
from arena.core.person import Person
from arena.leagues.access import league_row
from arena.leagues.stages.browsing import StageTable, meetings_in
from arena.leagues.stages.states import state_of


class Against(Struct, frozen=True):
    """In how many matches an entrant finished ahead of a rival, and behind it."""

    line: int | None
    """The rival's in its table, from 1."""
    name: str
    won: int
    lost: int


class Crossing(Struct, frozen=True):
    """By entrant id and column, from 1. A bye has no rivals, and what is unplayed has no cell."""

    cells: dict[tuple[str, int], list[Against]]
    rounds: int | None
    """How many columns there are in a Swiss stage."""


def crossing_of(state: StageState, tables: Sequence[StageTable]) -> Crossing:
    lines = {row.id: line for table in tables for line, row in enumerate(table.rows, 1)}
    names = {seed.id: seed.name for seed in state.field}
    cells: dict[tuple[str, int], list[Against]] = {}
    if state.stage.format != "swiss":
        for met in meetings_in([state]):
            if line := lines.get(met.rival):
                cells[met.entrant, line] = [Against(line, names[met.rival], met.won, met.lost)]
        return Crossing(cells, None)
    results = [result for result in state.results if result.pairing.bracket is None]
    for result in results:
        ids, sides = result.pairing.entrants, result.sides
        for one, entrant in enumerate(ids if result.played or result.pairing.is_bye else ()):
            cells[entrant, result.pairing.round] = [
                Against(lines.get(id), names[id], sides[one].ahead[other], sides[other].ahead[one])
                for other, id in enumerate(ids)
                if other != one
            ]
    return Crossing(cells, max((result.pairing.round for result in results), default=0))


async def get_crossing(
    arena: Arena, slug: str, viewer: Person | None, stage: int, tables: Sequence[StageTable]
) -> Crossing:
    """Of a stage that has these tables."""

    def read(session: Session) -> Crossing:
        return crossing_of(state_of(session, league_row(session, slug, viewer), stage), tables)

    return await arena.database.read(read) if tables else Crossing({}, None)
