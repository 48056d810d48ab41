"""How many actions a second `arena league run` referees and stores, against bare gRPC calls.

python benchmarks/league.py [--runs N] [--rash]

Two bots play `truco-2p-15` from another process: first in batches, then one turn a call with 16
calls at once between them. A league is timed from its first deal to its last result.
"""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import bare_calls
import click
from cheap_bots import BOTS, announcing, cheap_bots, league_command, played_in
from measuring import RUNS, hardware, interleaved, median_ratio, report, spread

from arena.protocol.messages import MAX_BATCH

BATCHED_MATCHES, SINGLE_MATCHES = 1500, 260


def calls_a_second(address: str) -> float:
    return float(subprocess.check_output([sys.executable, bare_calls.__file__, address]))


def actions_a_second(addresses: list[str], matches: int) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.check_output(league_command(Path(scratch), addresses, matches))
        played = played_in(Path(scratch), matches)
    return played.actions / played.seconds


@click.command(help=__doc__)
@click.option("--runs", type=click.IntRange(1), default=RUNS, show_default=True)
@click.option("--rash", is_flag=True, help="The bots also fold and bet all, so matches are short.")
def main(runs: int, rash: bool) -> None:
    print(hardware())
    with (
        announcing([sys.executable, bare_calls.__file__]) as (_, silent),
        cheap_bots(max_batch=MAX_BATCH, max_calls=1, rash=rash) as batching,
        cheap_bots(max_batch=1, max_calls=bare_calls.CALLS_AT_ONCE // BOTS, rash=rash) as single,
    ):
        measures = {
            "In batches": partial(actions_a_second, batching, BATCHED_MATCHES),
            "Bare calls": partial(calls_a_second, silent),
            "One turn a call": partial(actions_a_second, single, SINGLE_MATCHES),
        }
        rates = interleaved(measures, runs)
    for name, figures in rates.items():
        print(f"{name}: {spread(figures)} a second")
    bare = rates["Bare calls"]
    met = [
        report(f"{name}, against bare calls", median_ratio(rates[name], bare), "×", at_least=least)
        for name, least in (("In batches", 4), ("One turn a call", 0.8))
    ]
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
