"""What a league costs in time and memory when it has ten times the matches.

python benchmarks/growth.py [--matches N] [--runs N]

Two batching gRPC bots play short matches of `truco-2p-15`. The time is from the first deal to the
last result, so that start-up does not flatter the ratio. The memory is the peak resident size.
"""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import click
from cheap_bots import cheap_bots, league_command, played_in
from measuring import RUNS, hardware, interleaved, median_ratio, report, spread

from arena.protocol.messages import MAX_BATCH

_MAXRSS_BYTES = 1 if sys.platform == "darwin" else 1024


def seconds_and_megabytes(addresses: list[str], matches: int) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as scratch:
        command = league_command(Path(scratch), addresses, matches)
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as league:
            usage = os.wait4(league.pid, 0)[2]
        return played_in(Path(scratch), matches).seconds, usage.ru_maxrss * _MAXRSS_BYTES / 1e6


@click.command(help=__doc__)
@click.option("--matches", type=click.IntRange(1), default=500, help="In the smaller league.")
@click.option("--runs", type=click.IntRange(1), default=RUNS, show_default=True)
def main(matches: int, runs: int) -> None:
    print(hardware())
    sizes = (matches, matches * 10)
    with cheap_bots(max_batch=MAX_BATCH, max_calls=1, rash=True) as addresses:
        costs = interleaved({n: partial(seconds_and_megabytes, addresses, n) for n in sizes}, runs)
    times, memories = zip(*(zip(*costs[size], strict=True) for size in sizes), strict=True)
    for size, time, memory in zip(sizes, times, memories, strict=True):
        print(f"{size:,} matches: {spread(time)} s, {spread(memory)} MB")
    met = [
        report(f"Ten times the matches, in {what}", median_ratio(large, small), "×", at_most=most)
        for what, (small, large), most in (("time", times, 13), ("memory", memories, 1.5))
    ]
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
