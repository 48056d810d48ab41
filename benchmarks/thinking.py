"""Whether `hard` and the coach slow the tables beside them.

python benchmarks/thinking.py [--tables N] [--computers N] [--readers N] [--seconds N]

People's rooms play as in tables.py, through two spells. In the first, more guests play `tute-4p-3`
against `easy`, which needs no thought. In the second, as many play it against `hard`, while readers
ask the coach for one new review after another. The second spell includes the workers' start.
"""

import asyncio
import contextlib
import gzip
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Coroutine, Iterator
from io import TextIOWrapper
from pathlib import Path
from time import monotonic
from urllib.request import urlopen

import click
import psutil
from cheap_bots import ARENA, announcing, league_command
from measuring import hardware, percentile, report
from msgspec import json
from prometheus_client.parser import text_fd_to_metric_families
from tables import MOVE_SECONDS, Crowd, cpu_seconds
from visitors import Visitor

from arena.cli.tuning import tune_process

VARIANT = "tute-4p-3"
STORED_MATCHES = 40


def stored_matches(folder: Path) -> list[str]:
    league = league_command(folder, ["easy", "random"], STORED_MATCHES, VARIANT)
    subprocess.run(league, check=True, stdout=subprocess.DEVNULL)
    with contextlib.closing(sqlite3.connect(folder / "data" / "arena.sqlite3")) as store:
        return [id for (id,) in store.execute('SELECT public_id FROM "match"')]


async def play_computer(guest: Visitor, level: str, delay: float, waits: list[float]) -> None:
    await asyncio.sleep(delay)
    async with guest.on_page(await guest.post("/play", variant=VARIANT, level=level)):
        while True:
            if is_own := bool(guest.offered):
                guest.move(guest.entries, guest.offered[0])
            began = monotonic()
            await guest.next_frame()
            if not is_own:
                waits.append((monotonic() - began) * 1000)


async def read_reviews(reader: Visitor, addresses: Iterator[str], done: list[float]) -> None:
    for address in addresses:
        while True:
            body = await reader.load(address)
            if json.decode(body if body.startswith(b"{") else gzip.decompress(body))["ready"]:
                break
        done.append(monotonic())


def rushed_turns(port: int) -> int:
    with urlopen(f"http://127.0.0.1:{port}/metrics") as answer:
        families = {each.name: each for each in text_fd_to_metric_families(TextIOWrapper(answer))}
    return round(families["arena_rushed_turns"].samples[0].value)


async def spell(load: list[Coroutine[None, None, None]], seconds: int) -> tuple[float, float]:
    async with asyncio.TaskGroup() as group:
        began, tasks = monotonic(), [group.create_task(each) for each in load]
        await asyncio.sleep(seconds)
        for task in tasks:
            task.cancel()
        return began, monotonic()


async def measure(
    server: psutil.Process, port: int, matches: list[str], sizes: dict[str, int], seconds: int
) -> bool:
    crowd, spells = Crowd(port, sizes["tables"]), {}
    waits: dict[str, list[float]] = {"easy": [], "hard": []}
    reviews: list[float] = []
    addresses = (f"/api/v1/matches/{id}/coach/review?seat={n}" for id in matches for n in range(4))
    async with crowd.playing():
        await asyncio.sleep(MOVE_SECONDS)
        for block, (level, waited) in enumerate(waits.items(), 2):
            count = sizes["computers"]
            guests = [Visitor(port, f"10.{block}.{n // 256}.{n % 256}") for n in range(count)]
            load = [play_computer(g, level, 2 * n / count, waited) for n, g in enumerate(guests)]
            if level == "hard":
                readers = [Visitor(port, f"10.4.0.{n}") for n in range(sizes["readers"])]
                load += [read_reviews(reader, addresses, reviews) for reader in readers]
            spells[level] = await spell(load, seconds)
        thought = sum(map(cpu_seconds, server.children(recursive=True)))
    for level, (began, ended) in spells.items():
        times = [took for due, took in crowd.moves if began <= due < ended]
        print(f"Beside {level}: {len(times):,} moves in rooms, and {len(waits[level]):,} by it")
        report("  A move, p50", percentile(times, 50), "ms")
        met = report("  A move, p99", percentile(times, 99), "ms", at_most=100)
        report("  The wait for it, p50", percentile(waits[level], 50), "ms")
        report("  The wait for it, p99", percentile(waits[level], 99), "ms")
    report("The workers' use of a core", thought / seconds * 100, "%")
    print(f"Turns with no time left to search: {rushed_turns(port):,}")
    print(f"Reviews finished: {len(reviews)}")
    return met


@click.command(help=__doc__)
@click.option("--tables", type=click.IntRange(1), default=200, show_default=True)
@click.option("--computers", type=click.IntRange(1), default=50, show_default=True)
@click.option("--readers", type=click.IntRange(0, 60), default=20, show_default=True)
@click.option("--seconds", type=click.IntRange(2 * MOVE_SECONDS), default=30, show_default=True)
def main(seconds: int, **sizes: int) -> None:
    print(hardware())
    tune_process()
    with tempfile.TemporaryDirectory() as scratch:
        matches, data = stored_matches(Path(scratch)), Path(scratch) / "data"
        with announcing([*ARENA, "serve", "--port", 0, "--data", data]) as (process, greeting):
            server, port = psutil.Process(process.pid), int(greeting.rstrip("/").split(":")[-1])
            met = asyncio.run(measure(server, port, matches, sizes, seconds))
            process.kill()
    sys.exit(0 if met else 1)


if __name__ == "__main__":
    main()
