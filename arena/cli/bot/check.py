"""`arena bot check`."""

import asyncio
from pathlib import Path

import click

from arena.cli import options, output
from arena.cli.bot.access import explain_wait, line_to, secret_option
from arena.cli.contest.care import Care, confinement_options, logs_option
from arena.cli.contest.checking import are_hand_ins, check_all, is_among_hand_ins, print_verdicts
from arena.seats.opening import parse_seat
from arena.seats.programs.recipes import games_or_variants
from arena.settings import DEFAULT_DATA_DIR
from arena.workshop.checking import Check, Report, run_checklist

_MARKS = {"passed": ("ok", "green"), "failed": ("FAIL", "red"), "skipped": ("skip", "yellow")}
_INDENT = " " * 6


@click.command()
@click.argument("seats", metavar="SEAT...", nargs=-1, required=True)
@click.option(
    "--variant",
    "variants",
    metavar="NAME",
    multiple=True,
    help="Check it on this game or variant alone, whatever it claims. May be repeated.",
)
@click.option(
    "--roster",
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="Match the hand-ins to these students, and list those who have none.",
)
@logs_option
@confinement_options
@secret_option
@options.turn_seconds
@options.wake_seconds
@options.as_json
def check(
    seats: tuple[str, ...],
    variants: tuple[str, ...],
    roster: Path | None,
    logs: Path | None,
    confined: bool | None,
    memory_mib: int,
    secret: str | None,
    turn_seconds: float,
    wake_seconds: float,
    as_json: bool,
) -> int:
    """Run the checklist that a site runs on a submitted bot.

    SEAT is a folder, a Python file, exec:COMMAND, a house bot, or a gRPC host:port or
    tls://host:port. Several of them, an archive or a folder of hand-ins end with one table,
    and their files run confined, as does one that lies among hand-ins. The exit status is 1
    if a check fails.
    """
    only = games_or_variants(variants)
    in_a_table = roster or logs or confined or are_hand_ins(seats)
    if in_a_table or (confined is None and is_among_hand_ins(seats[0])):
        care = Care(confined is not False, memory_mib, wake_seconds, logs, [DEFAULT_DATA_DIR])
        verdicts = asyncio.run(check_all(seats, roster, care, only, turn_seconds, secret))
        if as_json:
            output.print_json(verdicts)
        else:
            if len(verdicts) == 1 and (alone := verdicts[0].report):
                for settled in alone.checks:
                    _print(settled)
                click.echo()
            print_verdicts(verdicts)
        return 0 if all(verdict.passed for verdict in verdicts) else 1
    [seat] = seats
    source = parse_seat(seat)

    async def run() -> Report:
        async with line_to(source, secret, wake_seconds) as line:
            waiting = explain_wait(seat, wake_seconds)

            def show(settled: Check) -> None:
                waiting.cancel()
                if not as_json:
                    _print(settled)

            return await run_checklist(
                line, turn_seconds=turn_seconds, wake_seconds=wake_seconds, only=only, on_check=show
            )

    report = asyncio.run(run())
    if as_json:
        output.print_json(report)
    else:
        verdict = "passes" if report.passed else "does not pass"
        but = f", but does not play {' or '.join(report.left_out)}" if report.left_out else ""
        name = Path.cwd().name if Path(seat) == Path() else seat
        click.echo(f"\n{name} {verdict} the checklist{but}.")
    return 0 if report.passed else 1


def _print(settled: Check) -> None:
    mark, colour = _MARKS[settled.status]
    click.echo(click.style(mark.ljust(len(_INDENT)), fg=colour) + settled.title)
    if settled.status == "failed":
        click.echo(_INDENT + settled.problem)
        parts = {"Sent": settled.sent, "Received": settled.received, "To mend": settled.mend}
        for label, text in parts.items():
            for number, row in enumerate(text.splitlines()):
                click.echo(f"{_INDENT}{'' if number else label + ':':<10}{row}")
    elif details := settled.problem or ": ".join(filter(None, [settled.sent, settled.received])):
        click.echo(_INDENT + click.style(details.replace("\n", "\n" + _INDENT), dim=True))
