"""How long a person's move takes to reach the rival, on a busy server.

python benchmarks/tables.py [--tables N] [--seconds N] [--no-league] [--nice N]
python benchmarks/tables.py --spectators N | --screens N

`arena serve` holds rooms in which two guests play `truco-2p-15` on the clock, each with a browser's
connection, and take a rematch when it ends. Every room moves every 2 s. A move is timed from when
it was due until the rival's connection has its frame. Meanwhile `arena league run` plays batching
gRPC bots flat out on the same store, under `nice` if that is given.

Spectators watch one such room, half of them in Spanish. Screens show the projector page of a
200-player Swiss that gets a result every 2 s.
"""

import asyncio
import contextlib
import gc
import itertools
import math
import random
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Awaitable, Callable, Iterator
from pathlib import Path
from time import monotonic

import click
import evening
import psutil
from audience import Audience
from cheap_bots import ARENA, RASH, announcing, cheap_bots, league_command
from measuring import hardware, percentile, report
from visitors import Visitor

from arena.cli.tuning import tune_process
from arena.protocol.messages import MAX_BATCH

MOVE_SECONDS = 2
SETTLING_SECONDS = 4
# About the length of a match. A room resigns its first at a random move up to this, so that
# matches end at their steady rate from the start.
MATCH_MOVES = 52
OPENING_AT_ONCE = 16

_LEAGUE_ACTIONS = """
    SELECT count(*), count(fault) FROM entry JOIN "match" ON id = match_id WHERE league_id > 0
"""


class Room:
    def __init__(self, port: int, number: int, variant: str = "truco-2p-15") -> None:
        self.pair = [Visitor(port, f"10.{n}.{number // 256}.{number % 256}") for n in range(2)]
        self._luck = random.Random(number)
        self._variant = variant
        self._path = ""
        self.resigns_after: float = self._luck.randrange(MATCH_MOVES)
        self.rematches = 0

    @contextlib.asynccontextmanager
    async def opened(self, turn_seconds: int = 600):
        host, guest = self.pair
        self._path = await host.post("/rooms/new", variant=self._variant, turn_seconds=turn_seconds)
        await guest.post(f"{self._path}/sit", seat=1)
        async with host.on_page(self._path), guest.on_page(self._path):
            await host.post(f"{self._path}/start")
            for visitor in self.pair:
                while not visitor.frame.match:
                    await visitor.next_frame()
            yield

    async def move(self) -> float:
        """Returns when the rival had it."""
        seen_at = await self.play()
        await self.go_on()
        return seen_at

    async def play(self) -> float:
        mover, rival = self.pair if self.pair[0].frame.my_turn else self.pair[::-1]
        match, after = mover.frame.match, mover.entries
        mover.move(after, self._luck.choice([each for each in mover.offered if each not in RASH]))
        # The mover first, who would hear of a refusal.
        for visitor in (mover, rival):
            while visitor.entries <= after and visitor.frame.match == match:
                await visitor.next_frame()
        return rival.frame_at

    async def go_on(self) -> None:
        """To a rematch, if the match is over."""
        match = self.pair[0].frame.match
        if not any(visitor.frame.my_turn for visitor in self.pair):
            await self._play_again(match)
        elif not self.rematches and self.pair[0].entries > self.resigns_after:
            await self.resign()
            await self._play_again(match)

    async def resign(self) -> None:
        await self.pair[0].post(f"{self._path}/resign", match=self.pair[0].frame.match)

    async def _play_again(self, match: str) -> None:
        for visitor in self.pair:
            while 'id="rematch"' not in visitor.html:
                await visitor.next_frame()
            await visitor.rematch(self._path)
        for visitor in self.pair:
            while visitor.frame.match == match:
                await visitor.next_frame()
        self.rematches += 1


class Crowd:
    def __init__(self, port: int, tables: int) -> None:
        self.rooms = [Room(port, number) for number in range(tables)]
        self.moves: list[tuple[float, float]] = []
        """When each was due, and how many milliseconds it took."""
        self._opening = asyncio.Semaphore(OPENING_AT_ONCE)
        self._all_there = asyncio.Barrier(tables + 1)
        self._until = float("inf")

    @contextlib.asynccontextmanager
    async def playing(self):
        async with asyncio.TaskGroup() as rooms:
            for room in self.rooms:
                rooms.create_task(self._play(room))
            await self._all_there.wait()
            # This process's own pauses would be counted against the server.
            gc.disable()
            yield
            self._until = monotonic()
            await self._all_there.wait()

    def bytes_received(self) -> int:
        return sum(visitor.bytes_received for room in self.rooms for visitor in room.pair)

    async def _play(self, room: Room) -> None:
        await self._opening.acquire()
        async with room.opened():
            self._opening.release()
            await self._all_there.wait()
            due = monotonic() + random.uniform(0, MOVE_SECONDS)
            while due < self._until:
                await asyncio.sleep(due - monotonic())
                # A room that is still behind well after the end counts the wait so far, and stops.
                is_given_up = monotonic() > self._until + MOVE_SECONDS * 2
                seen_at = monotonic() if is_given_up else await room.move()
                self.moves.append((due, (seen_at - due) * 1000))
                due += MOVE_SECONDS
            await self._all_there.wait()


@contextlib.contextmanager
def endless_league(folder: Path, nice: int) -> Iterator[subprocess.Popen[bytes]]:
    with (
        cheap_bots(max_batch=MAX_BATCH, max_calls=1) as addresses,
        subprocess.Popen(
            ["nice", f"-n{nice}", *league_command(folder, addresses, 10**6)]
        ) as league,
    ):
        try:
            yield league
        finally:
            league.terminate()


def league_actions(folder: Path) -> tuple[int, int]:
    """How many the store holds, and how many of them are faults."""
    with contextlib.closing(sqlite3.connect(folder / "data" / "arena.sqlite3")) as store:
        return store.execute(_LEAGUE_ACTIONS).fetchone()


def cpu_seconds(process: psutil.Process) -> float:
    return sum(process.cpu_times()[:2])


async def measure(
    folder: Path, server: psutil.Process, port: int, tables: int, seconds: int, nice: int | None
) -> bool:
    """`nice` is the league's, or None for no league."""
    league = nice is not None
    crowd, megabytes = Crowd(port, tables), []
    with contextlib.ExitStack() as beside:
        async with crowd.playing():
            if league:
                running = await asyncio.to_thread(
                    beside.enter_context, endless_league(folder, nice)
                )
                while running.poll() is None and not league_actions(folder)[0]:
                    await asyncio.sleep(0.5)
            await asyncio.sleep(SETTLING_SECONDS)
            actions = -league_actions(folder)[0]
            rematches = -sum(room.rematches for room in crowd.rooms)
            sent = -crowd.bytes_received()
            began, cpu = monotonic(), -cpu_seconds(server)
            own_cpu = -cpu_seconds(psutil.Process())
            for _ in range(seconds):
                await asyncio.sleep(1)
                family = [server, *server.children(recursive=True)]
                megabytes.append(sum(process.memory_info().rss for process in family) / 1e6)
            ended, cpu = monotonic(), cpu + cpu_seconds(server)
            own_cpu += cpu_seconds(psutil.Process())
            sent += crowd.bytes_received()
            rematches += sum(room.rematches for room in crowd.rooms)
            stored, faults = await asyncio.to_thread(league_actions, folder)
            if league and (running.poll() is not None or faults):
                sys.exit(f"The league stopped, or its bots were charged: {faults} faults.")
    times = [took for due, took in crowd.moves if began <= due < ended]
    print(f"{len(times):,} moves and {rematches} rematches at {tables} tables in {seconds} s")
    report("The league beside them", (actions + stored) / (ended - began), "actions a second")
    report("The server's use of a core", cpu / (ended - began) * 100, "%")
    report("The guests' use of a core", own_cpu / (ended - began) * 100, "%")
    made = sum(began <= due + took / 1000 < ended for due, took in crowd.moves)
    report("Sent to each player for a move", sent / made / 2000, "kB")
    met = report("The server's processor time for a move", cpu / made * 1000, "ms", at_most=2)
    for percent in (50, 90):
        report(f"A move, p{percent}", percentile(times, percent), "ms")
    met &= report("A move, p99", percentile(times, 99), "ms", at_most=100 if league else 150)
    most = 500 if league else None
    return report("The server's peak memory", max(megabytes), "MB", at_most=most) and met


async def measure_spectators(server: psutil.Process, port: int, size: int, seconds: int) -> bool:
    room, audience = Room(port, 0, "truco-2p-30"), Audience(port, size)
    room.resigns_after = math.inf

    async def move(due: float) -> None:
        await room.move()
        if room.rematches:
            sys.exit("The match ended before the time did: ask for fewer --seconds.")
        await audience.see(room.pair[0].frame.index, due)

    async with room.opened(), audience.watching(room.pair[0].frame.match):
        return await _measure_audience(server, audience, seconds, move, "A move to a spectator")


async def measure_screens(
    server: psutil.Process, port: int, size: int, seconds: int, cookie: str, codes: list[str]
) -> bool:
    audience, organiser = Audience(port, size), Visitor(port, "10.1.0.1", cookie)
    for number, code in enumerate(codes):
        phone = Visitor(port, f"10.0.0.{number}")
        await phone.post(f"/go/{code}/0")
        await phone.post(evening.PAGE, act="check-in")
    await organiser.post(evening.DESK, act="start")
    fixtures = itertools.count(1)

    async def settle(_due: float) -> None:
        ruling = {"ruling": "walkover", "absent1": "on", "reason": "Gone home"}
        await organiser.post(f"/leagues/night/fixtures/{next(fixtures)}/manage", **ruling)

    async with audience.at_screens("night"):
        return await _measure_audience(server, audience, seconds, settle, "A screen's answer")


async def _measure_audience(
    server: psutil.Process,
    audience: Audience,
    seconds: int,
    change: Callable[[float], Awaitable[None]],
    what: str,
) -> bool:
    gc.disable()
    await asyncio.sleep(SETTLING_SECONDS)
    began, cpu = monotonic(), -cpu_seconds(server)
    for due in (began + offset for offset in range(0, seconds, MOVE_SECONDS)):
        await asyncio.sleep(due - monotonic())
        await change(due)
    await asyncio.sleep(began + seconds - monotonic())
    cpu += cpu_seconds(server)
    times = [took for due, took in audience.waits if due >= began]
    print(f"{len(times):,} updates for {len(audience.people):,} who watch, in {seconds} s")
    report("The server's use of a core", cpu / (monotonic() - began) * 100, "%")
    report("The server's processor time for an update", cpu / len(times) * 1000, "ms")
    report("The server's memory", server.memory_info().rss / 1e6, "MB")
    report(f"{what}, p50", percentile(times, 50), "ms")
    return report(f"{what}, p99", percentile(times, 99), "ms", at_most=250)


@click.command(help=__doc__)
@click.option("--tables", type=click.IntRange(1), default=500, show_default=True)
@click.option("--seconds", type=click.IntRange(MOVE_SECONDS), default=40, show_default=True)
@click.option("--league/--no-league", default=True)
@click.option("--nice", type=click.IntRange(0, 19), default=0, help="Lowers the league's priority.")
@click.option("--spectators", type=click.IntRange(1), help="Instead, so many watch one match.")
@click.option("--screens", type=click.IntRange(1), help="Instead, so many show a projector page.")
def main(
    tables: int, seconds: int, league: bool, nice: int, spectators: int | None, screens: int | None
) -> None:
    print(hardware())
    tune_process()
    with tempfile.TemporaryDirectory() as scratch:
        data = Path(scratch) / "data"
        if screens:
            night = asyncio.run(evening.prepare(data, people=200, rounds=6, minutes=30))
        with announcing([*ARENA, "serve", "--port", 0, "--data", data]) as (process, greeting):
            server, port = psutil.Process(process.pid), int(greeting.rstrip("/").split(":")[-1])
            if screens:
                case = measure_screens(server, port, screens, seconds, *night)
            elif spectators:
                case = measure_spectators(server, port, spectators, seconds)
            else:
                case = measure(
                    Path(scratch), server, port, tables, seconds, nice if league else None
                )
            met = asyncio.run(case)
            # Seeing a thousand guests off takes a while, and the store is not kept.
            process.kill()
    sys.exit(0 if met else 1)


if __name__ == "__main__":
    main()
