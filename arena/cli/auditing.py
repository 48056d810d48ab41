"""`arena audit`."""

import asyncio

import click

from arena.cli import options
from arena.cli.output import counted, print_json, progress_bar
from arena.operations import audit as auditing
from arena.operations.audit import AuditReport
from arena.protocol.messages import printable
from arena.server.opening import open_arena
from arena.settings import Store
from arena.store.backing_up import require_tables

_MAX_LINE_CHARS = 1000


@click.command()
@options.store
@options.as_json
def audit(store: Store, as_json: bool) -> None:
    """Replay every stored match, and work out standings, ratings and statistics again.

    Servers may go on running. The exit status is 1 if anything differs from what is stored.
    """
    report = asyncio.run(_audit(require_tables(store)))
    if as_json:
        print_json(report)
    else:
        for line in _lines(report):
            click.echo(printable(line, _MAX_LINE_CHARS))
    if report.differences:
        click.get_current_context().exit(1)


async def _audit(store: Store) -> AuditReport:
    async with open_arena(store) as arena:
        with progress_bar("Replaying", await auditing.count_matches(arena)) as advance:
            return await auditing.audit(arena, advance)


def _lines(report: AuditReport) -> list[str]:
    unlisted = report.difference_count - len(report.differences)
    found = counted(report.difference_count, "difference", "differences")
    return [
        *(f"Set aside: match {aside.match_id}: {aside.cause}" for aside in report.set_aside),
        *report.differences,
        *([f"… and {unlisted:,} more."] if unlisted else []),
        f"Audited {counted(report.matches, 'match', 'matches')} "
        f"({report.unfinished:,} unfinished, {report.rated_matches:,} rated), "
        f"{counted(report.leagues, 'league', 'leagues')} and "
        f"the statistics of {counted(report.careers, 'player', 'players')}: "
        f"{found if report.differences else 'no differences'}.",
    ]
