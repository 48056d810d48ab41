"""A bot's report, and one hand of it, as text."""

import shlex
from collections.abc import Iterator, Sequence
from itertools import zip_longest

import click

from arena.cli import output
from arena.protocol.messages import MAX_LABEL_CHARS, MAX_NOTE_CHARS, printable
from arena.referee.records import Record
from arena.workshop.reporting.summing import BotReport, Line
from arena.workshop.reporting.weighing import STAND_IN, Play, Points, parting

_RIVALS_NAMED = 4


def print_report(report: BotReport, name: str, rivals: Sequence[str], command: str) -> None:
    """`command` reads the same records again."""
    more = len(rivals) - _RIVALS_NAMED
    against = ", ".join(rivals[:_RIVALS_NAMED]) + (f" and {more} more" if more > 0 else "")
    click.echo(
        f"{name} against {against}, {report.variant}: won {report.won:,} of "
        f"{output.counted(report.matches, 'match', 'matches')}, "
        f"{output.win_rate(report.won, report.matches)}, "
        f"and {report.hands_won:,} of {report.hands:,} hands.\n"
        "hard played each hand again in its place, with the same cards at the same score, "
        f"and won {report.hard_hands_won:,}."
    )
    if report.stood_in:
        click.echo(
            f"In {report.stood_in:,} of the matches {STAND_IN} stood in for a player who cannot be "
            "asked again, so hard's points are only a guide. --against SEAT supplies that player."
        )
    else:
        click.echo("It met the same rivals.")
    click.echo(f"\nWhere its points go. {report.unit}\n")
    output.print_table(
        ["", ">Times", ">Won-lost", ">hard: times", ">Won-lost", ">Gap", ">Chance", ""],
        _rows(report),
    )
    click.echo("\nWhat it chooses, and what hard would at the same turns.\n")
    output.print_table(
        ["", ">Turns", ">It does", ">hard", ""],
        [
            (c.label, c.turns, f"{c.bot / c.turns:.0%}", f"{c.hard / c.turns:.0%}", "*" * c.clear)
            for c in report.choices
        ],
    )
    click.echo("\nOnly a difference with a * is more than chance would make.\n\nFindings")
    for finding in _findings(report):
        click.echo(f"  {finding}")
    if report.costliest:
        click.echo("\nCostliest hands. Any one of them may be bad luck.")
    for hand in report.costliest:
        match_id = shlex.quote(printable(hand.match_id, MAX_LABEL_CHARS))
        click.echo(
            f"  {hand.net:+} where hard made {hand.hard_net:+}: it chose {hand.played}, and hard "
            f"{hand.hard_played}\n"
            f"    {command} --seat {hand.seat} --match {match_id} --hand {hand.hand}"
        )


def _rows(report: BotReport) -> Iterator[Sequence[object]]:
    for heading in report.sections:
        yield _row(heading, "")
        if [part.name for part in heading.parts] != [heading.name]:
            yield from (_row(part, "  ") for part in heading.parts)
    yield _row(report.total, "")


def _row(line: Line, indent: str) -> Sequence[object]:
    def cells(points: Points) -> tuple[int, str]:
        return points.times, f"{points.won}-{points.lost}"

    chance = "" if line.margin is None else f"±{line.margin:.0f}"
    figures = *cells(line.bot), *cells(line.hard), f"{line.gap:+}", chance
    return indent + line.label, *figures, "*" * line.clear


def _findings(report: BotReport) -> Iterator[str]:
    if report.faults:
        yield (
            f"Mend its faults first: it made {report.faults:,}, and forfeited "
            f"{output.counted(report.forfeited, 'match', 'matches')}. `arena bot check` explains."
        )
    for line in report.leaks:
        yield f"{line.label}: {-line.gap / report.hands:.2f} points a hand worse than hard."
    if not (report.leaks or report.total.clear or report.stood_in):
        yield "Its points do not clearly trail hard's. More --matches can find a smaller gap."
    if report.total.clear and report.total.gap > 0:
        yield "In all, it takes more points from these rivals than hard does."
    for choice in report.habits:
        yield (
            f"{choice.label}: {choice.bot / choice.turns:.0%} of the time, "
            f"where hard would {choice.hard / choice.turns:.0%}."
        )
    if not report.habits:
        yield "None of its choices clearly differs from hard's."


def print_hand(
    record: Record, seats: Sequence[int], number: int, score: Sequence[int], own: Play, hards: Play
) -> None:
    deal = record.hands[number].deal()
    title = printable(f"Match {record.id}, {record.variant}", 2 * MAX_LABEL_CHARS)
    click.echo(f"{title}, hand {number}, at {'-'.join(map(str, score))}\n")
    for seat, (name, cards) in enumerate(zip(record.seats, deal.cards, strict=True)):
        click.echo(f"Seat {seat}, {printable(name, MAX_LABEL_CHARS)}: {' '.join(cards)}")
    if deal.shown:
        click.echo(f"Shown: {deal.shown}")
    if deal.stock:
        click.echo(f"Stock: {' '.join(deal.stock)}")
    said = {
        n.action: printable(n.text, MAX_NOTE_CHARS) for n in record.notes or () if n.hand == number
    }
    for fault in record.faults:
        if fault.hand == number:
            said[fault.action] = f"FAULT ({fault.reason}) {said.get(fault.action, '')}"
    parted = parting(own.state.actions, hards.state.actions)
    click.echo()
    output.print_table(
        [">Action", "As played", f"With hard in seat {' and '.join(map(str, seats))}", "Note"],
        [
            (at, mine, theirs if parted is not None and at >= parted else "", said.get(at, ""))
            for at, (mine, theirs) in enumerate(
                zip_longest(_moves(own), _moves(hards), fillvalue="")
            )
        ]
        + [("Points", f"{own.net:+}", f"{hards.net:+}", "")],
    )


def _moves(play: Play) -> list[str]:
    moves = zip(play.state.actors, play.state.actions, strict=True)
    return [f"seat {seat}: {action}" for seat, action in moves]
