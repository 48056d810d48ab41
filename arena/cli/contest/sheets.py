"""A league's results as a spreadsheet, with a row for every student."""

import os
from collections.abc import Sequence
from pathlib import Path

import click

from arena.cli.contest.field import Field
from arena.cli.options import Command
from arena.core.sheets import Row, Sheet
from arena.errors import ArenaError
from arena.leagues.exports import LUCK_COLUMNS
from arena.leagues.stages.browsing import LeagueStanding

_RESULTS = (
    *("rank", "stage", "played", "won", "lost", "walkovers_won", "walkovers_lost"),
    *("win_rate", "win_rate_low", "win_rate_high", "score_for", "score_against", "faults"),
    *LUCK_COLUMNS,
)
_COLUMNS = ["id", "name", "status", *_RESULTS, "problem", "hand_in", "sha256"]


def sheet_options(command: Command) -> Command:
    for kind in ("xlsx", "csv"):
        command = click.option(
            f"--{kind}",
            metavar="FILE",
            type=click.Path(path_type=Path, dir_okay=False),
            help=f"Write the results here as {kind.upper()}, with every student of the roster.",
        )(command)
    return command


class SheetFiles:
    """Their paths are tried at once, and not after the league has been played."""

    def __init__(self, csv: Path | None, xlsx: Path | None, inputs: Sequence[Path | None]) -> None:
        self._csv, self._xlsx = csv, xlsx
        taken = [path.resolve() for path in inputs if path]
        for path in filter(None, (csv, xlsx)):
            if path.resolve() in taken:
                raise ArenaError(f"{path}: the results would overwrite it: choose another name")
            if not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
                raise ArenaError(f"{path}: cannot write here")
            taken.append(path.resolve())

    def write(self, sheet: Sheet) -> None:
        for path, form in ((self._csv, sheet.as_csv), (self._xlsx, sheet.as_xlsx)):
            if path is not None:
                path.write_bytes(form())


def results_sheet(field: Field, ranking: Sequence[LeagueStanding]) -> Sheet:
    """In the roster's order, to be pasted beside it. The file's own entrants follow."""
    standings = {standing.name: standing for standing in ranking}

    def row(entrant: str, **cells: object) -> Row:
        results = {column: getattr(standings.get(entrant), column, None) for column in _RESULTS}
        return dict.fromkeys(_COLUMNS) | results | cells

    rows = []
    for each in field.hand_ins:
        status, problem = field.standing_of(each)
        told = {"status": status, "problem": problem, "hand_in": each.label, "sha256": each.sha256}
        rows.append(row(each.name, id=each.student.id, name=each.student.name, **told))
    listed = (entrant.name for entrant in field.terms.entrants if entrant.name not in field.bots)
    return Sheet(_COLUMNS, rows + [row(name, name=name, status="played") for name in listed])
