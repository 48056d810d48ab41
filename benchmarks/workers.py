"""One worker against two on PostgreSQL, with bots that think for 50 ms.

python benchmarks/workers.py
"""

import tempfile
import time
from functools import partial

import click
import psutil
from measuring import hardware, interleaved, median_ratio, report, spread

from tests.commands import league_file
from tests.crashes.cluster import cluster_in, said
from tests.postgres import Postgres, running_postgres

_BOT = """
import asyncio
from arena.sdk import Bot

async def decide(turn):
    await asyncio.sleep(0.05)
    return turn.legal_actions[turn.luck % len(turn.legal_actions)]

bot = Bot(decide, max_batch=64, max_calls=64)
"""
_WARM_UP_SECONDS = 3


def _actions_a_second(
    postgres: Postgres, workers: int, places: int, seconds: float
) -> tuple[float, float]:
    """Also how busy the machine was, in per cent."""
    with (
        tempfile.TemporaryDirectory() as folder,
        postgres.database() as url,
        cluster_in(folder, url) as cluster,
    ):
        started = [cluster.arena("worker", "--matches-at-once", places) for _ in range(workers)]
        address = said(cluster.bot(_BOT), "Serving")
        for worker in started:
            said(worker, "Running matches")
        file = league_file(cluster.folder, dict.fromkeys("ab", address), matches_per_fixture=10_000)
        said(cluster.arena("league", "run", file, "--at-once", 2 * places * workers), "dealing to")

        def stored() -> int:
            return int(cluster.rows("SELECT count(*) FROM entry")[0][0])

        time.sleep(_WARM_UP_SECONDS)
        before, began = stored(), time.perf_counter()
        busy = psutil.cpu_percent(seconds)
        return (stored() - before) / (time.perf_counter() - began), busy


@click.command()
@click.option("--places", multiple=True, default=(16, 128), help="Each worker's --matches-at-once.")
@click.option("--seconds", default=6.0)
@click.option("--runs", default=5)
def main(places: tuple[int, ...], seconds: float, runs: int) -> None:
    print(hardware())
    with running_postgres(durable=True) as postgres:
        for each in places:
            measures = {n: partial(_actions_a_second, postgres, n, each, seconds) for n in (1, 2)}
            rates = {}
            for workers, figures in interleaved(measures, runs).items():
                rates[workers], busy = zip(*figures, strict=True)
                print(f"{workers} × {each} places: {spread(rates[workers])} actions/s", end=", ")
                print(f"machine busy {spread(busy)}%")
            report(f"two workers against one, {each} places", median_ratio(rates[2], rates[1]), "×")


if __name__ == "__main__":
    main()
