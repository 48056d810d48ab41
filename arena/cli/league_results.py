"""What `arena league run` prints at the end: each stage, and the final ranking."""

from collections.abc import Sequence

import click
from msgspec import Struct
from sqlmodel import Session

from arena.cli import output
from arena.competition.terms import Terms
from arena.core.context import Arena
from arena.core.person import OPERATOR
from arena.leagues.access import league_row
from arena.leagues.luck import is_luck_pending, measure_luck
from arena.leagues.stages import browsing
from arena.leagues.stages.browsing import BracketSlot, LeagueStanding, StageSummary, StageTables
from arena.store.tables import LeagueRow

_MOST_ROWS = 64


class Results(Struct, frozen=True):
    stages: list[tuple[StageSummary, StageTables, list[BracketSlot]]]
    ranking: list[LeagueStanding]


async def read_results(arena: Arena, slug: str) -> Results:
    def read(session: Session) -> Results:
        league = session.get_one(LeagueRow, row.id)
        stages = [
            (
                stage,
                browsing.tables_of(session, league, stage.number),
                browsing.bracket_of(session, league, stage.number),
            )
            for stage in browsing.stages_of(session, league)
        ]
        return Results(stages, browsing.ranking_of(session, league))

    row = await arena.database.read(lambda session: league_row(session, slug, OPERATOR))
    if await arena.database.read(lambda session: is_luck_pending(session, row)):
        output.warn("measuring the luck of matches that an earlier version played")
        await measure_luck(arena, row.id)
    return await arena.database.read(read)


def print_results(terms: Terms, results: Results) -> None:
    click.echo(f"{terms.name} ({terms.variant})\n")
    first = results.stages[0][1].tables
    if len(results.stages) == len(first) == 1:
        _print_table(first[0].rows, marks=False)
        _print_ranking_rule(terms, results.stages[0][0], first[0].rows)
        return
    for stage, of_stage, bracket in results.stages:
        variant = "" if stage.variant == terms.variant else f" ({stage.variant})"
        click.echo(f"Stage {stage.number}: {stage.format}, {stage.entrants:,} entrants{variant}\n")
        for table in of_stage.tables:
            if table.group is not None:
                click.echo(f"Group {table.group}")
            shown = table.rows[: max(_MOST_ROWS, stage.advance or 0)]
            _print_table(shown, marks=stage.advance is not None)
            if table is of_stage.tables[-1]:
                _print_ranking_rule(terms, stage, table.rows)
            _print_rest(len(table.rows) - len(shown))
        if bracket:
            _print_bracket(bracket)
    click.echo("Final ranking\n")
    shown = results.ranking[:_MOST_ROWS]
    output.print_table(
        [">#", "Entrant", ">Stage", ">Played", ">Won", ">Faults"],
        [(row.rank, row.name, row.stage, row.played, row.won, row.faults) for row in shown],
    )
    if rest := len(results.ranking) - len(shown):
        click.echo(f"and {rest:,} more: --json lists them all")


def _print_ranking_rule(terms: Terms, stage: StageSummary, rows: Sequence[LeagueStanding]) -> None:
    if stage.rank_by == "adjusted":
        click.echo("\nRanked with the luck of the cards taken out.")
    if not stage.sure_of:
        return
    spent = sum(row.extra_played for row in rows) // terms.sides
    click.echo(f"{spent:,} extra matches were played, of at most {terms.extra_matches:,}.")
    # Withdrawals may have left too few for the last edges.
    for place, row in zip(stage.sure_of, (row for row in rows if row.edge), strict=False):
        verdict = f"settled, {terms.sure_percent}% sure"
        if row.edge != "settled":
            verdict = "still too close to call at the cap"
        what = "The champion" if place == 1 else f"The first {place}, down to"
        click.echo(f"{what} {row.name}: {verdict}.")


def _adjusted(row: LeagueStanding) -> str:
    if row.adjusted is None or row.adjusted_low is None or row.adjusted_high is None:
        return "-"
    return output.rate(row.adjusted, row.adjusted_low, row.adjusted_high)


def _ranks(row: LeagueStanding) -> str:
    return "-".join(map(str, dict.fromkeys((row.best_rank, row.worst_rank))))


def _print_rest(count: int) -> None:
    click.echo(f"and {count:,} more\n" if count else "")


def _print_table(rows: Sequence[LeagueStanding], *, marks: bool) -> None:
    is_swiss = any(row.fixtures_won is not None for row in rows)
    has_extra = any(row.extra_played for row in rows)
    output.print_table(
        [
            *(">#", "Entrant"),
            *((">Fixtures", ">Buchholz") if is_swiss else ()),
            *(">Played", ">Won", ">Win rate (95%)"),
            *((">Extra",) if has_extra else ()),
            *(">Adjusted (95%)", ">Could be", ">Score", ">Faults", "Tie-break"),
            *(("Goes on",) if marks else ()),
        ],
        [
            (
                *(row.rank, row.name),
                *(
                    (f"{round(each or 0, 2):g}" for each in (row.fixtures_won, row.buchholz))
                    if is_swiss
                    else ()
                ),
                *(row.played, row.won, output.win_rate(row.won, row.played)),
                *((row.extra_played,) if has_extra else ()),
                *(_adjusted(row), _ranks(row)),
                *(f"{row.score_for - row.score_against:+}", row.faults, row.tie_break or ""),
                *(("yes" if row.goes_on else "",) if marks else ()),
            )
            for row in rows
        ],
    )


def _print_bracket(bracket: Sequence[BracketSlot]) -> None:
    played = [slot for slot in bracket if slot.fixture is not None]
    is_double = any(slot.bracket == "losers" for slot in bracket)
    first_shown = played[-_MOST_ROWS - 1].round + 1 if len(played) > _MOST_ROWS else 1
    rows = []
    for slot in (each for each in played if each.round >= first_shown):
        winner, loser = sorted(slot.sides, key=lambda side: side.id != slot.winner)
        part = slot.bracket if is_double or slot.bracket != "winners" else ""
        rows.append((slot.round, part, winner.name, f"{winner.won}-{loser.won}", loser.name))
    output.print_table([">Round", "Part", "Winner", "Matches", "Loser"], rows)
    earlier = len(played) - len(rows)
    click.echo(f"and {earlier:,} fixtures of earlier rounds\n" if earlier else "")
