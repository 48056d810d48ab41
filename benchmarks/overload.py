"""A server with defaults, offered three times the tables that it can hold.

python benchmarks/overload.py [--move-seconds S] [--seconds N] [--worker NICE]

Rooms are those of `tables.py`, but on the shortest clock, 5 s, and four times as busy, so that the
server fills before the machine does. A room that is told to wait does as it is told, and so costs
this process next to nothing: that is how two cores can offer more than they can play.

First the rooms come slowly, until the server turns them away. Its capacity is taken as the rooms
that would then use all of its core, which is more than it takes on. They go on coming, up to three
times as many. Then those who are playing leave, and the others should take their places. Last, a
new server meets that whole crowd within a second.

With `--worker`, the server is a site on PostgreSQL, and its matches are run by a worker of that
niceness. At 19, the worker is the first to fall behind.
"""

import asyncio
import contextlib
import gc
import random
import sqlite3
import sys
import tempfile
from collections.abc import AsyncIterator, Callable, Iterator
from pathlib import Path
from time import monotonic

import click
import psutil
from cheap_bots import ARENA, announcing
from measuring import hardware, percentile, report
from tables import Room, cpu_seconds

from arena.cli.tuning import tune_process
from arena.tables.opening import MIN_TURN_SECONDS
from tests.crashes.cluster import cluster_in, said
from tests.postgres import running_postgres

TIMES_CAPACITY = 3
RISING_PER_SECOND = 10
# So many must have been turned away for the server to count as full.
FULL_AT_WAITING = 20
MOST_P99_MS = 250

_SLOWEST_RESULT = """
    SELECT max(finished_at - started_at - (SELECT max(elapsed_ms) FROM entry WHERE match_id = m.id))
    FROM "match" AS m WHERE table_id IS NOT NULL
"""

Ask = Callable[[str], list[tuple[int | None]]]


class Club:
    def __init__(self, server: psutil.Process, port: int, ask: Ask, move_seconds: float) -> None:
        self._server, self._port, self._ask = server, port, ask
        self._move_seconds = move_seconds
        self.rooms: list[Room] = []
        self.playing: set[Room] = set()
        self.leaving: set[Room] = set()
        self._moves: list[tuple[float, float]] = []
        self._due: dict[Room, float] = {}
        self.tasks: list[asyncio.Task[None]] = []

    def waiting(self) -> int:
        told = (room for room in self.rooms if any(one.waits for one in room.pair))
        return sum(room not in self.playing and room not in self.leaving for room in told)

    async def bring(self, rooms: int, seconds: float) -> None:
        began = monotonic()
        for number in range(rooms):
            self.rooms.append(room := Room(self._port, len(self.rooms)))
            self.tasks.append(asyncio.create_task(self._play(room)))
            await asyncio.sleep(began + seconds * (number + 1) / rooms - monotonic())

    async def core_used(self, seconds: float) -> float:
        began, used = monotonic(), cpu_seconds(self._server)
        await asyncio.sleep(seconds)
        return (cpu_seconds(self._server) - used) / (monotonic() - began)

    def judge(self, what: str, since: float) -> bool:
        """A move that is still overdue counts with its wait so far."""
        for task in self.tasks:
            if task.done():
                task.result()
        now = monotonic()
        times = [took for due, took in self._moves if due >= since]
        times += [(now - due) * 1000 for due in self._due.values() if due < now]
        offered = len(self.rooms) - len(self.leaving)
        print(f"{what}: {offered:,} rooms, {len(self.playing):,} playing, {len(times):,} moves")
        report("  A move, p50", percentile(times, 50), "ms")
        met = report("  A move, p99", percentile(times, 99), "ms", at_most=MOST_P99_MS)
        report("  The slowest move", max(times), "ms")
        report("  The server's memory", self._server.memory_info().rss / 1e6, "MB")
        report("  The slowest result so far", self._ask(_SLOWEST_RESULT)[0][0] or 0, "ms")
        ((late,),) = self._ask("SELECT count(fault) FROM entry")
        return report("  Clocks run out", late, at_most=0) and met

    async def _play(self, room: Room) -> None:
        async with room.opened(turn_seconds=MIN_TURN_SECONDS):
            self.playing.add(room)
            due = monotonic() + random.uniform(0, self._move_seconds)
            while room not in self.leaving:
                await asyncio.sleep(due - monotonic())
                self._due[room], rematches = due, room.rematches
                self._moves.append((due, (await room.play() - due) * 1000))
                # Between two matches no move is due, and the rematch may be told to wait.
                del self._due[room]
                await room.go_on()
                due = max(due, monotonic()) if room.rematches > rematches else due
                due += self._move_seconds
            await room.resign()
            self.playing.remove(room)


@contextlib.contextmanager
def one_server(folder: Path) -> Iterator[tuple[int, str, Ask]]:
    """Yields the site's process id and address, and a way to query its store."""

    def ask(query: str) -> list[tuple[int | None]]:
        with contextlib.closing(sqlite3.connect(folder / "data" / "arena.sqlite3")) as store:
            return store.execute(query).fetchall()

    with announcing([*ARENA, "serve", "--port", 0, "--data", folder / "data"]) as (site, greeting):
        try:
            yield site.pid, greeting, ask
        finally:
            site.kill()


@contextlib.contextmanager
def site_and_worker(folder: Path, nice: int) -> Iterator[tuple[int, str, Ask]]:
    with (
        running_postgres(durable=True) as postgres,
        postgres.database() as url,
        cluster_in(folder, url) as cluster,
    ):
        site, worker = cluster.arena("serve", "--site-only", "--port", 0), cluster.arena("worker")
        said(worker, "Running matches")
        psutil.Process(worker.pid).nice(nice)
        yield site.pid, said(site, "is at"), cluster.rows


@contextlib.asynccontextmanager
async def new_club(move_seconds: float, worker: int | None) -> AsyncIterator[Club]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        serving = one_server(folder) if worker is None else site_and_worker(folder, worker)
        with serving as (pid, address, ask):
            port = int(address.rstrip("/").split(":")[-1])
            club = Club(psutil.Process(pid), port, ask, move_seconds)
            try:
                yield club
            finally:
                for task in club.tasks:
                    task.cancel()
                await asyncio.gather(*club.tasks, return_exceptions=True)


async def measure(move_seconds: float, seconds: int, worker: int | None) -> bool:
    async with new_club(move_seconds, worker) as club:
        began = monotonic()
        while club.waiting() < FULL_AT_WAITING:
            await club.bring(RISING_PER_SECOND, 1)
        playing, used = len(club.playing), await club.core_used(3)
        playing = (playing + len(club.playing)) / 2
        capacity = round(playing / min(used, 1))
        print(f"It is full at {playing:.0f} rooms and {used:.0%} of a core: capacity {capacity}")
        crowd = TIMES_CAPACITY * capacity
        await club.bring(max(crowd - len(club.rooms), 1), seconds / 2)
        met = club.judge("While they come", began)
        began = monotonic()
        report("The server's use of a core", await club.core_used(seconds) * 100, "%")
        met &= club.judge("At three times its capacity", began)
        club.leaving, began = set(club.playing), monotonic()
        while len(club.playing - club.leaving) < len(club.leaving) * 2 / 3:
            await asyncio.sleep(0.1)
            if monotonic() - began > 2 * seconds:
                break
        took = monotonic() - began
        met &= report("Two thirds of freed places are taken in", took, "s", at_most=2 * seconds)
        met &= club.judge("Meanwhile", began)
    async with new_club(move_seconds, worker) as club:
        began = monotonic()
        await club.bring(crowd, 1)
        await asyncio.sleep(1.5 * seconds)
        return club.judge("All within a second", began) and met


@click.command(help=__doc__)
@click.option("--move-seconds", type=click.FloatRange(0.1, 2), default=0.5, show_default=True)
@click.option("--seconds", type=click.IntRange(2), default=20, show_default=True)
@click.option("--worker", type=click.IntRange(0, 19), help="Use PostgreSQL, and so nice a worker.")
def main(move_seconds: float, seconds: int, worker: int | None) -> None:
    print(hardware())
    tune_process()
    # This process's own pauses would be counted against the server.
    gc.disable()
    sys.exit(0 if asyncio.run(measure(move_seconds, seconds, worker)) else 1)


if __name__ == "__main__":
    main()
