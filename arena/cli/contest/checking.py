"""`arena bot check` for many bots."""

import os
from collections.abc import Sequence
from pathlib import Path

import click
from msgspec import Struct
from msgspec.structs import replace

from arena.cli import output
from arena.cli.bot.access import line_to
from arena.cli.contest.care import Care, bench_for
from arena.cli.contest.rosters import roster_in, whose
from arena.cli.contest.surroundings import hand_ins_around
from arena.errors import ArenaError
from arena.protocol.messages import printable
from arena.sdk.loading import house_bots
from arena.seats.opening import is_command, parse_seat
from arena.seats.programs.recipes import RECIPE_FILE
from arena.workshop.checking import Report, run_checklist
from arena.workshop.hand_ins.bench import Bench
from arena.workshop.hand_ins.finding import (
    HandIn,
    found_at,
    holds_hand_ins,
    is_from_moodle,
    is_one_students,
    is_paperwork,
)
from arena.workshop.hand_ins.unpacking import ARCHIVE
from arena.workshop.lineup import all_or_first_error

_LONGEST_CAUSE = 240


class Verdict(Struct, frozen=True):
    id: str | None
    name: str
    hand_in: str
    passed: bool
    problem: str
    report: Report | None
    """None if it could not be started."""


def are_hand_ins(seats: Sequence[str]) -> bool:
    if len(seats) > 1:
        return True
    path = _path_of(seats[0])
    if path is None:
        return False
    is_archive = path.is_file() and ARCHIVE.search(path.name)
    return bool(is_archive) or is_from_moodle(path) or (path.is_dir() and holds_hand_ins(path))


def is_among_hand_ins(seat: str) -> bool:
    """Says so, since its user may have taken it for their own."""
    path = _path_of(seat)
    if (folder := path and hand_ins_around(path)) is None:
        return False
    output.warn(f"{seat} is among the hand-ins in {folder}, so it runs confined")
    return True


def _path_of(seat: str) -> Path | None:
    is_path = seat not in house_bots() and os.path.exists(seat)  # noqa: PTH110
    path = Path(seat)
    return (path.parent if path.name == RECIPE_FILE else path) if is_path else None


async def check_all(
    seats: Sequence[str],
    roster: Path | None,
    care: Care,
    only: Sequence[str],
    turn_seconds: float,
    secret: str | None,
) -> list[Verdict]:
    paths = list(filter(None, map(_path_of, dict.fromkeys(seats))))
    others = [seat for seat in dict.fromkeys(seats) if _path_of(seat) is None]
    if not paths:
        care = replace(care, confined=False)
    for seat in filter(is_command, others):
        output.warn(f"{seat} is a command of yours, and runs unconfined")

    async def of_hand_in(each: HandIn) -> Verdict:
        report = await bench.check(each, only, turn_seconds)
        problem = bench.explained(each, _first_failure(report)) if report else each.problem
        for check in report.checks if report else ():
            if check.status == "failed":
                parts = (check.problem, check.sent, check.received, check.mend)
                bench.remark(each.name, "\n".join(filter(None, parts)))
        if each.found:
            bench.remark(each.name, f"checked: {problem or 'it passes'}")
        return _told(Verdict(each.student.id, each.name, each.label, not problem, problem, report))

    async def of_seat(seat: str) -> Verdict:
        try:
            async with bench.cores, line_to(parse_seat(seat), secret, care.wake_seconds) as line:
                report = await run_checklist(
                    line, turn_seconds=turn_seconds, wake_seconds=care.wake_seconds, only=only
                )
        except ArenaError as error:
            return _told(Verdict(None, seat, "", False, str(error), None))
        return _told(Verdict(None, seat, "", report.passed, _first_failure(report), report))

    async with bench_for(care, roster, *paths) as bench:
        if len(seats) == 1 and paths and (folder := _class_at(bench, paths[0], roster)):
            hand_ins = whose(bench.find(folder), roster or roster_in(folder))
        else:
            # Of several, as from `hand-ins/*`, each is one student's.
            hand_ins = whose([found_at(p) for p in paths if not is_paperwork(p)], roster)
        if not (hand_ins or others):
            raise ArenaError(f"{', '.join(seats)}: there are no hand-ins here")
        for each in hand_ins:
            bench.unpack(each)
        return await all_or_first_error([*map(of_hand_in, hand_ins), *map(of_seat, others)])


def _class_at(bench: Bench, path: Path, roster: Path | None) -> Path | None:
    """The folder of hand-ins that it is or unpacks to. None if it is one student's."""
    if not (path.is_dir() or ARCHIVE.search(path.name)):
        return None
    folder = bench.folder_at(path)
    has_roster = roster or roster_in(folder)
    is_class = holds_hand_ins(folder) or (has_roster and not is_one_students(folder))
    return folder if is_class else None


def _first_failure(report: Report) -> str:
    for check in report.checks:
        if check.status == "failed":
            received = check.received.partition("\n")[0]
            cause = f"{check.problem.removesuffix('.')}: {received}" if received else check.problem
            return printable(cause, _LONGEST_CAUSE)
    return ""


def _told(verdict: Verdict) -> Verdict:
    if verdict.hand_in or verdict.report:
        output.warn(f"{verdict.name} {'passes' if verdict.passed else 'does not pass'}")
    return verdict


def print_verdicts(verdicts: Sequence[Verdict]) -> None:
    has_ids = any(verdict.id for verdict in verdicts)
    rows = []
    for each in verdicts:
        left_out = each.report.left_out if each.report else []
        why = each.problem or (f"but does not play {' or '.join(left_out)}" if left_out else "")
        row = (each.id or "", each.name, "passed" if each.passed else "FAILED", why)
        rows.append(row[not has_ids :])
    output.print_table(["Id", "Bot", "Result", "Why"][not has_ids :], rows)
    click.echo(f"\n{sum(each.passed for each in verdicts):,} of {len(verdicts):,} passed.")
