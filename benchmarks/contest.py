"""How long a class's contest takes, and how much memory: from hand-ins to the spreadsheet.

python benchmarks/contest.py [--bots N] [--matches N] [--variant NAME]

Each hand-in is the Python starter in a zip, confined. Memory is the most that the command and all
its processes held together, with shared pages counted once (PSS), looked at every two seconds.
"""

import contextlib
import csv
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import click
import psutil
from cheap_bots import ARENA
from measuring import hardware, report

STARTER = Path(__file__).parents[1] / "bots" / "starters" / "python" / "bot.py"


def write_class(folder: Path, bots: int, matches: int, variant: str) -> None:
    (folder / "hand-ins").mkdir()
    for number in range(bots):
        with zipfile.ZipFile(folder / "hand-ins" / f"s{number}.zip", "w") as archive:
            archive.writestr("bot/bot.py", f"{STARTER.read_text()}\n# Student {number}\n")
    students = "".join(f"Student {number},s{number}\n" for number in range(bots))
    (folder / "roster.csv").write_text(f"name,id\n{students}")
    (folder / "contest.toml").write_text(
        f'name = "Contest"\nvariant = "{variant}"\nmatches_per_fixture = {matches}\n'
        'entrants_from = "hand-ins"\nroster = "roster.csv"\n'
    )


def held_by(process: psutil.Process, used: dict[int, float]) -> int:
    """It also notes the CPU seconds that each process has `used`."""
    held = 0
    with contextlib.suppress(psutil.Error):
        for each in (process, *process.children(recursive=True)):
            with contextlib.suppress(psutil.Error):
                held += each.memory_full_info().pss
                used[each.pid] = sum(each.cpu_times()[:2])
    return held


@click.command(help=__doc__)
@click.option("--bots", type=click.IntRange(2), default=40, show_default=True)
@click.option("--matches", type=click.IntRange(1), default=10, help="For each pairing.")
@click.option("--variant", default="truco-2p-30", show_default=True, help="One for two sides.")
def main(bots: int, matches: int, variant: str) -> None:
    print(hardware())
    with tempfile.TemporaryDirectory() as scratch:
        write_class(folder := Path(scratch), bots, matches, variant)
        command = [*ARENA, "league", "run", "contest.toml", "--csv", "results.csv"]
        began, most, used = time.monotonic(), 0, {}
        with psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as run:
            while run.poll() is None:
                most = max(most, held_by(run, used))
                with contextlib.suppress(psutil.TimeoutExpired):
                    run.wait(2)
        seconds = time.monotonic() - began
        with (folder / "results.csv").open(encoding="utf-8-sig") as file:
            rows = list(csv.DictReader(file))
    whole = {(row["played"], row["faults"]) for row in rows} == {(str((bots - 1) * matches), "0")}
    if len(rows) != bots or not whole:
        sys.exit("Not every bot played all its matches without a fault.")
    report("CPU time of the command", used.pop(run.pid), "s")
    report("CPU time of the bots", sum(used.values()), "s")
    report("Matches a second", bots * (bots - 1) / 2 * matches / seconds)
    met = [
        report("Time", seconds, "s", at_most=300),
        report("Memory", most / 1e9, "GB", at_most=2),
    ]
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
